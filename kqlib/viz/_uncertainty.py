"""Measurement error: gradients and random errors, then error boxes and ranges."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.stats import norm

from kqlib import data
from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Kernel, Linear, Polynomial
from kqlib.quality import csm, fsm, kta
from kqlib.uncertainty import first_order_range, gradient, guaranteed_range, monte_carlo
from kqlib.viz._classifiers import require_both_classes
from kqlib.viz._explorer import EDIT, Drawing, Explorer, choice, log_slider, slider
from kqlib.viz._paint import paint
from kqlib.viz._picture import Picture
from kqlib.viz._scene import Color, Scene

_MEASURES = {"KTA": kta, "CSM": csm, "FSM": fsm}
_KERNELS: dict[str, Kernel] = {
    "Gaussian(2)": Gaussian(2),
    "linear": Linear(),
    "quadratic": Polynomial(2),
}


def sensitivity() -> Explorer:
    """Movable points with the measure's gradient, beside its spread under random errors."""

    def draw(name: str, problem: tuple, sigma: float) -> Drawing:
        measure, X, y, kernel = problem
        plane = Scene(title=f"arrows: the way that raises {name}")
        angles = np.linspace(0, 6.29, 30)
        circle = sigma * np.c_[np.cos(angles), np.sin(angles)]
        plane.add("area", *(x + circle for x in X), color="muted", opacity=0.25)
        c = gradient(measure, X, y, kernel)
        longest = np.linalg.norm(c, axis=1).max() or 1
        for x, step in zip(X, 1.2 * c / longest):
            plane.arrow(x, x + step)

        noisy = monte_carlo(measure, X, y, kernel, sigma, samples=300, seed=0)
        mean = noisy.measured
        std = noisy.first_order_std or noisy.std or 1
        low = min(noisy.values.min(), mean - 3.5 * std)
        high = max(noisy.values.max(), mean + 3.5 * std)
        density, edges = np.histogram(noisy.values, 30, (low, high), density=True)
        top = 1.1 * max(density.max(), 0.4 / std)  # a normal density peaks at 0.4 / std
        title = "bars: 300 draws; curve: first order"
        chart = Scene((low, high, 0, top), title, (name, "density"), aspect=1)
        lower_lefts = np.c_[edges[:-1], np.zeros_like(density)]
        upper_rights = np.c_[edges[1:], density]
        chart.boxes(lower_lefts, upper_rights, "area", color="negative", opacity=0.5)
        values = np.linspace(low, high, 120)
        chart.curve(values, norm.pdf(values, mean, std))
        return [plane, chart], repr(noisy).splitlines()

    alt = "Points with gradient arrows, beside a histogram of the measure under random errors."
    return _measure_explorer(draw, alt, log_slider("error", 0.05, 0.01, 1))


def intervals(named: Mapping[str, Iterable[float]], *, label: str) -> Picture:
    """Show intervals {name: (lower, upper)} one above the other. `label` names the axis."""
    scene = _intervals(named, label, aspect=0.1 * len(named) + 0.05)
    ends = (f"{name}: {a:.3g} to {b:.3g}" for name, (a, b) in named.items())
    alt = f"Intervals of {label}. {'; '.join(ends)}."
    return paint([scene], alt, height=0.65 * len(named) + 0.4)


def error_boxes() -> Explorer:
    """Movable points in their error boxes, beside three ranges of the measure."""

    def draw(name: str, problem: tuple, delta: float) -> Drawing:
        measure, X, y, kernel = problem
        result = guaranteed_range(measure, X, y, kernel, delta)
        plane = Scene(title=f"lines: the moves that give the highest {name}")
        plane.boxes(X - delta, X + delta, "area", color="muted", opacity=0.15)
        plane.boxes(X - delta, X + delta, color="muted", size=0.4)
        plane.segments(X, result.witnesses[1]).add("circle", result.witnesses[1], size=0.5)
        ranges = {
            "first order": first_order_range(measure, X, y, kernel, delta),
            "attained": result.attained,
            "guaranteed": result.outer,
        }
        chart = _intervals(ranges, name, aspect=1)
        value = measure(X, y, kernel)
        chart.segments([value, -9], [value, 9], size=0.5, dashed=True)
        sentences = [f"{kind}: {interval}" for kind, interval in ranges.items()]
        return [plane, chart], [f"As measured, {name} = {value:.4f}.", *sentences]

    alt = "Points in square error boxes, beside the first-order, attained and guaranteed ranges."
    return _measure_explorer(draw, alt, slider("Δ", 0.25, 0.01, 0.8, 0.01))


def branch_and_bound() -> Explorer:
    """Find the highest KTA as one point slides along a line, one split at a time."""
    others, y = [[-3.0], [-2.6], [2.0], [-0.6], [0.2], [3.6]], [1, 1, 1, 1, -1, -1, -1]
    kernel = Gaussian(0.8)
    line = np.linspace(-4, 4, 200)

    def value(x: float) -> float:
        return kta([[x], *others], y, kernel)

    @functools.cache
    def upper_bound(a: float, b: float) -> float:
        delta = np.eye(len(y), 1) * (b - a) / 2  # only the first point is uncertain
        return guaranteed_range(kta, [[(a + b) / 2], *others], y, kernel, delta).outer.upper

    curve = [value(x) for x in line]

    def draw(splits: int) -> Drawing:
        pieces, tried = [(-4.0, 4.0)], [0.0]
        for _ in range(splits):
            a, b = max(pieces, key=lambda piece: upper_bound(*piece))
            pieces.remove((a, b))
            pieces += [(a, (a + b) / 2), ((a + b) / 2, b)]
            tried += [(3 * a + b) / 4, (a + 3 * b) / 4]  # the middles of the two halves
        place = max(tried, key=value)
        best = value(place)
        tops = [upper_bound(*piece) for piece in pieces]
        scene = Scene(
            (-4, 4, 0.15, 1.03), labels=("place of the uncertain point", "KTA"), aspect=0.8
        )
        for (a, b), top in zip(pieces, tops):
            color: Color = "positive" if top > best else "muted"
            scene.boxes([a, 0], [b, top], "area", color=color, opacity=0.2)
            scene.boxes([a, 0], [b, top], color=color, size=0.5)
        scene.curve(line, curve)
        scene.hyperplane([0, 1], -best, color="accent", dashed=True, size=0.7)
        return [scene.add("diamond", [place, best], color="accent")], [
            f"The maximum is between {best:.4f} and {max(tops):.4f}.",
            f"Pieces that could still hold it: {sum(top > best for top in tops)} of {len(pieces)}.",
        ]

    alt = "A curve of KTA with two peaks, covered by pieces that each have a guaranteed ceiling."
    return Explorer(draw, alt, splits=slider("splits", 12, 0, 30, 1))


def _measure_explorer(draw: Callable[..., Drawing], alt: str, size: Any) -> Explorer:
    """`draw(name, (measure, X, y, kernel), size)` is given the error's size from that slider."""

    def chosen(X: Array, y: Array, measure: str, kernel: str, size: float) -> Drawing:
        require_both_classes(y)
        return draw(measure, (_MEASURES[measure], X, y, _KERNELS[kernel]), size)

    return Explorer(
        chosen,
        alt,
        points=data.separable(8, seed=2),
        tools=EDIT,
        most_points=16,
        measure=choice("measure", list(_MEASURES)),
        kernel=choice("kernel", list(_KERNELS)),
        size=size,
    )


def _intervals(named: Mapping[str, Iterable[float]], label: str, aspect: float) -> Scene:
    ends = np.array([list(interval) for interval in named.values()])
    low = ends[np.isfinite(ends)].min()
    high = ends[np.isfinite(ends)].max()
    pad = 0.08 * (high - low) or 0.1
    n = len(named)
    scene = Scene((low - pad, high + pad, 0.5 - n, 0.6), labels=(label, ""), aspect=aspect)
    for row, (name, (a, b)) in enumerate(zip(named, ends.clip(low - pad, high + pad))):
        scene.boxes([a, -row - 0.22], [b, -row + 0.08], "area", color="negative", opacity=0.7)
        note = " (no upper bound)" if np.isinf(ends[row, 1]) else ""
        leftwards = a > (low + high) / 2  # otherwise the name would run out of the picture
        at, align = (min(b, high), "right") if leftwards else (a, "left")
        scene.text([at, -row + 0.28], name + note, align=align)
    return scene
