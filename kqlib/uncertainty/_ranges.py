"""Bounded errors of any size: what values can the measure take inside the box X ± Δ?"""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_errors, require_count, require_positive
from kqlib._progress import tracked
from kqlib.kernels import Kernel
from kqlib.uncertainty._branch import End
from kqlib.uncertainty._interval import Interval
from kqlib.uncertainty._problem import Measure, Problem

MAX_POINTS = 3_000
MAX_CELLS = 300_000
_BOUNDS = ["outer_lower", "attained_lower", "attained_upper", "outer_upper"]
_HISTORY = [("boxes", int)] + [(name, float) for name in _BOUNDS]


@dataclass(frozen=True, eq=False)
class GuaranteedRange:
    """attained ⊆ the true range ⊆ outer."""

    outer: Interval
    """No data set in the box gives a value outside. An infinite end means: no bound was found."""
    attained: Interval
    witnesses: tuple[Array, Array]
    """The two data sets in the box that give attained.lower and attained.upper."""

    def __repr__(self) -> str:
        loose = self.outer.width > 2 * self.attained.width + 1e-6
        note = " (loose: over twice as wide)" if loose else ""
        return f"Attained:   {self.attained}\nGuaranteed: {self.outer}{note}"


@dataclass(frozen=True, eq=False, repr=False)
class ExactRange(GuaranteedRange):
    """A `GuaranteedRange`, tightened by branch and bound."""

    closed: bool
    """Whether both ends of `outer` are within the tolerance of those of `attained`."""
    history: np.recarray
    """A row per step: boxes (so far), outer_lower, attained_lower, attained_upper, outer_upper."""

    @property
    def boxes(self) -> int:
        """How many boxes were examined."""
        return int(self.history.boxes[-1])

    def __repr__(self) -> str:
        if self.closed:
            return f"Exact range: {self.attained}"
        return f"Not closed: the exact range lies between these.\n{super().__repr__()}"


def guaranteed_range(
    measure: Measure, X: ArrayLike, y: ArrayLike, kernel: Kernel, delta: ArrayLike
) -> GuaranteedRange:
    """Bracket the range of Q when each cell of X may be off by up to delta.

        attained  ⊆  { Q(X′) : |X′ᵢₖ − Xᵢₖ| ≤ Δᵢₖ }  ⊆  outer

    `outer` is proved with a Taylor model (docs/methods.md), and `attained` is found by local
    search. delta is one number, one per feature, or one per cell. The kernel must be a built-in
    one. The limit is 3,000 points and 300,000 cells. Data sets for which Q is undefined (0/0) are
    no part of the range.

    >>> import kqlib as kq
    >>> guaranteed_range(kq.csm, [[0], [2], [4], [6]], [-1, -1, 1, 1], kq.Linear(), 0.1)
    Attained:   [3.306, 4.938]
    Guaranteed: [3.276, 4.951]
    """
    low, high = ends = _ends(measure, X, y, kernel, delta)
    _bound_and_search(ends)
    return GuaranteedRange(*_intervals(low, high), (low.search.best[1], high.search.best[1]))


def exact_range(
    measure: Measure,
    X: ArrayLike,
    y: ArrayLike,
    kernel: Kernel,
    delta: ArrayLike,
    tol: float = 1e-6,
    time_limit: float = 10,
    *,
    max_boxes: int | None = None,
) -> ExactRange:
    """Find min Q and max Q over the box X ± Δ, each to within tol, by branch and bound.

    It splits the box, bounds Q on each part as `guaranteed_range` does, and drops the parts that
    cannot beat the best data set found. The problem is NP-hard, so that may not finish. After
    `time_limit` seconds, `max_boxes` boxes or Ctrl-C, the bounds so far are returned, with
    `closed` false. To stop at the same place in every run, give max_boxes and time_limit=math.inf.

    >>> import kqlib as kq
    >>> exact_range(kq.csm, [[0], [2], [4], [6]], [-1, -1, 1, 1], kq.Linear(), 0.1)
    Exact range: [3.306, 4.938]
    """
    require_positive("tol", tol)
    require_positive("time_limit", time_limit, or_infinite=True)
    if max_boxes is not None:
        require_count("max_boxes", max_boxes, at_least=1)
    deadline, most = time.monotonic() + time_limit, max_boxes or math.inf
    low, high = ends = _ends(measure, X, y, kernel, delta)
    low.deadline = high.deadline = deadline
    n, d = low.problem.X.shape
    batch = max(1, min(256, 100_000 // (n * (n + d * d))))  # as many as the cache holds
    boxes, history = 1, []

    def record() -> None:
        outer, attained = _intervals(low, high)
        history.append((boxes, outer.lower, *attained, outer.upper))

    with suppress(KeyboardInterrupt, TimeoutError):
        _bound_and_search(ends)
        for step in tracked(count(), "Branch and bound"):
            unfinished = [end for end in ends if end.gap > tol and end.has_boxes]
            if not unfinished or boxes >= most or time.monotonic() > deadline:
                break
            record()
            end = unfinished[step % len(unfinished)]
            boxes += end.step(int(min(1 + boxes // 8, batch, most - boxes)), tol)
    record()
    witnesses, closed = (low.search.best[1], high.search.best[1]), max(low.gap, high.gap) <= tol
    table = np.rec.fromrecords(history, dtype=_HISTORY)
    return ExactRange(*_intervals(low, high), witnesses, closed, table)


def _ends(
    measure: Measure, X: ArrayLike, y: ArrayLike, kernel: Kernel, delta: ArrayLike
) -> tuple[End, End]:
    problem = Problem(measure, X, y, kernel)
    if not problem.built_in:
        raise ValueError(
            "A guarantee needs bounds on the kernel's derivatives, which are known only for "
            "kq.Linear, kq.Gaussian and kq.Polynomial with an offset of 0 or more. With another "
            "kernel, use kq.first_order_range or kq.monte_carlo, which give estimates."
        )
    n, d = problem.X.shape
    if n > MAX_POINTS or n * d > MAX_CELLS:
        raise ValueError(
            f"A guaranteed range is limited to {MAX_POINTS:,} points and {MAX_CELLS:,} cells, and "
            f"X has {n:,} points and {n * d:,} cells. Use kq.first_order_range, or a sample."
        )
    errors = as_errors("delta", delta, problem.X.shape)
    return End(problem, errors, -1), End(problem, errors, +1)


def _bound_and_search(ends: tuple[End, End]) -> None:
    model = ends[0].model_whole()
    for end in ends:
        end.bound_whole(model)
    restarts = 4 if len(ends[0].problem.X) <= 200 else 1
    climbs = [(end, start) for end in ends for start in end.search.starts(restarts)]
    for end, start in tracked(climbs, "Searching the box", total=len(climbs)):
        if end.gap > 0:
            end.search.climb(start)


def _intervals(low: End, high: End) -> tuple[Interval, Interval]:
    """The outer and the attained interval. Q is never negative, so it is the size of a score."""
    return Interval(abs(low.bound), high.bound), Interval(abs(low.attained), high.attained)
