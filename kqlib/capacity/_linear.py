"""Families that are linear in their weights: f(x) = w·φ(x)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kqlib._inputs import Array, as_points, require_count
from kqlib._numerics import HullsMeet, Monomials, as_typed, separating_weights
from kqlib._words import plural
from kqlib.capacity._family import Family, Impossible, Model, as_points_like, as_signs, cover_count

_MAX_WEIGHTS = 2_000
_MAX_DEGREE = 12


class LinearFamily(Family):
    """The polynomials of some degree, with or without a bias, in some features of the points."""

    degree: int
    bias: bool
    features: Callable[[Array], ArrayLike] | None

    def vc_dimension(self, d: int) -> int:
        """The number of weights: C(d + degree, degree), which for hyperplanes is d + 1.

        It is one less with no bias. With `features` of your own, d is their number, and this
        and `growth` are upper bounds: a feature that repeats others adds no capacity.
        """
        require_count("d", d, at_least=1)
        return self._count_weights(self._lift(np.ones((1, int(d)))).shape[1])

    def growth(self, n: int, d: int) -> int:
        """Cover's count, 2 Σ_{k<h} C(n − 1, k), where h is the VC dimension.

        >>> [Hyperplanes().growth(n, d=2) for n in (3, 4, 5)]
        [8, 14, 22]
        """
        return cover_count(n, self.vc_dimension(d))

    def separate(self, points: ArrayLike, labels: ArrayLike) -> Model | Impossible:
        """Find w with yᵢ w·φ(xᵢ) > 0 for all i, or else λ ≥ 0 with Σ λᵢ yᵢ φ(xᵢ) = 0.

        >>> Hyperplanes().separate([[0], [1], [2]], [1, -1, 1])
        Impossible: Point 1 lies in the convex hull of points 0 and 2, whose label is the opposite.
        """
        points = as_points(points, "points")
        X, y = self._lift(points), as_signs(labels, len(points))
        if self._count_weights(X.shape[1]) > _MAX_WEIGHTS or self.degree > _MAX_DEGREE:
            raise ValueError(
                f"Separating points is limited to degree {_MAX_DEGREE} and {_MAX_WEIGHTS:,} "
                f"weights. {self!r} passes that here: use a lower degree or fewer features."
            )
        phi = Monomials.around(X, self.degree, self.bias)
        w = separating_weights(phi, X, y)
        if isinstance(w, HullsMeet):
            return self._explain(X, y, w)
        return PolynomialModel(w, phi, self._lift, points.shape[1])

    def _count_weights(self, d: int) -> int:
        monomials = math.comb(d + self.degree, d)
        return monomials if self.bias else monomials - 1

    def _lift(self, X: Array) -> Array:
        """The user's own features of X, if there are any."""
        if self.features is None:
            return X
        with np.errstate(all="ignore"):  # as_points reports what is not finite
            Z = as_points(self.features(X.copy()), "features(X)")
        if len(Z) != len(X):
            raise ValueError(
                f"features(X) has {len(Z)} rows for {len(X)} points. Return one row per point, "
                "for example with np.column_stack."
            )
        return Z

    def _explain(self, X: Array, y: NDArray[Any], proof: HullsMeet) -> Impossible:
        """Put Σ λᵢ yᵢ φ(xᵢ) = 0 into words."""
        weights = proof.weights
        culprits = np.flatnonzero(weights)
        positive, negative = weights * (y > 0), weights * (y < 0)
        few, many = sorted([np.flatnonzero(positive), np.flatnonzero(negative)], key=len)
        common = (positive @ as_typed(X) / max(positive.sum(), negative.sum())).astype(float)
        drawable = self.features is None and (self.degree == 1 or len(culprits) <= 2)

        if len(culprits) == 1 and not self.bias:
            reason = f"{_named(many)} is at the origin, which is on every boundary"
        elif len(few) == 0:
            reason = f"the origin lies in the convex hull of {_named(many)}, which share a label"
        elif not self.bias:
            a, b = _hull_of(few), _hull_of(many)
            reason = f"a ray from the origin meets both {a} and {b}, whose labels differ"
        elif len(many) == 1:
            reason = f"{_named(culprits)} are in the same place but have opposite labels"
        elif len(few) == 1:
            reason = f"{_named(few)} lies in the convex hull of {_named(many)}, "
            reason += "whose label is the opposite"
        else:
            reason = f"the convex hull of {_named(few)} meets that of {_named(many)}"
        if not drawable:
            reason = f"in feature space, {reason}"
        if proof.within_rounding:
            reason += " (to within rounding)"
        return Impossible(
            f"{reason.capitalize()}.",
            tuple(culprits.tolist()),
            weights.astype(float),
            common if drawable else None,
        )


@dataclass(frozen=True)
class Hyperplanes(LinearFamily):
    """sign(w·x + b), with VC dimension d + 1, or sign(w·x), with VC dimension d.

    `features` makes a family of your own. It maps the table X to the table that replaces it,
    row by row: `lambda X: X**2` gives sign(w₁x₁² + w₂x₂² + b).

    >>> Hyperplanes().vc_dimension(2), Hyperplanes(bias=False).vc_dimension(2)
    (3, 2)
    """

    bias: bool = True
    features: Callable[[Array], ArrayLike] | None = None
    degree = 1

    def __post_init__(self) -> None:
        if not isinstance(self.bias, bool | np.bool):
            raise ValueError(
                f"bias must be True or False, not {self.bias!r}. The points set the dimension."
            )
        if not (self.features is None or callable(self.features)):
            raise ValueError(
                f"features must be a function, such as lambda X: X**2, not {self.features!r}."
            )

    def __repr__(self) -> str:
        if self.features is None:
            return f"Hyperplanes(bias={self.bias})"
        name = getattr(self.features, "__name__", "...")
        return f"Hyperplanes(bias={self.bias}, features={name})"


@dataclass(frozen=True)
class Polynomials(LinearFamily):
    """sign(p(x)) for all polynomials p up to a degree, with VC dimension C(d + degree, degree).

    >>> [Polynomials(degree).vc_dimension(2) for degree in (1, 2, 3, 4, 5)]
    [3, 6, 10, 15, 21]
    """

    degree: int
    bias = True
    features = None

    def __post_init__(self) -> None:
        require_count("degree", self.degree, at_least=1)
        object.__setattr__(self, "degree", int(self.degree))


@dataclass(frozen=True, eq=False, repr=False)
class PolynomialModel(Model):
    """f(x) = w·φ(x), where φ lists the monomials of the point, or of the user's features of it."""

    w: NDArray[Any]
    monomials: Monomials
    lift: Callable[[Array], Array]
    d: int

    def decision_function(self, X: ArrayLike) -> Array:
        points = self.lift(as_points_like(X, self.d))
        return self.monomials.combine(points, self.w)

    def __repr__(self) -> str:
        if self.monomials.degree > 1:
            return f"A polynomial of degree at most {self.monomials.degree}"
        return "A hyperplane" if self.monomials.bias else "A hyperplane through the origin"


def _named(indices: NDArray[np.intp]) -> str:
    return plural("point", indices.tolist(), at_most=None)


def _hull_of(indices: NDArray[np.intp]) -> str:
    return f"the hull of {_named(indices)}" if len(indices) > 1 else _named(indices)
