"""Kernels: functions k(x, z) that equal a dot product φ(x)·φ(z) in some feature space.

A kernel is called on tables of points. With X of shape (n, d) and Y of shape (m, d),
`kernel(X, Y)` is the (n, m) matrix of k(X[i], Y[j]), and `kernel(X)` is `kernel(X, X)`.
Any function of that form serves wherever kqlib asks for a kernel.

The private methods serve the measures and their error bounds. They take checked arrays, or stacks
of them. `_gradients` and `_hessians` differentiate Σⱼ Wᵢⱼ k(xᵢ, yⱼ) by each xᵢ, given the matrix K.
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
        """φ(x) = x"""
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
        return self._values(X, Y)

    def _values(self, X: Array, Y: Array) -> Array:
        return (X @ Y.mT + self.offset) ** self.degree

    def _slopes(self, X: Array, Y: Array) -> Array:
        """With p the degree, ∇ₓk = p (x·z + offset)^(p−1) z. These are the factors before z."""
        return self.degree * (X @ Y.mT + self.offset) ** (self.degree - 1)

    def _gradients(self, X: Array, Y: Array, W: Array, K: Array) -> Array:
        return (W * self._slopes(X, Y)) @ Y

    def _hessians(self, X: Array, Y: Array, W: Array, K: Array) -> Array:
        """∇ₓ²k = p (p − 1) (x·z + offset)^(p−2) zzᵀ."""
        p = self.degree
        return _sum_of_squares(W * p * (p - 1) * (X @ Y.mT + self.offset) ** max(p - 2, 0), Y)

    def _values_from(self, m: Array, X: Array, Y: Array) -> Array:
        """(φ(x) − φ(m))·(φ(z) − φ(m)), for m of shape (1, d), without subtracting huge numbers.

        x·z + offset = s + a + b + c, where s depends on neither point, a on x, b on z and c on
        both. Its power is built one factor at a time, and kept in four such parts.
        """
        s, a, b = m @ m.mT + self.offset, (X - m) @ m.mT, m @ (Y - m).mT
        c = (X - m) @ (Y - m).mT
        S, A, B, C = s, a, b, c
        for _ in range(self.degree - 1):
            C = C * (s + a + b + c) + A * (b + c) + B * (a + c) + S * c
            S, A, B = S * s, A * (s + a) + S * a, B * (s + b) + S * b
        return C

    def n_features(self, d: int) -> int:
        """The length of φ(x) for x of length d: C(d + degree, degree), or fewer with no offset.

        >>> Polynomial(2).n_features(2), Polynomial(2, offset=0).n_features(2)
        (6, 3)
        """
        require_count("d", d, at_least=1)
        return math.comb(int(d) + self.degree - (self.offset == 0), self.degree)

    def features(self, X: ArrayLike) -> Array:
        """φ(x) for each row of X, so that features(X) @ features(Y).T equals kernel(X, Y).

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

    def _gradients(self, X: Array, Y: Array, W: Array, K: Array) -> Array:
        """∇ₓk = k·(z − x) / σ²"""
        A = W * K
        return (A @ Y - A.sum(axis=-1, keepdims=True) * X) / self.sigma**2

    def _hessians(self, X: Array, Y: Array, W: Array, K: Array) -> Array:
        """∇ₓ²k = k·((z − x)(z − x)ᵀ / σ² − I) / σ², multiplied out."""
        A, X, Y = W * K, X / self.sigma, Y / self.sigma
        cross, total = _outer(A @ Y, X), A.sum(axis=-1)[..., None, None]
        own = total * (_outer(X, X) - np.eye(X.shape[-1]))
        return (_sum_of_squares(A, Y) - cross - cross.mT + own) / self.sigma**2


def _outer(X: Array, Y: Array) -> Array:
    """xᵢyᵢᵀ for each i."""
    return X[..., :, None] * Y[..., None, :]


def _sum_of_squares(A: Array, Y: Array) -> Array:
    """Σⱼ Aᵢⱼ yⱼyⱼᵀ for each i."""
    d = Y.shape[-1]
    return (A @ _outer(Y, Y).reshape(*Y.shape[:-1], d * d)).reshape(*A.shape[:-1], d, d)


def _pair(X: ArrayLike, Y: ArrayLike | None) -> tuple[Array, Array]:
    X = as_points(X)
    Y = X if Y is None else as_points(Y, "Y")
    if X.shape[1] != Y.shape[1]:
        raise ValueError(f"X has {X.shape[1]} features but Y has {Y.shape[1]}. They must agree.")
    return X, Y


def _orderings(term: tuple[int, ...]) -> int:
    """The multinomial coefficient: x₁x₁x₂ can be written in 3 orders."""
    return math.factorial(len(term)) // math.prod(map(math.factorial, Counter(term).values()))
