"""Bounded errors: boxes round the points, ranges of a measure, and branch and bound."""

import functools
from collections.abc import Iterable, Mapping

import numpy as np

from kqlib.kernels import Gaussian
from kqlib.quality import kta
from kqlib.uncertainty import first_order_range, guaranteed_range
from kqlib.viz._explorer import Drawing, Explorer, slider
from kqlib.viz._paint import paint
from kqlib.viz._picture import Picture
from kqlib.viz._scene import Color, Scene
from kqlib.viz._uncertain import measure_explorer


def intervals(named: Mapping[str, Iterable[float]], *, label: str) -> Picture:
    """Show intervals {name: (lower, upper)} one above the other. `label` names the axis."""
    scene = _intervals(named, label, aspect=0.1 * len(named) + 0.05)
    ends = (f"{name}: {a:.3g} to {b:.3g}" for name, (a, b) in named.items())
    return paint(
        [scene], f"Intervals of {label}. {'; '.join(ends)}.", height=0.65 * len(named) + 0.4
    )


def error_boxes() -> Explorer:
    """Movable points in their error boxes, beside three ranges of the measure."""

    def draw(name: str, problem: tuple, delta: float) -> Drawing:
        measure, X, y, kernel = problem
        result = guaranteed_range(measure, X, y, kernel, delta)
        plane = Scene(title=f"lines: the moves that give the highest {name}")
        plane.boxes(X - delta, X + delta, "area", color="muted", opacity=0.15)
        plane.boxes(X - delta, X + delta, color="muted", size=0.4)
        plane.segments(X, result.witnesses[1]).add("circle", result.witnesses[1], size=0.5)
        ranges = {"attained": result.attained, "guaranteed": result.outer}
        ranges = {"first order": first_order_range(measure, X, y, kernel, delta)} | ranges
        chart, value = _intervals(ranges, name, aspect=1), measure(X, y, kernel)
        chart.segments([value, -9], [value, 9], size=0.5, dashed=True)
        sentences = [f"{kind}: {interval}" for kind, interval in ranges.items()]
        return [plane, chart], [f"As measured, {name} = {value:.4f}.", *sentences]

    alt = "Points in square error boxes, beside the first-order, attained and guaranteed ranges."
    return measure_explorer(draw, alt, slider("Δ", 0.25, 0.01, 0.8, 0.01))


def branch_and_bound() -> Explorer:
    """Find the highest KTA as one point slides along a line, one split at a time."""
    others, y = [[-3.0], [-2.6], [2.0], [-0.6], [0.2], [3.6]], [1, 1, 1, 1, -1, -1, -1]
    kernel, line = Gaussian(0.8), np.linspace(-4, 4, 200)

    def value(x: float) -> float:
        return kta([[x], *others], y, kernel)

    @functools.cache
    def ceiling(a: float, b: float) -> float:
        delta = np.eye(len(y), 1) * (b - a) / 2
        return guaranteed_range(kta, [[(a + b) / 2], *others], y, kernel, delta).outer.upper

    curve = [value(x) for x in line]

    def draw(splits: int) -> Drawing:
        pieces, tried = [(-4.0, 4.0)], [0.0]
        for _ in range(splits):
            a, b = highest = max(pieces, key=lambda piece: ceiling(*piece))
            pieces.remove(highest)
            pieces += [(a, (a + b) / 2), ((a + b) / 2, b)]
            tried += [(3 * a + b) / 4, (a + 3 * b) / 4]
        place = max(tried, key=value)
        best, tops = value(place), [ceiling(*piece) for piece in pieces]
        scene = Scene(
            (-4, 4, 0.15, 1.03), labels=("place of the uncertain point", "KTA"), aspect=0.8
        )
        for (a, b), top in zip(pieces, tops):
            color: Color = "positive" if top > best else "muted"
            scene.boxes([a, 0], [b, top], "area", color=color, opacity=0.2)
            scene.boxes([a, 0], [b, top], color=color, size=0.5)
        scene.curve(line, curve).hyperplane([0, 1], -best, color="accent", dashed=True, size=0.7)
        return [scene.add("diamond", [place, best], color="accent")], [
            f"The maximum is between {best:.4f} and {max(tops):.4f}.",
            f"Pieces that could still hold it: {sum(top > best for top in tops)} of {len(pieces)}.",
        ]

    alt = "A curve of KTA with two peaks, covered by pieces that each have a guaranteed ceiling."
    return Explorer(draw, alt, splits=slider("splits", 12, 0, 30, 1))


def _intervals(named: Mapping[str, Iterable[float]], label: str, aspect: float) -> Scene:
    ends = np.array([list(interval) for interval in named.values()])
    low, high = ends[np.isfinite(ends)].min(), ends[np.isfinite(ends)].max()
    pad, n = 0.08 * (high - low) or 0.1, len(named)
    scene = Scene((low - pad, high + pad, 0.5 - n, 0.6), labels=(label, ""), aspect=aspect)
    for row, (name, (a, b)) in enumerate(zip(named, ends.clip(low - pad, high + pad))):
        scene.boxes([a, -row - 0.22], [b, -row + 0.08], "area", color="negative", opacity=0.7)
        note = " (no upper bound)" * bool(np.isinf(ends[row, 1]))
        leftwards = a > (low + high) / 2  # or the name would run out of the picture
        at, align = (min(b, high), "right") if leftwards else (a, "left")
        scene.text([at, -row + 0.28], name + note, align=align)
    return scene
