"""Kernels: functions k(x, z) that equal a dot product Φ(x)·Φ(z) in some feature space.

A kernel is called on tables of points. With X of shape (n, d) and Y of shape (m, d),
`kernel(X, Y)` is the (n, m) matrix of k(X[i], Y[j]), and `kernel(X)` is `kernel(X, X)`.
Any function of that form serves wherever kqlib asks for a kernel.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from kqlib._inputs import Array, as_points, require_count, require_positive

Kernel = Callable[[Array, Array], ArrayLike]

_MAX_FEATURES = 1_000_000
_MAX_FEATURE_VALUES = 100_000_000


@dataclass(frozen=True)
class Linear:
    """k(x, z) = x·z

    >>> Linear()([[1, 2]], [[3, 4]])
    array([[11.]])
    """

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        X, Y = _pair(X, Y)
        return X @ Y.T

    def features(self, X: ArrayLike) -> Array:
        """Φ(x) = x"""
        return as_points(X).copy()


@dataclass(frozen=True)
class Polynomial:
    """k(x, z) = (x·z + offset)^degree

    A negative offset is accepted for experiments, but in general gives no valid kernel.

    >>> Polynomial(2, offset=0)([[1, 2]], [[3, 4]])
    array([[121.]])
    """

    degree: int
    offset: float = 1.0

    def __post_init__(self) -> None:
        require_count("degree", self.degree, at_least=1)
        if not (isinstance(self.offset, Real) and math.isfinite(self.offset)):
            raise ValueError(f"offset must be a finite number, not {self.offset!r}.")
        object.__setattr__(self, "degree", int(self.degree))

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        X, Y = _pair(X, Y)
        return (X @ Y.T + self.offset) ** self.degree

    def n_features(self, d: int) -> int:
        """The length of Φ(x) for x of length d: C(d + degree, degree), or fewer with no offset.

        >>> Polynomial(2).n_features(2), Polynomial(2, offset=0).n_features(2)
        (6, 3)
        """
        require_count("d", d, at_least=1)
        return math.comb(int(d) + self.degree - (self.offset == 0), self.degree)

    def features(self, X: ArrayLike) -> Array:
        """Φ(x) for each row of X, so that features(X) @ features(Y).T equals kernel(X, Y).

        With √offset as an extra first coordinate, the kernel is a plain power of a dot product.
        Multiplied out, that has a term for each choice of `degree` coordinates. The term's
        feature is their product, times the square root of how often the term occurs.

        >>> Polynomial(2, offset=0).features([[1, 2]]).round(3)  # x₁², √2·x₁x₂, x₂²
        array([[1.   , 2.828, 4.   ]])
        """
        X = as_points(X)
        self._require_feature_map(*X.shape)
        if self.offset > 0:
            X = np.column_stack([np.full(len(X), math.sqrt(self.offset)), X])
        terms = combinations_with_replacement(range(X.shape[1]), self.degree)
        return np.column_stack([math.sqrt(_orderings(t)) * X[:, t].prod(axis=1) for t in terms])

    def _require_feature_map(self, n: int, d: int) -> None:
        if self.offset < 0:
            raise ValueError(f"{self} has no feature map: the offset must be 0 or more.")
        width = self.n_features(d)
        if width > _MAX_FEATURES or n * width > _MAX_FEATURE_VALUES:
            raise ValueError(
                f"{self} would make {width:,} features for each of {n:,} points. The limit is "
                f"{_MAX_FEATURES:,} features and {_MAX_FEATURE_VALUES:,} values in all. "
                "Call the kernel itself, which needs no features."
            )


@dataclass(frozen=True)
class Gaussian:
    """k(x, z) = exp(−‖x − z‖² / 2σ²)

    scikit-learn calls this kernel "rbf", with gamma = 1 / 2σ².

    >>> Gaussian(sigma=5)([[0, 0]], [[3, 4]]).round(4)
    array([[0.6065]])
    """

    sigma: float

    def __post_init__(self) -> None:
        require_positive("sigma", self.sigma)

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        X, Y = _pair(X, Y)
        return np.exp(-0.5 * (cdist(X, Y) / self.sigma) ** 2)


def _pair(X: ArrayLike, Y: ArrayLike | None) -> tuple[Array, Array]:
    X = as_points(X)
    Y = X if Y is None else as_points(Y, "Y")
    if X.shape[1] != Y.shape[1]:
        raise ValueError(f"X has {X.shape[1]} features but Y has {Y.shape[1]}. They must agree.")
    return X, Y


def _orderings(term: tuple[int, ...]) -> int:
    """The multinomial coefficient: x₁x₁x₂ can be written in 3 orders."""
    return math.factorial(len(term)) // math.prod(map(math.factorial, Counter(term).values()))
