"""Try every labelling of some points, and look for points where all of them work."""

from collections.abc import Iterator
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
        return list(product((-1, 1), repeat=len(self.points)))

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
    X = as_points(points, "points").copy()
    _require_few(len(X))
    given = np.array(points, dtype=object)
    if any(isinstance(x, Fraction) for x in given.flat):  # they stay exact, for kq.Sines
        X = given
    result = Shattering(family, X, {}, {})
    answers = _answers(family, X)
    for y, answer in tracked(answers, "Labellings", 2 ** len(X), progress):
        (result.impossible if isinstance(answer, Impossible) else result.models)[y] = answer
    return result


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
            if not any(isinstance(answer, Impossible) for _, answer in _answers(family, X)):
                best = X
                break
        else:
            break
    return ShatterSearch(family, best)


def _answers(family: Family, X: Array) -> Iterator[tuple[Labelling, Any]]:
    """Yield each labelling with its checked model, or with its reason."""
    known: dict[tuple[int, ...], dict[Labelling, Impossible]] = {}  # by culprits, then their labels
    for y in product((-1, 1), repeat=len(X)):
        matches = (seen.get(tuple(y[i] for i in culprits)) for culprits, seen in known.items())
        answer: Any = next((match for match in matches if match is not None), None)
        if answer is None:
            answer = family.separate(X.copy(), np.array(y))
            if not isinstance(answer, Impossible):
                _require_realised(family, answer, X, y)
            elif culprits := tuple(answer.culprits):
                known.setdefault(culprits, {})[tuple(y[i] for i in culprits)] = answer
        yield y, answer


def _require_realised(family: Family, model: Any, X: Array, y: Labelling) -> None:
    f = getattr(model, "decision_function", model)
    values = np.asarray(f(X.copy())) if callable(f) else np.empty(0)
    if values.shape != (len(y),) or not np.all(values * y > 0):
        raise ValueError(
            f"{family!r} did not separate the labels {y}. Its method separate must return a "
            "function f for which f(points) has exactly those signs, or kq.Impossible(reason)."
        )


def _require_few(n: int) -> None:
    if n > _MAX_POINTS:
        raise ValueError(
            f"Shattering is limited to {_MAX_POINTS} points, and {n:,} were asked for: each point "
            "doubles the work. Use fewer, or decide one labelling with family.separate(points, y)."
        )
