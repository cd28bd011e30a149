"""The Gram matrix K as the solver sees it, however it is stored, and the work that it costs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack, qr
from tqdm import tqdm

from kqlib._inputs import Array
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision

COST_OF_STORING = 50  # a decimal, in multiplications. With it, the budget bounds the memory too.
_RIDGE = 1e-13  # times Kᵢᵢ, on the diagonal: keeps cvxopt's systems solvable despite rounding


class OutOfBudget(Exception):
    """Raised before the work is done. It never reaches the user."""


class Budget:
    """An allowance of multiplications of floats, so that a hopeless fit ends.

    No clock is read, so every run ends alike.
    """

    def __init__(self, allowance: float, progress: tqdm) -> None:
        self.left, self.progress = allowance, progress

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfBudget
        self.progress.update()


class Matrix(ABC):
    """`typical` is the median Kᵢᵢ, and `size` bounds the entries: |Kᵢⱼ| ≤ sizeᵢ·sizeⱼ."""

    def __init__(self, diagonal: Numbers, precision: Precision, budget: Budget) -> None:
        self.diagonal, self.precision, self.budget = diagonal, precision, budget
        positive = np.sort(diagonal[diagonal > 0])
        self.typical = positive[len(positive) // 2] if len(positive) else precision(1.0)
        self.size = np.sqrt(np.abs(diagonal) + self.typical)

    @abstractmethod
    def times(self, beta: Numbers) -> Numbers:
        """Kβ"""

    @abstractmethod
    def block(self, rows: Numbers, columns: Numbers) -> Numbers:
        """A copy of K at these rows and columns."""

    def spanning(self, points: Numbers) -> Numbers:
        """Enough of these points to span them all."""
        return points

    def squared_length(self, points: Numbers, weights: Numbers) -> Any:
        """‖Σ weights·φ(points)‖²"""
        return weights @ self.block(points, points) @ weights

    def norm(self, beta: Numbers) -> tuple[Any, Any]:
        """‖w‖ = √(βᵀKβ), and how far rounding may move it."""
        largest = np.abs(beta).max()
        scaled = beta / largest  # β² might not fit in a float
        squared = abs(scaled @ self.times(beta) / largest)
        errors = scaled * self.round_off(scaled)
        norm = np.sqrt(squared)
        norm_with_errors = np.sqrt(squared + np.sqrt(errors @ errors))
        return largest * norm, largest * (norm_with_errors - norm)

    def round_off(self, beta: Numbers) -> Numbers:
        """How far rounding may move each entry of Kβ."""
        return self.size * (self.precision.eps * (self.size @ np.abs(beta)))

    def spend(self, multiplications: float) -> None:
        self.budget.spend(multiplications * self.precision.cost)


class Dense(Matrix):
    """All of K, as floats."""

    def __init__(self, K: Array, budget: Budget) -> None:
        super().__init__(K.diagonal(), FLOAT, budget)
        self.K = K
        self._dtype: type = np.float32  # twice as quick, and enough for cvxopt's first steps

    def times(self, beta: Array) -> Array:
        self.spend(self.K.size)
        return blas.dsymv(1.0, self.K.T, beta)

    def block(self, rows: Numbers, columns: Numbers) -> Array:
        return self.K[rows[:, None], columns]

    def squared_length(self, points: Numbers, weights: Numbers) -> Any:
        if 4 * len(points) < len(self.K):
            return super().squared_length(points, weights)
        beta = np.zeros(len(self.K))
        beta[points] = weights
        return beta @ self.times(beta)

    def inverse_with(self, D: Array) -> Callable[[Array], Array]:
        """The function r ↦ (K + diag D)⁻¹r, by Cholesky's factorisation: O(n³)."""
        diagonal = self.diagonal + D + _RIDGE * self.size**2
        shifted: Numbers = self.K.astype(self._dtype).T
        np.fill_diagonal(shifted, diagonal)
        cholesky = lapack.get_lapack_funcs("potrf", [shifted])
        L, failed = cholesky(shifted, lower=True, clean=False, overwrite_a=True)
        # A pivot that is much smaller than its diagonal entry has lost that many digits.
        if self._dtype is np.float32 and (failed or not min(L.diagonal() ** 2 / diagonal) > 1e-3):
            self._dtype = np.float64
            return self.inverse_with(D)
        if failed:
            raise ArithmeticError  # cvxopt then returns the best point it has
        solve = blas.get_blas_funcs("trsv", [L])
        return lambda r: FLOAT(solve(L, solve(L, r, lower=True), lower=True, trans=True))


class Factored(Matrix):
    """K = ZZᵀ, where Z holds r features for each of n points."""

    def __init__(self, Z: Numbers, precision: Precision, budget: Budget) -> None:
        self.Z = np.asfortranarray(Z)
        super().__init__((self.Z * self.Z).sum(axis=1), precision, budget)

    def times(self, beta: Numbers) -> Numbers:
        self.spend(2 * self.Z.size)
        return self.Z @ (beta @ self.Z)

    def block(self, rows: Numbers, columns: Numbers) -> Numbers:
        return self.Z[rows] @ self.Z[columns].T

    def spanning(self, points: Numbers) -> Numbers:
        if len(points) <= self.Z.shape[1] + 1:
            return points
        # With a constant coordinate added, affine independence becomes linear independence.
        constant = FLOAT(self.size.min()).repeat(len(points))
        lifted = np.vstack([FLOAT(self.Z[points].T), constant])
        _, pivots = qr(lifted, mode="r", pivoting=True)
        return points[pivots[: len(lifted)]]

    def squared_length(self, points: Numbers, weights: Numbers) -> Any:
        w = weights @ self.Z[points]
        return w @ w

    def norm(self, beta: Numbers) -> tuple[Any, Any]:
        largest = np.abs(beta).max()
        w = (beta / largest) @ self.Z
        return largest * np.sqrt(w @ w), self.precision.eps * (self.size @ np.abs(beta))

    def inverse_with(self, D: Array) -> Callable[[Array], Array]:
        """The function r ↦ (K + diag D)⁻¹r, by Woodbury's identity: O(nr²)."""
        root = (D + _RIDGE * self.size**2) ** -0.5
        V = self.Z * root[:, None]
        L, failed = lapack.dpotrf(np.eye(V.shape[1]) + V.T @ V, lower=True)
        if failed:
            raise ArithmeticError

        def inverse(r: Array) -> Array:
            scaled = root * r
            correction, _ = lapack.dpotrs(L, scaled @ V, lower=True)
            return root * (scaled - V @ correction)

        return inverse


class OnDemand(Matrix):
    """Decimal kernel values are slow, so a row of K is computed when it is first needed."""

    def __init__(self, k: Callable, X: Numbers, precision: Precision, budget: Budget) -> None:
        diagonal = np.array([k(x, x)[0, 0] for x in X[:, None]])
        super().__init__(diagonal, precision, budget)
        self._k, self._X = k, X
        self._rows: dict[int, Numbers] = {}
        self._beta, self._product = 0 * diagonal, 0 * diagonal  # the last β, and its Kβ

    def times(self, beta: Numbers) -> Numbers:
        changed = np.flatnonzero(beta != self._beta)
        self.spend(len(changed) * len(beta))
        for i, row in zip(changed, self._fetch(changed)):
            self._product = self._product + (beta[i] - self._beta[i]) * row
        self._beta = beta.copy()
        return self._product

    def block(self, rows: Numbers, columns: Numbers) -> Numbers:
        return np.column_stack([row[rows] for row in self._fetch(columns)])

    def _fetch(self, points: Numbers) -> list[Numbers]:
        missing = [i for i in points if i not in self._rows]
        self.spend(len(missing) * (3 * self._X.size + COST_OF_STORING * len(self._X)))
        for i in missing:
            self._rows[i] = self._k(self._X, self._X[[i]])[:, 0]
            self.budget.progress.update()
        return [self._rows[i] for i in points]
