"""One end of a range, pinned between a data set that attains it and a bound that is proved."""

import heapq
import math
from collections.abc import Callable
from itertools import count

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics.ranges.kernel_bounds import outer_corners
from kqlib._numerics.ranges.search import Search
from kqlib._numerics.ranges.taylor import ROUND_OFF, Ratio, for_each_cell


class BranchAndBound:
    """Maximises the search's score sign·Q: sign is +1 for the upper end and −1 for the lower.

    At every moment, even after an interruption, `attained` ≤ the true maximum ≤ `bound`.
    A box is its lower and its upper corner, in the uncertain cells only.
    """

    def __init__(
        self, search: Search, model: Callable[[Array, Array], Ratio], limit: float
    ) -> None:
        """`model` takes the corners of a stack of boxes. Q is known not to pass `limit`."""
        self.search, self.sign, self._model = search, search.sign, model
        self._uncertain = search.delta > 0
        self._whole = np.stack(outer_corners(search.X, search.delta))[:, self._uncertain]
        self._order = count()  # breaks ties in the queue, which cannot compare two boxes
        self._set_aside = -math.inf  # the highest bound among the boxes that need no more work
        self.start_from(limit)

    def start_from(self, limit: float) -> None:
        """Begin with the whole box, in which Q is known not to pass this value."""
        self._bound = self.sign * limit
        self._queue = [(-self._bound, next(self._order), self._whole)]  # highest bound first

    @property
    def attained(self) -> float:
        return self.sign * self.search.value

    @property
    def bound(self) -> float:
        return max(self._bound, self.attained)

    @property
    def gap(self) -> float:
        return self.bound - self.attained if self.bound > self.attained else 0.0

    @property
    def has_boxes(self) -> bool:
        return bool(self._queue) and self._whole.size > 0

    def step(self, most: int, tol: float) -> int:
        """Examine up to `most` of the most promising boxes, and return how many that was."""
        n, d = self.search.X.shape
        most = min(most, 256, 100_000 // (n * (n + d * d)))  # as many as the cache holds
        taken = [heapq.heappop(self._queue)]
        while len(taken) < most and self._highest_in_queue() > self.attained + tol:
            taken.append(heapq.heappop(self._queue))
        boxes = np.array([box for _, _, box in taken])
        ratio = self._model(self._data_sets(boxes[:, 0]), self._data_sets(boxes[:, 1]))
        parents_bounds = [-key for key, _, _ in taken]
        bounds = np.minimum(self.sign * ratio.bound(self.sign), parents_bounds)
        self._try_centers(boxes, ratio)

        narrowed = self._narrow(boxes, ratio, bounds)
        widths = narrowed[:, 1] - narrowed[:, 0]
        for bound, old, box, width in zip(bounds.tolist(), boxes, narrowed, widths):
            if bound <= self.attained + tol:
                self._set_aside = max(self._set_aside, bound)
            elif width.min() >= 0:  # otherwise narrowing has left nothing of it
                self._divide(old, box, int(width.argmax()), bound)
        self._bound = max(self._set_aside, self._highest_in_queue())
        return len(taken)

    def _highest_in_queue(self) -> float:
        return -self._queue[0][0] if self._queue else -math.inf

    def _divide(self, old: Array, box: Array, widest: int, bound: float) -> None:
        """Halve the widest side, unless narrowing has just done as much."""
        lower, upper = box[:, widest]
        middle = lower + (upper - lower) / 2
        if upper - lower < (old[1] - old[0]).max() / 2:
            parts = [box.copy()]
        elif lower < middle < upper:
            parts = [box.copy(), box.copy()]
            parts[0][1, widest] = middle
            parts[1][0, widest] = middle
        else:  # floating point has nothing finer
            parts = []
            self._set_aside = max(self._set_aside, bound)
        for part in parts:
            heapq.heappush(self._queue, (-bound, next(self._order), part))

    @np.errstate(all="ignore")
    def _narrow(self, boxes: Array, ratio: Ratio, bounds: Array) -> Array:
        """Cut from each box what cannot hold the maximum, if that is above `attained`."""
        lower, upper = boxes[:, 0], boxes[:, 1]
        to_beat = np.abs(self.attained) ** (1 / ratio.power)  # as a value of N / D
        q = np.full(len(boxes), to_beat * (1 - self.sign * ROUND_OFF))

        # Each step back from a coordinate's better end uses up some of the model's excess.
        excess, slope = ratio.excess(q, self.sign)
        room = (for_each_cell(np.maximum(excess, 0)) / np.abs(slope))[:, self._uncertain]
        room = room * (upper - lower) / 2  # from units of ε to those of X
        room = room * (1 + ROUND_OFF) + 4 * np.spacing(np.abs(boxes).max(axis=1))
        slope = slope[:, self._uncertain]
        new_lower = np.where(slope > 0, np.fmax(lower, upper - room), lower)
        new_upper = np.where(slope < 0, np.fmin(upper, lower + room), upper)

        # Where the score surely rises along a coordinate, the maximum is on the whole box's face.
        at_attained = ratio.direction(q)
        at_bound = ratio.direction(np.abs(bounds) ** (1 / ratio.power))
        rises = self.sign * np.where(at_attained == at_bound, at_attained, 0)[:, self._uncertain]
        new_lower = np.where(rises > 0, self._whole[1], new_lower)
        new_upper = np.where(rises < 0, self._whole[0], new_upper)
        return np.stack([new_lower, new_upper], axis=1)

    def _try_centers(self, boxes: Array, ratio: Ratio) -> None:
        """The models give the score at each centre for nothing. Climb from one that is better."""
        with np.errstate(all="ignore"):
            scores = self.sign * (ratio.N.center / ratio.D.center) ** ratio.power
        best = int(np.fmax(scores, -np.inf).argmax())  # fmax turns a NaN into −∞
        if scores[best] > self.attained:
            (center,) = self._data_sets(boxes[best].mean(axis=0, keepdims=True))
            self.search.climb(center)

    def _data_sets(self, cells: Array) -> Array:
        """A stack of copies of X, with these values in the uncertain cells."""
        copies = np.repeat(self.search.X[None], len(cells), axis=0)
        copies[:, self._uncertain] = cells
        return copies
