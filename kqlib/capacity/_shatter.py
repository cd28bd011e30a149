"""Try every labelling of some points, and look for points where all of them work. Lesson 02."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_points, require_count
from kqlib._progress import tracked
from kqlib.capacity._family import Family, Impossible, require_family

Labelling = tuple[int, ...]

_MAX_POINTS = 12


@dataclass(frozen=True, eq=False)
class Shattering:
    """What `shatter` found. Each labelling, a tuple of ±1, is in `models` or in `impossible`."""

    family: Family
    points: Array
    models: dict[Labelling, Any]
    impossible: dict[Labelling, Impossible]

    @property
    def labellings(self) -> list[Labelling]:
        """All 2ⁿ of them, from all −1 to all +1."""
        return _all_labellings(len(self.points))

    @property
    def count(self) -> int:
        """How many labellings the family realises."""
        return len(self.models)

    @property
    def shattered(self) -> bool:
        return not self.impossible

    def __bool__(self) -> bool:
        return self.shattered

    def __repr__(self) -> str:
        verdict = "shattered" if self.shattered else "not shattered"
        return f"{self.family!r}: {self.count} of {2 ** len(self.points)} labellings, {verdict}"


def shatter(family: Family, points: ArrayLike, *, progress: bool = True) -> Shattering:
    """For each y in {−1, +1}ⁿ, find a model with yᵢ f(xᵢ) > 0 for all i, or why there is none.

    A point on the boundary has neither label. Up to 12 points are accepted.

    >>> from kqlib import Hyperplanes
    >>> square = shatter(Hyperplanes(), [[0, 0], [1, 0], [1, 1], [0, 1]])
    >>> square
    Hyperplanes(bias=True): 14 of 16 labellings, not shattered
    >>> square.impossible[1, -1, 1, -1]
    Impossible: The convex hull of points 0 and 2 meets that of points 1 and 3.
    >>> square.impossible[1, -1, 1, -1].common_point
    array([0.5, 0.5])
    """
    require_family(family)
    X = _checked_points(points)
    models: dict[Labelling, Any] = {}
    impossible: dict[Labelling, Impossible] = {}
    conflicts = _Conflicts()  # a reason that rules out one labelling often rules out others
    for y in tracked(_all_labellings(len(X)), "Labellings", show=progress):
        answer = conflicts.reason_against(y)
        if answer is None:
            answer = _separate(family, X, y)  # asks family.separate, and checks its model
        if isinstance(answer, Impossible):
            impossible[y] = answer
            conflicts.remember(y, answer)
        else:
            models[y] = answer
    return Shattering(family, X, models, impossible)


@dataclass(frozen=True, eq=False)
class ShatterSearch:
    """The largest shattered arrangement that `search_shattered` came across."""

    family: Family
    points: Array

    @property
    def lower_bound(self) -> int:
        """The VC dimension is at least this."""
        return len(self.points)

    def __repr__(self) -> str:
        return (
            f"{self.family!r}: VC dimension at least {self.lower_bound} "
            "(a search cannot rule out more)"
        )


def search_shattered(
    family: Family,
    d: int = 2,
    *,
    up_to: int = 8,
    tries: int = 30,
    seed: int | None = 0,
    progress: bool = True,
) -> ShatterSearch:
    """Try random arrangements of n = 1, 2, ..., `up_to` points, until `tries` in a row fail.

    One shattered arrangement proves h ≥ n. Any number of failures proves nothing.
    The points are drawn from the standard normal distribution in d dimensions.

    >>> from kqlib import Hyperplanes
    >>> search_shattered(Hyperplanes(), d=2)
    Hyperplanes(bias=True): VC dimension at least 3 (a search cannot rule out more)
    """
    require_family(family)
    for name, value in {"d": d, "up_to": up_to, "tries": tries}.items():
        require_count(name, value, at_least=1)
    _require_few(int(up_to))
    rng, best = np.random.default_rng(seed), np.empty((0, int(d)))
    for n in tracked(range(1, int(up_to) + 1), "Searching", show=progress):
        for _ in range(int(tries)):
            X = rng.normal(size=(n, int(d)))
            answers = (_separate(family, X, y) for y in _all_labellings(n))
            if not any(isinstance(answer, Impossible) for answer in answers):
                best = X
                break
        if len(best) < n:  # every try failed
            break
    return ShatterSearch(family, best)


class _Conflicts:
    """Groups of points, the `culprits`, that are known to be impossible to label in some way.

    If no line gives three collinear points the labels + − +, the other points' labels cannot help.
    """

    def __init__(self) -> None:
        self._reasons: dict[tuple[int, ...], dict[Labelling, Impossible]] = {}

    def remember(self, y: Labelling, reason: Impossible) -> None:
        if culprits := tuple(reason.culprits):
            their_labels = tuple(y[i] for i in culprits)
            self._reasons.setdefault(culprits, {})[their_labels] = reason

    def reason_against(self, y: Labelling) -> Impossible | None:
        for culprits, reasons in self._reasons.items():
            their_labels = tuple(y[i] for i in culprits)
            if their_labels in reasons:
                return reasons[their_labels]
        return None


def _all_labellings(n: int) -> list[Labelling]:
    return list(product((-1, 1), repeat=n))


def _separate(family: Family, X: Array, y: Labelling) -> Any:
    """The family's answer. A model is checked on the points before it counts."""
    model = family.separate(X.copy(), np.array(y))
    if isinstance(model, Impossible):
        return model
    f = getattr(model, "decision_function", model)
    values = np.asarray(f(X.copy())) if callable(f) else np.empty(0)
    if values.shape != (len(y),) or not np.all(values * y > 0):
        raise ValueError(
            f"{family!r} did not separate the labels {y}. Its method separate must return a "
            "function f for which f(points) has exactly those signs, or kq.Impossible(reason)."
        )
    return model


def _checked_points(points: ArrayLike) -> Array:
    X = as_points(points, "points").copy()
    _require_few(len(X))
    given = np.array(points, dtype=object)
    has_fractions = any(isinstance(x, Fraction) for x in given.flat)
    return given if has_fractions else X  # fractions stay exact, for kq.Sines


def _require_few(n: int) -> None:
    if n > _MAX_POINTS:
        raise ValueError(
            f"Shattering is limited to {_MAX_POINTS} points, and {n:,} were asked for: each point "
            "doubles the work. Use fewer, or decide one labelling with family.separate(points, y)."
        )
