"""The Gram matrix as the measures see it: a few sums, gathered one small tile at a time.

The measures need only K's diagonal, its norm, and each row's sum over each class. So K is never
stored: memory grows with n, not n², and a tile that fits the processor's cache is quick.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib._progress import tracked

TILE = 200


@dataclass(frozen=True)
class Derivative:
    """Q, and the symmetric matrix G = ∂Q/∂K = left·rightᵀ + identity·I + unit_gram·K/‖K‖."""

    value: float
    left: Array
    right: Array
    identity: float = 0.0
    unit_gram: float = 0.0
    kink: str | None = None
    """Says why, if Q has no derivative. G then leaves out the term that has the corner."""


class Gram(ABC):
    """The Gram matrix of points with labels y = ±1. A subclass says how to compute a tile."""

    def __init__(self, y: Array, diagonal: Array, rounding_scale: float) -> None:
        self.y, self.diagonal = y, diagonal
        self._classes = np.column_stack([y > 0, y < 0]).astype(float)
        self._precision = max(16, 4 * math.sqrt(len(y))) * np.finfo(float).eps
        self._noise = self._precision * rounding_scale
        self._unit = float(diagonal.max() or rounding_scale or 1)  # keeps squares from vanishing

    @abstractmethod
    def tile(self, rows: slice, columns: slice) -> Array:
        """K[rows, columns]"""

    def __matmul__(self, v: NDArray[Any]) -> Array:
        """Kv, for a vector v that is constant within each class, as y and w are."""
        return self._sums[0] @ v[[self.y.argmax(), self.y.argmin()]]

    @cached_property
    def norm(self) -> float:
        """‖K‖ = √Σᵢⱼ Kᵢⱼ²"""
        return self._sums[1]

    def squared_length(self, v: Array) -> float:
        """vᵀKv = ‖Σᵢ vᵢ φ(xᵢ)‖², or 0 if it cannot be told from rounding."""
        length = float(np.sum(v * (self @ v)))
        return length if length > self._noise * (np.abs(v).sum() / 2) ** 2 else 0.0

    def above_rounding(self, value: float) -> float:
        """Return a mean of kernel values, or 0 if it cannot be told from their rounding."""
        return float(value) if value > self._noise else 0.0

    def centered_norm(self) -> float:
        """‖K‖ after the mean feature vector is subtracted from every point."""
        means = self @ np.ones(len(self.y)) / len(self.y)
        if not self.above_rounding(self.diagonal.mean() - means.mean()):
            return 0.0
        shift, total = means - means.mean() / 2, 0.0
        for rows, columns in self.triangle("Centring"):
            centered = self.tile(rows, columns) - shift[rows, None] - shift[columns]
            total += self._sum_of_squares(centered) * (1 if rows == columns else 2)
        return self._unit * math.sqrt(total)

    def triangle(self, job: str) -> Iterator[tuple[slice, slice]]:
        """The tiles on and above the diagonal. The others are their mirror images."""
        bands = [slice(start, start + TILE) for start in range(0, len(self.y), TILE)]
        pairs = combinations_with_replacement(bands, 2)
        return tracked(pairs, job, total=math.comb(len(bands) + 1, 2))

    def weights(self, G: Derivative, rows: slice, columns: slice, K: Array) -> Array:
        """G[rows, columns], given the same tile of K."""
        W = np.dot(G.left[rows], G.right[columns].T)
        if G.unit_gram:
            W += K / self.norm * G.unit_gram
        if rows == columns:
            W[np.diag_indices_from(W)] += G.identity
        return W

    @cached_property
    def _sums(self) -> tuple[Array, float]:
        """Each row's sum over each class, and ‖K‖."""
        sums, total = np.zeros_like(self._classes), 0.0
        for rows, columns in self.triangle("Kernel values"):
            K = self.tile(rows, columns)
            sums[rows] += K @ self._classes[columns]
            if rows != columns:
                sums[columns] += K.T @ self._classes[rows]
            total += self._sum_of_squares(K) * (1 if rows == columns else 2)
        return sums, self._unit * math.sqrt(total)

    def _sum_of_squares(self, K: Array) -> float:
        scaled = K if self._unit == 1 else K / self._unit
        return float(np.vdot(scaled, scaled))


class StoredGram(Gram):
    """A whole matrix: the user's own, or that of a kernel which had to pass Mercer's test."""

    def __init__(self, K: Array, y: Array) -> None:
        super().__init__(y, K.diagonal(), K.diagonal().mean())
        self._K = K

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._K[rows, columns]
