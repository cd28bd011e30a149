"""The Gram matrix K as the solver sees it, however it is stored, and the work that it costs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import lapack, qr
from tqdm import tqdm

from kqlib._inputs import Array
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision
from kqlib._progress import bar

COST_OF_STORING = 50  # a decimal, in multiplications. With it, the budget bounds the memory too.
_AN_INSTANT, _FEW_SECONDS = 3e7, 2e10  # in multiplications
RIDGE = 1e-13  # times Kᵢᵢ, on the diagonal: keeps cvxopt's systems solvable despite rounding


class OutOfBudget(Exception):
    """Raised before the work is done. It never reaches the user."""


class Budget:
    """An allowance of multiplications of floats, so that a hopeless fit ends.

    No clock is read, so every run ends alike.
    """

    def __init__(self, allowance: float) -> None:
        self.left, self._spent = allowance, 0.0
        self._progress: tqdm | None = None

    def cut_short(self) -> None:
        """Leave only a few seconds' worth."""
        self.left = min(self.left, _FEW_SECONDS)

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfBudget
        self._spent += work
        if self._spent > _AN_INSTANT:  # a quicker fit is spared the cost of making a bar
            self.show_progress()

    def show_progress(self) -> None:
        if self._progress is None:
            self._progress = bar("Fitting the SVM", unit=" steps", miniters=1)
        self._progress.update()

    def close(self) -> None:
        if self._progress is not None:
            self._progress.close()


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

    def require_budget(self, multiplications: float) -> None:
        """Give up now on a job that would run out of budget halfway."""
        if multiplications * self.precision.cost > self.budget.left:
            raise OutOfBudget

    def spend(self, multiplications: float) -> None:
        self.budget.spend(multiplications * self.precision.cost)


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
        root = (D + RIDGE * self.size**2) ** -0.5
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
            self.budget.show_progress()
        return [self._rows[i] for i in points]
