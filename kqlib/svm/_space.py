"""Each kernel's feature space, written so that rounding does the least harm.

As Σβ = 0, moving the origin of the feature space changes only the bias. So we are free to centre
the points of a linear SVM, and to leave a constant out of a polynomial or Gaussian kernel. That
constant would otherwise swamp the small differences that tell the points apart.
"""

import math
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.spatial.distance import cdist

from kqlib._gram import LARGEST_VALUE, MAX_POINTS, evaluate, gram_matrix, is_precomputed
from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Kernel, Linear, Polynomial, _orderings
from kqlib.mercer import _valid_gram_matrix
from kqlib.svm._budget import Budget
from kqlib.svm._matrix import STORING, Dense, Factored, Matrix, OnDemand
from kqlib.svm._numbers import FLOAT, Numbers, Precision, digits_spanned

_MAX_POINTS_WITH_FEATURES, _MAX_FEATURE_VALUES = 1_000_000, 50_000_000
_MAX_DEGREE = 100  # of a polynomial that is multiplied out


def space_of(kernel: Kernel | str, X: Array) -> "Space":
    """Choose the space for these training points, or refuse if they are too many."""
    n, values = len(X), math.inf
    space, power = Space(kernel), Polynomial(1, 0) if type(kernel) is Linear else kernel
    if type(kernel) is Gaussian:
        space = GaussianSpace(kernel, X)
    elif type(power) is Polynomial and power.offset >= 0 and power.degree <= _MAX_DEGREE:
        space = PolynomialSpace(power, X)
        values = n * space.width
    if n > MAX_POINTS and (n > _MAX_POINTS_WITH_FEATURES or values > _MAX_FEATURE_VALUES):
        raise ValueError(
            f"kq.SVM is limited to {MAX_POINTS:,} points, and X has {n:,}. With kq.Linear or "
            f"kq.Polynomial it takes up to {_MAX_POINTS_WITH_FEATURES:,}, while points × features "
            f"(after the polynomial's expansion) is at most {_MAX_FEATURE_VALUES:,}. Use a random "
            "sample of the points, or scikit-learn's SVC or LinearSVC."
        )
    return space


class Space:
    """Any kernel. Of a user's function or matrix, its floats are all that we can know."""

    explicit = False  # are the features few enough to write w down?

    def __init__(self, kernel: Kernel | str) -> None:
        self.kernel, self.precomputed = kernel, is_precomputed(kernel)

    def values(self, X: Numbers, Y: Numbers, precision: Precision) -> Numbers:
        """k(X, Y), less a constant."""
        return evaluate(self.kernel, X, Y)

    def magnitudes(self, X: Array, Y: Array) -> Array:
        """What the rounding errors in `values` are proportional to."""
        return np.abs(self.values(X, Y, FLOAT))

    def features(self, X: Numbers, precision: Precision) -> Numbers:
        """φ(X), less a constant. Only for an explicit space."""
        raise NotImplementedError

    def matrix(self, X: Array, budget: Budget) -> Dense | Factored:
        """The Gram matrix of the training points, about any origin."""
        K, rounding = gram_matrix(X, self.kernel)
        shifted = K.copy()
        shifted.flat[:: len(K) + 1] += rounding
        # Cholesky is far quicker than Mercer's test, which is left to explain a failure.
        failed_at = lapack.dpotrf(shifted.T, overwrite_a=True)[1]
        del shifted
        if failed_at or np.abs(K - K.T).max() > rounding:
            if failed_at > 1 and len(K) > 2000:
                _valid_gram_matrix(K[:failed_at, :failed_at], "precomputed")
            _valid_gram_matrix(X, self.kernel)
        return Dense((K + K.T) / 2, budget)

    def precisions(self, X: Array, C: float) -> list[Precision]:
        """The decimals to try if floats are too short."""
        return []

    def decimal_matrix(self, X: Array, precision: Precision, budget: Budget) -> Matrix:
        """`matrix`, in decimals."""
        budget.spend(X.size * STORING * precision.cost)
        return OnDemand(partial(self.values, precision=precision), precision(X), precision, budget)


class PolynomialSpace(Space):
    """(x·z + offset)^degree − offset^degree. At degree 1, the points are centred first."""

    def __init__(self, kernel: Polynomial, X: Array) -> None:
        super().__init__(kernel)
        self.degree, self.offset = kernel.degree, float(kernel.offset)
        self.center = _middle(X)
        self.width = kernel.n_features(X.shape[1]) - (self.offset > 0)
        self.explicit = self.degree == 1 or self.width <= len(X) / 2

    def values(self, X: Numbers, Y: Numbers, precision: Precision) -> Numbers:
        if self.degree == 1:
            return self.features(X, precision) @ self.features(Y, precision).T
        dot = X @ Y.T
        K = dot.copy()
        for power in range(self.degree - 1, 0, -1):  # Horner's rule
            K += self._coefficient(power, precision)
            K *= dot
        return K

    def magnitudes(self, X: Array, Y: Array) -> Array:
        return self.values(np.abs(X), np.abs(Y), FLOAT)

    def features(self, X: Numbers, precision: Precision) -> Numbers:
        if self.degree == 1:
            return X - precision(self.center)
        columns = []
        for power in range(1 if self.offset else self.degree, self.degree + 1):
            coefficient = self._coefficient(power, precision)
            for term in combinations_with_replacement(range(X.shape[1]), power):
                columns.append(np.sqrt(coefficient * _orderings(term)) * X[:, term].prod(axis=1))
        return np.array(columns).T

    def matrix(self, X: Array, budget: Budget) -> Dense | Factored:
        points = self.features(X, FLOAT) if self.degree == 1 else X
        longest = np.linalg.norm(points, axis=1).argmax()
        if not (points[longest] @ points[longest] + self.offset) ** self.degree < LARGEST_VALUE:
            raise ValueError(
                f"The kernel value for point {longest} (counting from 0) with itself is too large. "
                "Standardise the features, or use a lower degree."
            )
        if self.width <= len(X) / 2:
            return Factored(self.features(X, FLOAT), FLOAT, budget)
        return Dense(self.values(X, X, FLOAT), budget)

    def precisions(self, X: Array, C: float) -> list[Precision]:
        # A gap of 10⁻ᵍ between the classes takes about 3g digits to resolve.
        digits = 30 + 3 * self.degree * max(digits_spanned(X, math.sqrt(self.offset)), 16)
        if math.isinf(C):  # with that many, a failure means that there is no gap
            return [Precision.of(digits)]
        digits += 2 * max(math.log10(C) + 2 * self.degree * math.log10(np.abs(X).max() + 1), 0)
        return [Precision.of(digits / 4), Precision.of(digits / 2), Precision.of(2 * digits)]

    def decimal_matrix(self, X: Array, precision: Precision, budget: Budget) -> Matrix:
        if self.width > len(X) / 2:
            return super().decimal_matrix(X, precision, budget)
        budget.spend(len(X) * self.width * STORING * precision.cost)
        return Factored(self.features(precision(X), precision), precision, budget)

    def _coefficient(self, power: int, precision: Precision) -> Any:
        """Of (x·z)^power, by the binomial theorem."""
        rest = self.degree - power
        return math.comb(self.degree, power) * precision(self.offset if rest else 1.0) ** rest


class GaussianSpace(Space):
    """exp(−‖x − z‖² / 2σ²) − 1"""

    def __init__(self, kernel: Gaussian, X: Array) -> None:
        super().__init__(kernel)
        self.sigma, self.center = float(kernel.sigma), _middle(X)

    def values(self, X: Numbers, Y: Numbers, precision: Precision) -> Numbers:
        if precision != FLOAT:  # decimals have digits to spare, so they keep the constant
            squared = np.column_stack([((X - z) ** 2).sum(axis=1) for z in Y])
            return np.exp(squared / (-2 * precision(self.sigma) ** 2))
        unit = 2.0 ** (math.frexp(self.sigma)[1] - 1)  # dividing by it rounds nothing
        K = cdist(X / unit, Y / unit, "sqeuclidean")
        K *= -0.5 * (unit / self.sigma) ** 2
        return np.expm1(K, out=K)

    def matrix(self, X: Array, budget: Budget) -> Dense:
        if not np.abs(X).max() / self.sigma < 1e300:
            raise ValueError("X is too large for this sigma. Standardise the features.")
        A = (X - self.center) / self.sigma
        half, ones = (A * A).sum(axis=1) / 2, np.ones(len(X))
        if X.shape[1] > 4 and half.max() < 30:  # so near the centre, x·z − ½x² − ½z² loses little
            K = np.column_stack([A, half, ones]) @ np.vstack([A.T, -ones, -half])
            np.expm1(K, out=K)
        else:
            K = self.values(X, X, FLOAT)
        to_center = np.expm1(-half)
        K -= to_center  # with φ(center) as the origin, K is positive semidefinite again
        K -= to_center[:, None]
        matrix = Dense(K, budget)
        matrix.size[:] = matrix.size.max()  # those differences are as noisy as their largest term
        return matrix

    def precisions(self, X: Array, C: float) -> list[Precision]:
        return [Precision(digits) for digits in (38, 76, 152, 304, 608)]


def _middle(X: Array) -> Array:
    """Each column's median: a value from the data, which outliers do not move."""
    return np.partition(X, len(X) // 2, axis=0)[len(X) // 2].copy()
