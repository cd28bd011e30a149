"""One end of the range, pinned between a data set that attains it and a bound that is proved."""

import heapq
import math
import time
from itertools import count
from typing import Any

import numpy as np

from kqlib._inputs import Array
from kqlib.quality import csm, kta
from kqlib.quality._shared import NoDerivativeError
from kqlib.uncertainty._enclosure import enclose
from kqlib.uncertainty._model import SLACK, Ratio, each
from kqlib.uncertainty._problem import Problem
from kqlib.uncertainty._search import Search


class End:
    """Maximises the score sign·Q over the box: sign is +1 for the upper end and −1 for the lower.

    At every moment, even after an interruption, `attained` ≤ the true maximum ≤ `bound`.
    """

    def __init__(self, problem: Problem, delta: Array, sign: int) -> None:
        self.problem, self.sign, self.deadline = problem, sign, math.inf
        self._power = 2 if problem.measure is csm else 1  # the model is of √CSM
        self._limit = 0.0 if sign < 0 else 1.0 if problem.measure is kta else math.inf
        X, self._free = problem.X, delta > 0
        self.search = Search(self._score, X, delta)
        self.search.best = (sign * problem.value(X), X.copy())

        # A box is its lower and upper corner, in the uncertain cells only, rounded outwards.
        corners = np.nextafter(X - delta, -np.inf), np.nextafter(X + delta, np.inf)
        self._whole = np.stack(corners)[:, self._free]
        self._order = count()
        self._queue = [(-self._limit, next(self._order), self._whole)]  # highest bound first
        self._set_aside, self._bound = -math.inf, self._limit

    @property
    def attained(self) -> float:
        return self.search.best[0]

    @property
    def bound(self) -> float:
        return max(self._bound, self.attained)

    @property
    def gap(self) -> float:
        return self.bound - self.attained if self.bound > self.attained else 0.0

    @property
    def has_boxes(self) -> bool:
        return bool(self._queue) and self._whole.size > 0

    def bound_whole(self, ratio: Ratio) -> None:
        """Start from a model of the whole box."""
        self._bound = float(self._bounds(ratio)[0])
        self._queue = [(-self._bound, next(self._order), self._whole)]

    def model_whole(self) -> Ratio:
        return self._model(self._whole[None])

    def step(self, most: int, tol: float) -> int:
        """Examine up to `most` of the most promising boxes, and return how many that was."""
        taken = [heapq.heappop(self._queue)]
        while self._queue and len(taken) < most and -self._queue[0][0] > self.attained + tol:
            taken.append(heapq.heappop(self._queue))
        boxes = np.array([box for _, _, box in taken])
        ratio = self._model(boxes)
        bounds = np.minimum(self._bounds(ratio), [-key for key, _, _ in taken])
        self._try_centers(boxes, ratio)

        narrowed = self._narrow(boxes, ratio, bounds)
        widths = np.diff(narrowed, axis=1)[:, 0]
        for bound, old, box, width in zip(bounds.tolist(), boxes, narrowed, widths):
            if bound <= self.attained + tol:
                self._set_aside = max(self._set_aside, bound)
            elif width.min() >= 0:  # otherwise nothing is left of it
                self._divide(old, box, int(width.argmax()), bound)
        self._bound = max(self._set_aside, -self._queue[0][0] if self._queue else -math.inf)
        return len(taken)

    def _divide(self, old: Array, box: Array, widest: int, bound: float) -> None:
        """Halve the widest side, unless narrowing has just done as much."""
        lower, upper = box[:, widest]
        middle = lower + (upper - lower) / 2
        if upper - lower < (old[1] - old[0]).max() / 2:
            parts = [box.copy()]
        elif lower < middle < upper:
            parts = [box.copy(), box.copy()]
            parts[0][1, widest] = parts[1][0, widest] = middle
        else:  # floating point has nothing finer
            parts, self._set_aside = [], max(self._set_aside, bound)
        for part in parts:
            heapq.heappush(self._queue, (-bound, next(self._order), part))

    @np.errstate(all="ignore")
    def _narrow(self, boxes: Array, ratio: Ratio, bounds: Array) -> Array:
        """Cut from each box what cannot hold the maximum, if that is above `attained`."""
        lower, upper = boxes[:, 0], boxes[:, 1]
        q = np.full(len(boxes), self._as_ratio(self.attained) * (1 - self.sign * SLACK))

        # Each step back from a coordinate's better end uses up some of the model's excess.
        excess, slope = ratio.excess(q, self.sign)
        room = (each(np.maximum(excess, 0)) / np.abs(slope))[:, self._free]
        room = room * (upper - lower) / 2 * (1 + SLACK) + 4 * np.spacing(np.abs(boxes).max(axis=1))
        slope = slope[:, self._free]
        new_lower = np.where(slope > 0, np.fmax(lower, upper - room), lower)
        new_upper = np.where(slope < 0, np.fmin(upper, lower + room), upper)

        # Where the score surely rises along a coordinate, the maximum is on the whole box's face.
        near, far = ratio.direction(q), ratio.direction(self._as_ratio(bounds))
        rises = self.sign * np.where(near == far, near, 0)[:, self._free]
        new_lower = np.where(rises > 0, self._whole[1], new_lower)
        new_upper = np.where(rises < 0, self._whole[0], new_upper)
        return np.stack([new_lower, new_upper], axis=1)

    def _try_centers(self, boxes: Array, ratio: Ratio) -> None:
        """The models give the score at each centre for nothing. Climb from one that is better."""
        with np.errstate(all="ignore"):
            scores = self.sign * (ratio.N.center / ratio.D.center) ** self._power
        best = int(np.fmax(scores, -np.inf).argmax())
        if scores[best] > self.attained:
            self.search.climb(self._points(boxes[best].mean(axis=0)[None])[0])

    @np.errstate(all="ignore")  # a bound that overflows or divides by 0 is passed over
    def _model(self, boxes: Array) -> Ratio:
        return enclose(self.problem, self._points(boxes[:, 0]), self._points(boxes[:, 1]))

    @np.errstate(all="ignore")
    def _bounds(self, ratio: Ratio) -> Array:
        return np.minimum(self.sign * ratio.bound(self.sign) ** self._power, self._limit)

    def _as_ratio(self, score: Any) -> Any:
        return np.abs(score) ** (1 / self._power)

    def _points(self, cells: Array) -> Array:
        """A stack of copies of X, with these values in the uncertain cells."""
        points = np.repeat(self.problem.X[None], len(cells), axis=0)
        points[:, self._free] = cells
        return points

    def _score(self, X: Array) -> tuple[float, Array | None]:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        try:
            Q, slope = self.problem.value_and_gradient(X, allow_kink=True)
        except NoDerivativeError:  # the measure is infinite
            return self.sign * math.inf, None
        except ValueError:  # it is undefined, so no part of the range
            return -math.inf, None
        return self.sign * Q, self.sign * slope
