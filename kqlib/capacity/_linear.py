"""Families that are linear in their weights: f(x) = w·φ(x)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import nnls

from kqlib._inputs import Array, as_points, require_count
from kqlib._words import plural
from kqlib.capacity._family import ROUNDING, Family, Impossible, Model, as_signs, cover_count
from kqlib.capacity._monomials import Monomials, PolynomialModel
from kqlib.capacity._nearest import Exact, approach_origin, as_typed, exact

_MAX_WEIGHTS, _MAX_DEGREE, _MAX_EXACT_VALUES = 2_000, 12, 200_000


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
        mantissa, exponent = np.frexp(np.abs(X).max(axis=1, keepdims=True))
        nudge = np.ldexp(ROUNDING * np.ceil(mantissa), exponent)  # powers of 2 keep fractions short

        # Floating point finds most models, with room to spare. Exact arithmetic does the rest.
        A = y[:, None] * phi(X)
        guess = _guess_weights(A)
        w = guess @ A
        with np.errstate(all="ignore"):
            clear = np.all(A @ w > phi.error(X, nudge) @ np.abs(w) + 1e-300)
        if not clear:
            weights, w = approach_origin(y[:, None] * phi.exactly(as_typed(X)), guess)
            if not w.any():
                return self._explain(X, y, weights, "")
            weights, w = _approach_when_nudged(phi, X, y, nudge, weights.astype(float))
            if not w.any():
                return self._explain(X, y, weights, " (to within rounding)")
            w = exact(w)
        return PolynomialModel(w / np.abs(w).max(), phi, self._lift, points.shape[1])

    def _count_weights(self, d: int) -> int:
        return math.comb(d + self.degree, d) - (not self.bias)

    def _lift(self, X: Array) -> Array:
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

    def _explain(self, X: Array, y: NDArray[Any], weights: Exact, note: str) -> Impossible:
        """Put Σ λᵢ yᵢ φ(xᵢ) = 0 into words."""
        culprits = np.flatnonzero(weights)
        sides = [weights * (y == sign) for sign in (1, -1)]
        few, many = sorted((np.flatnonzero(side) for side in sides), key=len)
        common = (sides[0] @ as_typed(X) / max(side.sum() for side in sides)).astype(float)
        drawable = self.features is None and (self.degree == 1 or len(culprits) <= 2)

        if len(culprits) == 1 and not self.bias:
            reason = f"{_named(many)} is at the origin, which is on every boundary"
        elif len(few) == 0:
            reason = f"the origin lies in the convex hull of {_named(many)}, which share a label"
        elif not self.bias:
            a, b = ("the hull of " * (len(side) > 1) + _named(side) for side in (few, many))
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
        return Impossible(
            f"{reason.capitalize()}{note}.",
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
        name = getattr(self.features, "__name__", "...")
        return f"Hyperplanes(bias={self.bias}{f', features={name}' if self.features else ''})"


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


def _named(indices: NDArray[np.intp]) -> str:
    return plural("point", indices.tolist(), at_most=None)


def _guess_weights(A: Array) -> Array:
    """The λ ≥ 0 that minimises ‖Σ λᵢ aᵢ‖² + (Σ λᵢ − 1)² is a multiple of the nearest point's."""
    try:
        return nnls(np.vstack([A.T, np.ones(len(A))]), np.append(np.zeros(A.shape[1]), 1))[0]
    except (RuntimeError, np.linalg.LinAlgError):  # any guess will do
        return np.eye(1, len(A))[0]


def _approach_when_nudged(
    phi: Monomials, X: Array, y: NDArray[Any], nudge: Array, guess: Array
) -> tuple[Exact, Exact]:
    """Ask again, with each point joined by copies that are nudged both ways along each axis."""
    n, d = X.shape
    if n * (2 * d + 1) * phi(X).shape[1] > _MAX_EXACT_VALUES:
        raise ValueError(
            "The classes come within rounding of touching, and there are too many features to "
            "settle that exactly. Use fewer features, or spread the points more evenly."
        )
    moves = exact(np.vstack([np.zeros(d), np.eye(d), -np.eye(d)]))
    points, steps = exact(X), exact(nudge)
    rows = np.vstack([y[:, None] * phi.exactly(points + steps * move) for move in moves])
    weights, w = approach_origin(rows, np.append(guess, np.zeros(2 * d * n)))
    return weights.reshape(-1, n).sum(axis=0), w
