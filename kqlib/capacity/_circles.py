"""Circles round the origin. They see only each point's distance, so sorting decides."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_points, require_count
from kqlib._numerics import TRUSTED_SHARE
from kqlib.capacity._family import Family, Impossible, Model, as_points_like, as_signs, cover_count


@dataclass(frozen=True)
class Circles(Family):
    """sign(x·x − α), with VC dimension 1, or if `signed`, sign(β x·x − α), with VC dimension 2.

    The centre is always the origin. Only a signed circle can have its positive side inside.

    >>> Circles().separate([[1, 0], [0, 3]], [1, -1])
    Impossible: Positive point 0 is nearer the origin than negative point 1.
    >>> Circles(signed=True).separate([[1, 0], [0, 3]], [1, -1])
    A circle of radius 2, positive inside
    """

    signed: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.signed, bool | np.bool):
            raise ValueError(f"signed must be True or False, not {self.signed!r}.")

    def vc_dimension(self, d: int) -> int:
        """1, or 2 if signed, in every dimension."""
        require_count("d", d, at_least=1)
        return 2 if self.signed else 1

    def growth(self, n: int, d: int) -> int:
        """n + 1 places to cut the sorted distances, which give 2n labellings if signed."""
        require_count("n", n, at_least=1)
        h = self.vc_dimension(d)
        return cover_count(n, h) if self.signed else int(n) + 1

    def separate(self, points: ArrayLike, labels: ArrayLike) -> Model | Impossible:
        """Put the circle halfway between the classes, if one lies wholly beyond the other."""
        X = as_points(points, "points")
        y = as_signs(labels, len(X))
        r, d = _distances(X), X.shape[1]
        order = np.argsort(r, kind="stable").tolist()
        changes = [(i, j) for i, j in pairwise(order) if y[i] != y[j]]  # going outwards
        if np.all(y > 0):  # α < 0 makes the whole space positive
            return Circle(radius=None, outside=1, d=d)
        if np.all(y < 0):  # a circle round all the points
            return Circle(radius=1.5 * float(r.max()) or 1.0, outside=1, d=d)
        for i, j in changes:
            if r[j] - r[i] <= 2 * TRUSTED_SHARE * r[j]:
                i, j = sorted((i, j))
                reason = "are equally far from the origin but have opposite labels"
                return Impossible(f"Points {i} and {j} {reason}.", (i, j))
            if y[i] > y[j] and not self.signed:
                reason = f"Positive point {i} is nearer the origin than negative point {j}."
                return Impossible(reason, (min(i, j), max(i, j)))
        i, j = changes[0]
        if len(changes) > 1:
            k = changes[1][1]
            reason = f"Going out from the origin, points {i}, {j} and {k} change label twice."
            return Impossible(reason, tuple(sorted((i, j, k))))
        return Circle(radius=float(r[i] / 2 + r[j] / 2), outside=int(y[j]), d=d)


@dataclass(frozen=True, repr=False)
class Circle(Model):
    """f(x) = outside · (x·x / radius² − 1). With no radius, f(x) = 1."""

    radius: float | None
    outside: int
    d: int

    def decision_function(self, X: ArrayLike) -> Array:
        r = _distances(as_points_like(X, self.d))
        if self.radius is None:
            return np.ones(len(r))
        with np.errstate(over="ignore"):
            return self.outside * np.nan_to_num((r / self.radius) ** 2 - 1)

    def __repr__(self) -> str:
        if self.radius is None:
            return "Positive everywhere"
        side = "outside" if self.outside > 0 else "inside"
        return f"A circle of radius {self.radius:.3g}, positive {side}"


def _distances(X: Array) -> Array:
    return np.hypot.reduce(X, axis=1, initial=0)  # squares could overflow or vanish
