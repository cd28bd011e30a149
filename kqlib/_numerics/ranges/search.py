"""Local search for the highest or lowest value of any function with a gradient, inside a box."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from scipy.optimize import Bounds, minimize

from kqlib._inputs import Array
from kqlib._progress import tracked

Objective = Callable[[Array], tuple[float, Array | None]]
"""Gives the value (NaN where it is undefined) and the gradient (None where there is none)."""

Loss = Callable[[Array], tuple[float, Array]]

_MAX_LBFGS_CELLS = 10_000  # SciPy sets up each cell's limits in Python, which then takes too long


class _NoGradient(Exception):
    """Ends a climb."""


class Search:
    """Maximises the score sign·objective over the box X ± delta.

    `value` and `point` are always the best so far, even after an interruption.
    """

    def __init__(
        self, objective: Objective, X: Array, delta: Array, sign: int = 1, at_X: float | None = None
    ) -> None:
        """`at_X` is the objective's value at X, if it is known."""
        self._objective, self.X, self.delta, self.sign = objective, X, delta, sign
        # Rounding may put X ± delta just outside the box, and a witness must be inside.
        lower, upper = X - delta, X + delta
        self._lower = np.where(X - lower > delta, np.nextafter(lower, X), lower)
        self._upper = np.where(upper - X > delta, np.nextafter(upper, X), upper)
        self._best = (-sign * math.inf if at_X is None else at_X, X.copy())
        self.deadline = math.inf
        """When `time.monotonic()` passes this, the search raises TimeoutError."""

    @property
    def value(self) -> float:
        return self._best[0]

    @property
    def point(self) -> Array:
        return self._best[1]

    def run(self, stop_at: float) -> None:
        """Climb from several starts. Stop early if the value reaches a bound on it."""
        is_small = len(self.X) <= 200 and self.X.size <= 100_000
        restarts = 4 if is_small else 1
        for start in tracked(self.starts(restarts), "Searching the box", total=1 + restarts):
            if self.sign * self.value < self.sign * stop_at:
                self.climb(start)

    def starts(self, restarts: int, seed: int = 0) -> Iterator[Array]:
        """The centre, then random corners: the centre may be level, or near the wrong peak."""
        yield self.X
        rng = np.random.default_rng(seed)
        for _ in range(restarts):
            yield np.where(rng.random(self.X.shape) < 0.5, self._lower, self._upper)

    def visit(self, point: Array) -> tuple[float, Array | None]:
        """The score and its gradient at the nearest point of the box, which is kept if best."""
        if time.monotonic() > self.deadline:
            raise TimeoutError
        point = np.clip(point, self._lower, self._upper)
        value, gradient = self._objective(point)
        if self.sign * value > self.sign * self.value:
            self._best = (value, point)
        return self.sign * value, None if gradient is None else self.sign * gradient

    def climb(self, point: Array, steps: int = 30) -> None:
        """Jump to the corner that the gradient points to while that helps, then look inside."""
        score, gradient = self.visit(point)
        for _ in range(steps):
            if gradient is None:
                return
            corner = np.where(gradient > 0, self._upper, self._lower)
            corner = np.where(gradient == 0, point, corner)
            if np.array_equal(corner, point):
                return
            new_score, new_gradient = self.visit(corner)
            if not new_score > score:
                return self._climb_inside(point, score, gradient, steps)
            point, score, gradient = corner, new_score, new_gradient

    def _climb_inside(self, start: Array, score: float, gradient: Array, steps: int) -> None:
        """Peaks can lie inside the box. Work in units where the box and the slopes are near 1."""
        free = self._lower < self._upper
        lower, width = self._lower[free], (self._upper - self._lower)[free]
        unit = np.abs(gradient[free] * width).mean() if free.any() else 0.0
        if not (unit > 1e-15 * abs(score) and unit > 1e-150):  # no gain would show in a float
            return

        def loss(fractions: Array) -> tuple[float, Array]:
            point = self.X.copy()
            point[free] = lower + fractions * width
            new_score, new_gradient = self.visit(point)
            if new_gradient is None:
                raise _NoGradient
            return (score - new_score) / unit, -new_gradient[free] * width / unit

        first = np.clip((start[free] - lower) / width, 0, 1)
        with suppress(_NoGradient):
            descend = _lbfgs if len(first) <= _MAX_LBFGS_CELLS else _projected_gradient
            descend(loss, first, steps)


def _lbfgs(loss: Loss, x: Array, steps: int) -> None:
    """Go downhill from x within [0, 1], by SciPy's L-BFGS-B."""
    options = {"maxfun": steps, "maxls": 8, "ftol": 1e-10, "gtol": 1e-7}
    minimize(loss, x, jac=True, method="L-BFGS-B", bounds=Bounds(0, 1), options=options)


def _projected_gradient(loss: Loss, x: Array, steps: int) -> None:
    """Go downhill from x within [0, 1]: step against the gradient, and clip to the limits.

    The step length is Barzilai and Borwein's: 1 over the curvature that the last step met.
    """
    value, gradient = loss(x)
    length = 1.0
    for _ in range(steps):
        new_x = np.clip(x - length * gradient, 0, 1)
        move = new_x - x
        if -(gradient @ move) < 1e-7 * len(x):  # what is left to gain, where the slopes are near 1
            return
        new_value, new_gradient = loss(new_x)
        bend = float(move @ (new_gradient - gradient))
        next_length = float(move @ move) / bend if bend > 0 else 4 * length
        if new_value < value:
            x, value, gradient, length = new_x, new_value, new_gradient, next_length
        else:
            length = min(next_length, length / 2)
