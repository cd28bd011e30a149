"""The feature space of each form of kernel, written so that rounding does the least harm.

As Σβ = 0, moving the origin of the feature space changes only the bias. So we are free to centre
the points of a linear SVM, and to leave the constant g(0) out of the other kernels. Beside that
constant, the small differences that tell the points apart would lose their digits.

A pickled SVM stores its space, so the attributes must stay readable.
"""

import math
from abc import ABC, abstractmethod
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from kqlib._inputs import Array
from kqlib._numerics.forms import PowerForm, RadialForm, power_form, radial_form
from kqlib._numerics.kernel_matrix import LARGEST_VALUE, MAX_POINTS, evaluate, is_precomputed
from kqlib._numerics.solver.matrix import COST_OF_STORING, Budget, Factored, Matrix, OnDemand
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision, digits_spanned
from kqlib._numerics.solver.rows import Rows

_MAX_POINTS_BY_ROWS = 50_000
_MAX_POINTS_WITH_FEATURES = 1_000_000
_MAX_FEATURE_VALUES = 50_000_000
_MAX_DEGREE = 100  # of a polynomial that is multiplied out


def space_of(kernel: object, X: Array, needs_whole_K: bool = False) -> "Space":
    """Choose the space for these training points, or refuse if they are too many."""
    n, feature_values = len(X), math.inf
    space = Space(kernel)
    if radial := radial_form(kernel):
        space = RadialSpace(radial, X)
    elif (power := power_form(kernel)) and power.degree <= _MAX_DEGREE:
        space = PowerSpace(power, X)
        feature_values = n * space.width
    fits_as_features = n <= _MAX_POINTS_WITH_FEATURES and feature_values <= _MAX_FEATURE_VALUES
    by_rows = isinstance(space, FormSpace) and not needs_whole_K
    if n > (_MAX_POINTS_BY_ROWS if by_rows else MAX_POINTS) and not fits_as_features:
        raise ValueError(
            f"kq.SVM is limited to {_MAX_POINTS_BY_ROWS:,} points, or to {MAX_POINTS:,} with "
            f"solver='qp' or a kernel of your own, and X has {n:,}. With kq.Linear or "
            f"kq.Polynomial it takes up to {_MAX_POINTS_WITH_FEATURES:,}, while points × features "
            f"(after the polynomial's expansion) is at most {_MAX_FEATURE_VALUES:,}. Use a random "
            "sample of the points, or scikit-learn's SVC or LinearSVC."
        )
    return space


class Space:
    """Any kernel. Of a user's function or matrix, its floats are all that we can know."""

    explicit = False  # whether the features are few enough to write w down

    def __init__(self, kernel: object) -> None:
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


class FormSpace(Space, ABC):
    """A kernel of known form, which can be computed to any number of digits."""

    def __init__(self, kernel: object, X: Array) -> None:
        super().__init__(kernel)
        # Each column's median: a value from the data, which outliers do not move.
        self.center = np.partition(X, len(X) // 2, axis=0)[len(X) // 2].copy()

    @abstractmethod
    def matrix(self, X: Array, budget: Budget) -> Rows | Factored:
        """The Gram matrix of the training points, about any origin."""

    @abstractmethod
    def precisions(self, X: Array, C: float) -> list[Precision]:
        """The decimals to try if floats are too short."""

    def decimal_matrix(self, X: Array, precision: Precision, budget: Budget) -> Matrix:
        """`matrix`, in decimals."""
        budget.spend(X.size * COST_OF_STORING * precision.cost)
        return OnDemand(partial(self.values, precision=precision), precision(X), precision, budget)


class PowerSpace(FormSpace):
    """g(x·z) − g(0). At degree 1, the points are centred first."""

    kernel: PowerForm

    def __init__(self, kernel: PowerForm, X: Array) -> None:
        super().__init__(kernel, X)
        constant_features = 1 if kernel.offset > 0 else 0
        self.width = kernel.n_features(X.shape[1]) - constant_features
        self.explicit = kernel.degree == 1 or self.width <= len(X) / 2

    def values(self, X: Numbers, Y: Numbers, precision: Precision) -> Numbers:
        if self.kernel.degree == 1:
            return self.features(X, precision) @ self.features(Y, precision).T
        return self._profile_less_constant(X @ Y.T, precision)

    def magnitudes(self, X: Array, Y: Array) -> Array:
        return self.values(np.abs(X), np.abs(Y), FLOAT)

    def features(self, X: Numbers, precision: Precision) -> Numbers:
        if self.kernel.degree == 1:
            return X - precision(self.center)
        if self.kernel.offset > 0:
            X = np.insert(X, 0, np.sqrt(precision(float(self.kernel.offset))), axis=1)
        terms = list(self.kernel.terms(X.shape[1]))[-self.width :]  # a constant would come first
        columns = [np.sqrt(precision(count)) * X[:, term].prod(axis=1) for term, count in terms]
        return np.array(columns).T

    def matrix(self, X: Array, budget: Budget) -> Rows | Factored:
        points = self.features(X, FLOAT) if self.kernel.degree == 1 else X
        squares = (points * points).sum(axis=1)
        longest = squares.argmax()
        if not self.kernel.profile(squares[longest]) < LARGEST_VALUE:
            raise ValueError(
                f"The kernel value for point {longest} (counting from 0) with itself is too large. "
                "Standardise the features, or use a lower degree."
            )
        if self._has_few_features(X):
            return Factored(self.features(X, FLOAT), FLOAT, budget)

        def rows_of(chosen: Numbers) -> Array:
            return self._profile_less_constant(points[chosen] @ points.T, FLOAT)

        return Rows(
            rows_of,
            self._profile_less_constant(squares, FLOAT),
            X.size / 10 + self.kernel.degree * len(X),
            budget,
        )

    def precisions(self, X: Array, C: float) -> list[Precision]:
        # A gap of 10⁻ᵍ between the classes takes about 3g digits to resolve.
        degree = self.kernel.degree
        gap_digits = degree * max(digits_spanned(X, math.sqrt(self.kernel.offset)), 16)
        digits = 30 + 3 * gap_digits
        if math.isinf(C):  # with that many, a failure means that there is no gap
            return [Precision.of(digits)]
        digits_of_CK = math.log10(C) + 2 * degree * math.log10(np.abs(X).max() + 1)
        digits += 2 * max(digits_of_CK, 0)
        return [Precision.of(digits / 4), Precision.of(digits / 2), Precision.of(2 * digits)]

    def decimal_matrix(self, X: Array, precision: Precision, budget: Budget) -> Matrix:
        if not self._has_few_features(X):
            return super().decimal_matrix(X, precision, budget)
        budget.spend(len(X) * self.width * COST_OF_STORING * precision.cost)
        return Factored(self.features(precision(X), precision), precision, budget)

    def _has_few_features(self, X: Array) -> bool:
        return self.width <= len(X) / 2

    def _profile_less_constant(self, s: Numbers, precision: Precision) -> Numbers:
        """g(s) − g(0), by Horner's rule. The highest coefficient is 1."""
        K = s.copy()
        for coefficient in reversed(self.kernel.coefficients()[1:-1]):
            K += precision.fraction(coefficient)
            K *= s
        return K


class RadialSpace(FormSpace):
    """g(−‖x − z‖² / 2σ²) − 1"""

    kernel: RadialForm

    def values(self, X: Numbers, Y: Numbers, precision: Precision) -> Numbers:
        sigma = float(self.kernel.sigma)
        if precision != FLOAT:  # decimals have digits to spare, so they keep the constant
            squared = np.column_stack([((X - z) ** 2).sum(axis=1) for z in Y])
            return self.kernel.profile(squared / (-2 * precision(sigma) ** 2))
        return self.kernel.profile_minus_one(self._argument(X, Y))

    def matrix(self, X: Array, budget: Budget) -> Rows:
        sigma, n = float(self.kernel.sigma), len(X)
        if not np.abs(X).max() / sigma < 1e300:
            raise ValueError("X is too large for this sigma. Standardise the features.")
        Z = (X - self.center) / sigma
        half_squares = (Z * Z).sum(axis=1) / 2
        # Near the centre, s = x·z − ½x² − ½z² loses few digits, and is one quick product.
        by_product = X.shape[1] > 4 and half_squares.max() < 30
        left = np.column_stack([Z, half_squares, np.ones(n)])
        right = np.vstack([Z.T, -np.ones(n), -half_squares])
        # A wide kernel is near 1 everywhere. It keeps its digits only with φ(center) as the origin.
        is_wide = half_squares.max() < 0.1
        to_center = self.kernel.profile_minus_one(-half_squares)

        def rows_of(chosen: Numbers) -> Array:
            s = left[chosen] @ right if by_product else self._argument(X[chosen], X)
            if is_wide:
                return self.kernel.profile_minus_one(s) - to_center - to_center[chosen, None]
            return self.kernel.profile(s)

        matrix = Rows(
            rows_of, -2 * to_center if is_wide else np.ones(n), X.size / 10 + 20 * n, budget
        )
        matrix.size[:] = matrix.size.max()  # a difference has the error of its largest term
        return matrix

    def precisions(self, X: Array, C: float) -> list[Precision]:
        return [Precision(digits) for digits in (38, 76, 152, 304, 608)]

    def _argument(self, X: Array, Y: Array) -> Array:
        """s = −‖x − z‖² / 2σ² for all pairs."""
        sigma = float(self.kernel.sigma)
        unit = 2.0 ** (math.frexp(sigma)[1] - 1)  # a power of 2, so dividing by it rounds nothing
        s = cdist(X / unit, Y / unit, "sqeuclidean")
        s *= -0.5 * (unit / sigma) ** 2
        return s
