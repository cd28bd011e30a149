"""Local search for the largest value of any function with a gradient, inside a box."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from scipy.optimize import Bounds, minimize

from kqlib._inputs import Array

Objective = Callable[[Array], tuple[float, Array | None]]
"""Gives the value (−inf where it is undefined) and the gradient (None where there is none)."""


class _NoGradient(Exception):
    """Ends a climb."""


class Search:
    """Maximises `objective` over the box X ± delta. `best` is always (value, point) so far."""

    def __init__(self, objective: Objective, X: Array, delta: Array) -> None:
        self._objective, self._X = objective, X
        # Rounding may put X ± delta just outside the box, and a witness must be inside.
        lower, upper = X - delta, X + delta
        self._lower = np.where(X - lower > delta, np.nextafter(lower, X), lower)
        self._upper = np.where(upper - X > delta, np.nextafter(upper, X), upper)
        self.best: tuple[float, Array] = (-math.inf, X.copy())

    def starts(self, restarts: int, seed: int = 0) -> Iterator[Array]:
        """The centre, then random corners: the centre may be level, or near the wrong peak."""
        yield self._X
        rng = np.random.default_rng(seed)
        for _ in range(restarts):
            yield np.where(rng.random(self._X.shape) < 0.5, self._lower, self._upper)

    def visit(self, point: Array) -> tuple[float, Array | None]:
        """Evaluate the nearest point of the box, and keep it if it is the best yet."""
        point = np.clip(point, self._lower, self._upper)
        value, slope = self._objective(point)
        if value > self.best[0]:
            self.best = (value, point)
        return value, slope

    def climb(self, point: Array, steps: int = 30) -> None:
        """Jump to the corner that the gradient points to while that helps, then use L-BFGS-B."""
        value, slope = self.visit(point)
        for _ in range(steps):
            if slope is None:
                return
            corner = np.where(slope > 0, self._upper, np.where(slope < 0, self._lower, point))
            if np.array_equal(corner, point):
                return
            new_value, new_slope = self.visit(corner)
            if not new_value > value:
                return self._polish(point, value, slope, steps)
            point, value, slope = corner, new_value, new_slope

    def _polish(self, start: Array, value: float, slope: Array, steps: int) -> None:
        """Peaks can lie inside the box. Work in units where the box and the slopes are near 1."""
        free = self._lower < self._upper
        lower, width = self._lower[free], (self._upper - self._lower)[free]
        unit = np.abs(slope[free] * width).mean() if free.any() else 0.0

        def loss(fractions: Array) -> tuple[float, Array]:
            point = self._X.copy()
            point[free] = lower + fractions * width
            new_value, new_slope = self.visit(point)
            if new_slope is None:
                raise _NoGradient
            return (value - new_value) / unit, -new_slope[free] * width / unit

        if unit > 1e-15 * abs(value) and unit > 1e-150:
            options = {"maxfun": steps, "maxls": 8, "ftol": 1e-10, "gtol": 1e-7}
            fractions = np.clip((start[free] - lower) / width, 0, 1)
            with suppress(_NoGradient):
                minimize(
                    loss,
                    fractions,
                    jac=True,
                    method="L-BFGS-B",
                    bounds=Bounds(0, 1),
                    options=options,
                )
