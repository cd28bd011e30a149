"""A drawing as plain data. The browser and matplotlib both paint it, so they show the same."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import contourpy
import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib.viz._grid import Score, every_score, scores_to_draw

Color = Literal["positive", "negative", "ink", "muted", "accent", "warning"]
Kind = Literal["line", "area", "text", "circle", "square", "diamond", "ring", "cross"]
Limits = tuple[float, float, float, float]  # left, right, bottom, top

_FAR = 1e300


@dataclass(frozen=True, eq=False)
class Shape:
    kind: Kind
    paths: list[Array]  # each of shape (m, 2)
    color: Color = "ink"
    size: float = 1.0  # relative to the usual width, marker or font
    opacity: float = 1.0
    dashed: bool = False
    text: str = ""
    align: Literal["left", "center", "right"] = "center"


@dataclass
class Scene:
    limits: Limits = (-3.5, 3.5, -3.5, 3.5)
    title: str = ""
    labels: tuple[str, str] | None = ("x₁", "x₂")  # None: no axes. "": no vertical scale
    aspect: float | None = None  # height over width; None: the same scale on both axes
    shapes: list[Shape] = field(default_factory=list)

    @classmethod
    def around(cls, X: Array, one_scale: bool = False, **settings: Any) -> Self:
        """A square scene that holds these points, on one scale unless their units differ."""
        middle, span = (X.min(axis=0) + X.max(axis=0)) / 2, np.ptp(X, axis=0)
        if one_scale or span.min() == 0 or span.max() < 2.4 * span.min():
            span = np.full(2, span.max() or 1.0)
        low, high = middle - 0.62 * span, middle + 0.62 * span
        return cls((low[0], high[0], low[1], high[1]), aspect=1.0, **settings)

    @property
    def height_over_width(self) -> float:
        left, right, bottom, top = self.limits
        return self.aspect or (top - bottom) / (right - left)

    def add(self, kind: Kind, *paths: ArrayLike, **style: Any) -> Self:
        arrays = [np.asarray(path, dtype=float).reshape(-1, 2) for path in paths]
        if arrays := [array for array in arrays if len(array)]:
            self.shapes.append(Shape(kind, arrays, **style))
        return self

    def points(self, X: Array, y: np.ndarray, **style: Any) -> Self:
        """Positive points as circles, negative ones as squares, and y = 0 as diamonds."""
        self.add("square", X[y < 0], color="negative", **style)
        self.add("circle", X[y > 0], color="positive", **style)
        return self.add("diamond", X[y == 0], color="accent", **style)

    def text(self, at: ArrayLike, text: str, **style: Any) -> Self:
        return self.add("text", at, text=text, **style)

    def segments(self, starts: ArrayLike, ends: ArrayLike, **style: Any) -> Self:
        pairs = np.stack([np.reshape(starts, (-1, 2)), np.reshape(ends, (-1, 2))], axis=1)
        return self.add("line", *pairs, **style)

    def arrow(self, start: ArrayLike, end: ArrayLike, color: Color = "ink") -> Self:
        tip, step = np.asarray(end), np.subtract(end, start)
        if not step.any():
            return self
        back = -0.03 * (self.limits[1] - self.limits[0]) * step / np.linalg.norm(step)
        side = 0.4 * np.array([-back[1], back[0]])
        self.segments(start, tip + 0.7 * back, color=color)
        return self.add("area", [tip, tip + back + side, tip + back - side], color=color)

    def boxes(self, lows: ArrayLike, highs: ArrayLike, kind: Kind = "line", **style: Any) -> Self:
        """Upright rectangles, each given by its lower left and upper right corner."""
        corners = np.hstack([np.reshape(lows, (-1, 2)), np.reshape(highs, (-1, 2))])
        return self.add(kind, *corners[:, [0, 1, 2, 1, 2, 3, 0, 3, 0, 1]], **style)

    def curve(self, x: ArrayLike, y: ArrayLike, **style: Any) -> Self:
        return self.add("line", np.column_stack([x, y]), **style)

    def inset(self, other: "Scene", corner: ArrayLike, size: float) -> Self:
        """Draw another scene, shrunk into the square that has this lower left corner."""
        low, high = np.reshape(other.limits, (2, 2)).T
        for shape in other.shapes:
            paths = [corner + size * (path - low) / (high - low) for path in shape.paths]
            self.shapes.append(replace(shape, paths=paths))
        return self

    def hyperplane(self, w: ArrayLike, b: float, **style: Any) -> Self:
        """The line w·x + b = 0, right across the scene."""
        normal, corners = np.asarray(w, dtype=float), np.reshape(self.limits, (2, 2)).T
        middle = corners.mean(axis=0)
        foot = middle - (normal @ middle + b) / (normal @ normal) * normal
        reach = np.linalg.norm(corners[1] - corners[0]) / np.linalg.norm(normal)
        along = reach * np.array([-normal[1], normal[0]])
        return self.segments(foot - along, foot + along, **style)

    def surface(
        self, f: Score, margins: bool = True, steps: int = 100, fitted_to: Array | None = None
    ) -> Self:
        """Tint the plane by the sign of f, draw f = 0 and, for `margins`, f = ±1.

        For a model that may be slow, give the points that it was `fitted_to`.
        """
        xs, ys = np.linspace(*self.limits[:2], steps), np.linspace(*self.limits[2:], steps)
        if fitted_to is None:
            values = every_score(f, xs, ys)
        else:
            values = scores_to_draw(f, xs, ys, fitted_to)
        contours: Any = contourpy.contour_generator(
            xs, ys, values, line_type="Separate", fill_type="OuterOffset"
        )
        for level in (0, 1) if margins else (0,):
            for color, band in ("positive", (level, _FAR)), ("negative", (-_FAR, -level)):
                polygons = zip(*contours.filled(*band))
                outlines = [part for xy, cuts in polygons for part in np.split(xy, cuts[1:-1])]
                self.add("area", *outlines, color=color, opacity=0.09 if margins else 0.13)
        if margins:
            self.add("line", *contours.lines(1), *contours.lines(-1), dashed=True, size=0.6)
        return self.add("line", *contours.lines(0))
