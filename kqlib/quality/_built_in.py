"""Quick and accurate Gram matrices for the built-in kernels, and the chain rule through them.

With `may_shift`, the origin of feature space is moved to where rounding does least harm.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from kqlib._gram import require_moderate
from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Polynomial
from kqlib.quality._matrix import TILE, Derivative, Gram


class LinearGram(Gram):
    """K = XXᵀ needs no tiles: Kv = X(Xᵀv) and ‖K‖ = ‖XᵀX‖."""

    def __init__(self, X: Array, y: Array, may_shift: bool) -> None:
        with np.errstate(all="ignore"):
            self._X = _centered(X) if may_shift else X
            diagonal = require_moderate(_squared_norms(self._X), self._X)
        super().__init__(y, diagonal, diagonal.mean())
        # A mean of coordinates is blurred by the rounding of the sum, and of the data themselves.
        spread = np.sqrt(np.einsum("ij,ij->j", self._X, self._X) / len(X))
        self._blur = self._precision * spread + np.finfo(float).eps * np.abs(X[0])

    def __matmul__(self, v: NDArray[Any]) -> Array:
        return self._X @ self._combination(v)

    @cached_property
    def norm(self) -> float:
        X = self._X
        smaller = X.T @ X if len(X) > X.shape[1] else X @ X.T
        return self._unit * math.sqrt(self._sum_of_squares(smaller))

    def squared_length(self, v: Array) -> float:
        return float(np.sum(self._combination(v) ** 2))

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._X[rows] @ self._X[columns].T

    def centered_norm(self) -> float:
        return LinearGram(self._X, self.y, may_shift=True).norm

    def gradient(self, G: Derivative) -> Array:
        """∂Q/∂X = 2GX"""
        X = self._X
        total = G.left @ (G.right.T @ X)
        if G.identity:
            total += G.identity * X
        if G.unit_gram:
            total += np.linalg.multi_dot([X, X.T / self.norm, X]) * G.unit_gram
        return 2 * total

    def _combination(self, v: NDArray[Any]) -> Array:
        """Σᵢ vᵢxᵢ, with 0 for each feature in which that cannot be told from rounding."""
        total = v @ self._X
        return total * (np.abs(total) > self._blur * np.abs(v).sum())


class PolynomialGram(Gram):
    def __init__(self, X: Array, y: Array, kernel: Polynomial, may_shift: bool) -> None:
        self._X, self._kernel = X, kernel
        with np.errstate(all="ignore"):
            diagonal = require_moderate((_squared_norms(X) + kernel.offset) ** kernel.degree, X)
        self._origin = X.mean(axis=0, keepdims=True) if may_shift else None
        if self._origin is not None:  # each point against itself, as a stack of 1×1 matrices
            diagonal = kernel._values_from(self._origin, X[:, None], X[:, None]).ravel()
        super().__init__(y, diagonal, kernel.degree * diagonal.mean())

    def tile(self, rows: slice, columns: slice) -> Array:
        if self._origin is None:
            return self._kernel._values(self._X[rows], self._X[columns])
        return self._kernel._values_from(self._origin, self._X[rows], self._X[columns])

    def gradient(self, G: Derivative) -> Array:
        """∂Q/∂xᵢ = 2 Σⱼ Gᵢⱼ ∇ₓk(xᵢ, xⱼ). The 2 is there because xᵢ is in row i and column i."""

        def weighted(rows: slice, columns: slice) -> Array:
            X, Y = self._X[rows], self._X[columns]
            W = self.weights(G, rows, columns, self._kernel._values(X, Y))
            return W * self._kernel._slopes(X, Y)

        return 2 * _product(self, weighted, self._X)


class GaussianGram(Gram):
    """Where the points allow it, one matrix product gives a tile's −‖x − z‖²/2σ².

    That is x·z − ‖x‖²/2 − ‖z‖²/2 in units of σ, whose rounding grows with ‖x‖². Points that
    spread over very many σ are subtracted pair by pair instead.
    """

    def __init__(self, X: Array, y: Array, kernel: Gaussian, may_shift: bool) -> None:
        self._X, self._kernel = X, kernel
        with np.errstate(all="ignore"):
            self._Z = Z = _centered(X) / kernel.sigma
            squares = _squared_norms(Z)
        reach, ones = squares.max(), np.ones(len(X))
        self._by_product = len(X) > TILE and reach < 1e4
        if self._by_product:
            self._left = np.column_stack([Z, -squares / 2, ones])
            self._right = np.column_stack([Z, ones, -squares / 2])
        # A wide kernel is close to 1 everywhere, and K − 1 keeps the digits that matter.
        self._less_one = may_shift and reach < 1
        if self._less_one:
            super().__init__(y, 0 * ones, squares.mean())
        else:
            super().__init__(y, ones, 1 + squares.mean() if self._by_product else 1)

    def tile(self, rows: slice, columns: slice) -> Array:
        exponent = self._exponent(rows, columns)
        return np.expm1(exponent) if self._less_one else np.exp(exponent, out=exponent)

    def gradient(self, G: Derivative) -> Array:
        """∂Q/∂xᵢ = 2 Σⱼ GᵢⱼKᵢⱼ (xⱼ − xᵢ) / σ²"""
        scale = G.unit_gram / self.norm or 1.0  # set aside, which saves a pass over each tile
        left = G.left / scale

        def weighted(rows: slice, columns: slice) -> Array:
            exponent = self._exponent(rows, columns)
            K, A = np.exp(exponent, out=exponent), np.dot(left[rows], G.right[columns].T)
            if G.unit_gram:
                A += K
            A *= K
            if rows == columns:
                np.fill_diagonal(A, 0)  # k(x, x) is constant, and would add only rounding
            return A

        sums = _product(self, weighted, np.column_stack([self._Z, np.ones(len(self._Z))]))
        return 2 * scale * (sums[:, :-1] - sums[:, -1:] * self._Z) / self._kernel.sigma

    def _exponent(self, rows: slice, columns: slice) -> Array:
        if not self._by_product:
            with np.errstate(over="ignore"):
                return -0.5 * (cdist(self._X[rows], self._X[columns]) / self._kernel.sigma) ** 2
        exponent = self._left[rows] @ self._right[columns].T
        if rows == columns:
            np.fill_diagonal(exponent, 0)
        return exponent


BuiltInGram = LinearGram | PolynomialGram | GaussianGram


def _product(K: Gram, tile: Callable[[slice, slice], Array], Z: Array) -> Array:
    """AZ, for a symmetric matrix A that is given tile by tile, like K."""
    total = np.zeros_like(Z)
    for rows, columns in K.triangle("Gradient"):
        A = tile(rows, columns)
        total[rows] += A @ Z[columns]
        if rows != columns:
            total[columns] += A.T @ Z[rows]
    return total


def _centered(X: Array) -> Array:
    """In two steps, so that a constant feature becomes exactly 0."""
    centered = X - X[0]
    centered -= centered.mean(axis=0)
    return centered


def _squared_norms(X: Array) -> Array:
    return np.einsum("ij,ij->i", X, X)
