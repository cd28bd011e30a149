"""A quick and accurate Gram matrix for each form of kernel, and the chain rule through it."""

import math
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from kqlib._inputs import Array
from kqlib._numerics.forms import PowerForm, RadialForm, power_form, radial_form, values_from
from kqlib._numerics.gram.stored import StoredGram
from kqlib._numerics.gram.structured import Structured
from kqlib._numerics.gram.tiles import TILE, Gram, PointsGram
from kqlib._numerics.kernel_matrix import evaluate, require_moderate


def gram_of(X: Array, y: Array, kernel: object, up_to_shift: bool) -> PointsGram:
    """The Gram matrix of checked points, under a kernel that is known to be valid.

    Moving the origin of feature space adds terms aᵢ + aⱼ to Kᵢⱼ. A caller that cannot notice such
    terms says `up_to_shift`, and gets the matrix with those that leave the least rounding error.
    """
    if radial := radial_form(kernel):
        return _RadialGram(X, y, radial, up_to_shift)
    if power := power_form(kernel):
        if power.degree == 1 and power.offset == 0:
            return _LinearGram(X, y, up_to_shift)
        return _PowerGram(X, y, power, up_to_shift)
    return StoredGram(evaluate(kernel, X, X).astype(float, copy=False), X, y, kernel)


class _LinearGram(PointsGram):
    """K = XXᵀ needs no tiles: Kv = X(Xᵀv) and ‖K‖ = ‖XᵀX‖."""

    def __init__(self, X: Array, y: Array, up_to_shift: bool) -> None:
        with np.errstate(all="ignore"):
            self._X = _centered(X) if up_to_shift else X
            diagonal = require_moderate(_squared_norms(self._X), self._X)
        super().__init__(y, diagonal, diagonal.mean())
        # The mean of a feature has two errors: from rounding its sum, and from rounding the data.
        spread = np.sqrt(np.einsum("ij,ij->j", self._X, self._X) / len(X))
        self._error_of_means = self._precision * spread + np.finfo(float).eps * np.abs(X[0])

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._X[rows] @ self._X[columns].T

    @cached_property
    def norm(self) -> float:
        X = self._X
        smaller = X.T @ X if len(X) > X.shape[1] else X @ X.T
        return self._unit * math.sqrt(self._sum_of_squares(smaller))

    def quadratic_form(self, v: Array) -> float:
        return float(np.sum(self._combination(v) ** 2))

    def centered(self) -> Gram:
        return _LinearGram(self._X, self.y, up_to_shift=True)

    def _times(self, v: Array) -> Array:
        return self._X @ self._combination(v)

    def _sums_over_own_class(self) -> Array:
        """xᵢ·(the sum of the points of its class)"""
        index = self.y.astype(int)
        totals = np.column_stack([np.bincount(index, weights=feature) for feature in self._X.T])
        return np.einsum("ij,ij->i", self._X, totals[index])

    def _weighted_gradients(self, W: Structured) -> Array:
        """∇ₓk = z, so this is WX."""
        X = self._X
        total = W.left @ (W.right.T @ X)
        if W.identity:
            total += W.identity * X
        if W.unit_gram:
            total += np.linalg.multi_dot([X, X.T / self.norm, X]) * W.unit_gram
        return total

    def _combination(self, v: Array) -> Array:
        """Σᵢ vᵢxᵢ, with 0 for each feature in which that cannot be told from rounding."""
        total = v @ self._X
        round_off = self._error_of_means * np.abs(v).sum()
        return np.where(np.abs(total) > round_off, total, 0.0)


class _PowerGram(PointsGram):
    """With `up_to_shift`, the origin of feature space is φ(the mean point)."""

    def __init__(self, X: Array, y: Array, kernel: PowerForm, up_to_shift: bool) -> None:
        self._X, self._kernel = X, kernel
        with np.errstate(all="ignore"):
            diagonal = require_moderate(kernel.profile(_squared_norms(X)), X)
        self._origin = X.mean(axis=0, keepdims=True) if up_to_shift else None
        if self._origin is not None:
            singles = X[:, None]  # a stack of n tables of one point each
            diagonal = values_from(self._origin, kernel, singles, singles).ravel()
        super().__init__(y, diagonal, kernel.degree * diagonal.mean())

    def tile(self, rows: slice, columns: slice) -> Array:
        X, Z = self._X[rows], self._X[columns]
        if self._origin is None:
            return self._kernel.profile(X @ Z.T)
        return values_from(self._origin, self._kernel, X, Z)

    def _weighted_gradients(self, W: Structured) -> Array:
        """∇ₓk = g′(s)·z"""

        def weighted_slopes(rows: slice, columns: slice) -> Array:
            (slopes,) = self._kernel.derivatives(self._X[rows] @ self._X[columns].T, [1])
            return self._tile_of(W, rows, columns) * slopes

        return self._product(weighted_slopes, self._X, "Gradient")


class _RadialGram(PointsGram):
    """Where the points allow it, one matrix product gives a whole tile of s = −‖x − z‖²/2σ².

    That is x·z − ‖x‖²/2 − ‖z‖²/2 in units of σ, whose rounding error grows with ‖x‖². Points that
    spread over very many σ are subtracted pair by pair instead.
    """

    def __init__(self, X: Array, y: Array, kernel: RadialForm, up_to_shift: bool) -> None:
        self._X, self._kernel = X, kernel
        with np.errstate(all="ignore"):
            self._Z = _centered(X) / kernel.sigma
            squares = _squared_norms(self._Z)
        ones = np.ones(len(X))
        self._by_product = len(X) > TILE and squares.max() < 1e4
        if self._by_product:
            self._left = np.column_stack([self._Z, -squares / 2, ones])
            self._right = np.column_stack([self._Z, ones, -squares / 2])
        # A wide kernel is close to 1 everywhere, and K − 1 keeps the digits that tell points apart.
        self._minus_one = up_to_shift and squares.max() < 1
        if self._minus_one:
            super().__init__(y, 0 * ones, squares.mean())
        else:
            super().__init__(y, ones, 1 + squares.mean() if self._by_product else 1)

    def tile(self, rows: slice, columns: slice) -> Array:
        s = self._argument(rows, columns)
        return self._kernel.profile_minus_one(s) if self._minus_one else self._kernel.profile(s)

    def _weighted_gradients(self, W: Structured) -> Array:
        """∇ₓk = g′(s)·(z − x) / σ². W's diagonal plays no part, because there z − x is 0."""
        # Factor out the multiple of K in W, so that each tile of K is added without a product.
        scale = W.unit_gram / self.norm if W.unit_gram else 1.0
        left = W.left / scale

        def weighted_slopes(rows: slice, columns: slice) -> Array:
            K, slopes = self._kernel.derivatives(self._argument(rows, columns), [0, 1])
            A = np.dot(left[rows], W.right[columns].T)
            if W.unit_gram:
                A += K - 1 if self._minus_one else K
            A *= slopes
            if rows == columns:
                np.fill_diagonal(A, 0)
            return A

        Z_and_ones = np.column_stack([self._Z, np.ones(len(self._Z))])
        sums = self._product(weighted_slopes, Z_and_ones, "Gradient")
        AZ, row_sums = sums[:, :-1], sums[:, -1:]
        return scale * (AZ - row_sums * self._Z) / self._kernel.sigma

    def _argument(self, rows: slice, columns: slice) -> Array:
        """A tile of s."""
        if not self._by_product:
            with np.errstate(over="ignore"):
                return -0.5 * (cdist(self._X[rows], self._X[columns]) / self._kernel.sigma) ** 2
        s = self._left[rows] @ self._right[columns].T
        if rows == columns:
            np.fill_diagonal(s, 0)
        return s


def _centered(X: Array) -> Array:
    """Subtract the mean. The first point goes first, so that a constant feature is exactly 0."""
    centered = X - X[0]
    centered -= centered.mean(axis=0)
    return centered


def _squared_norms(X: Array) -> Array:
    return np.einsum("ij,ij->i", X, X)
