"""A Gram matrix that is computed one small square, or tile, at a time.

The measures need only K's diagonal, its norm, and each row's sum over each class. So K is never
stored: memory grows with n, not n², and a tile that fits the processor's cache is quick.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib._numerics.gram.structured import Structured
from kqlib._progress import tracked

TILE = 200  # rows and columns


class Gram(ABC):
    """The Gram matrix of labelled points. A subclass says how to compute a tile.

    The labels y are ±1 for two classes, and 0, 1, 2, ... for more.
    """

    __array_ufunc__ = None  # so that NumPy leaves `number * K` to this class

    def __init__(self, y: Array, diagonal: Array, magnitude: float) -> None:
        """The rounding error of a kernel value is in proportion to `magnitude`."""
        self.y, self.diagonal, self.magnitude = y, diagonal, magnitude
        # A column of 0 and 1 for each of two classes. If there are more, all but class 0 share the
        # first column: with a column each, many small classes would take as much memory as K.
        self._classes = np.column_stack([y > 0, y <= 0]).astype(float)
        self._one_of_each_class = np.array([y.argmax(), y.argmin()])
        self._precision = max(16, 4 * math.sqrt(len(y))) * np.finfo(float).eps  # of a mean of n
        self.round_off = self._precision * magnitude  # the error of a mean of kernel values
        # Values are divided by this before they are squared, or tiny ones would become 0.
        self._unit = float(diagonal.max() or magnitude or 1)

    @abstractmethod
    def tile(self, rows: slice, columns: slice) -> Array:
        """K[rows, columns]"""

    def __matmul__(self, v: ArrayLike) -> Array:
        """Kv, for any vector v of length n."""
        vector = np.asarray(v, dtype=float)
        if vector.shape != self.y.shape:
            raise ValueError(f"K @ v needs v of shape {self.y.shape}, not {vector.shape}.")
        return self._times(vector)

    def __rmul__(self, c: float) -> Structured:
        """cK, as a term of a derivative."""
        return Structured(len(self.y), unit_gram=c * self.norm)

    @cached_property
    def norm(self) -> float:
        """‖K‖ = √Σᵢⱼ Kᵢⱼ²"""
        return self._class_sums_and_norm[1]

    @cached_property
    def sums_over_own_class(self) -> Array:
        """For each point i, the sum of Kᵢⱼ over the points j of the same class."""
        y = self.y
        if y.min() < 0:  # two classes, whose sums the other measures need too
            return np.where(y > 0, self @ (y > 0), self @ (y < 0))
        return self._sums_over_own_class()

    def quadratic_form(self, v: Array) -> float:
        """vᵀKv = ‖Σᵢ vᵢ φ(xᵢ)‖², or 0 if it cannot be told from rounding."""
        value = float(np.sum(v * (self @ v)))
        round_off = self.round_off * (np.abs(v).sum() / 2) ** 2
        return value if value > round_off else 0.0

    def centered(self) -> "Gram":
        """The Gram matrix after the mean feature vector is subtracted from every point."""
        return _CenteredGram(self)

    def _times(self, v: Array) -> Array:
        """A vector with one value for each of two classes, like y, needs no second pass."""
        class_values = v[self._one_of_each_class]
        if (v == self._classes @ class_values).all():
            return self._class_sums_and_norm[0] @ class_values
        return self._product(self.tile, v, "Kernel values")

    def _sums_over_own_class(self) -> Array:
        """For any number of classes: the row sums of K, with 0 wherever two classes meet."""

        def same_class_only(rows: slice, columns: slice) -> Array:
            return self.tile(rows, columns) * (self.y[rows, None] == self.y[columns])

        return self._product(same_class_only, np.ones(len(self.y)), "Kernel values")

    @cached_property
    def _class_sums_and_norm(self) -> tuple[Array, float]:
        """Each row's sum over the positive and the negative points, and ‖K‖, in one pass."""
        classes = self._classes
        sums, squares = np.zeros_like(classes), 0.0
        for rows, columns in self._upper_triangle("Kernel values"):
            K = self.tile(rows, columns)
            sums[rows] += K @ classes[columns]
            if rows == columns:
                squares += self._sum_of_squares(K)
            else:  # the tile stands for its mirror image too
                sums[columns] += K.T @ classes[rows]
                squares += 2 * self._sum_of_squares(K)
        return sums, self._unit * math.sqrt(squares)

    def _product(self, tile: Callable[[slice, slice], Array], Z: Array, job: str) -> Array:
        """AZ, for a symmetric n × n matrix A that is given tile by tile."""
        total = np.zeros_like(Z)
        for rows, columns in self._upper_triangle(job):
            A = tile(rows, columns)
            total[rows] += A @ Z[columns]
            if rows != columns:
                total[columns] += A.T @ Z[rows]
        return total

    def _upper_triangle(self, job: str) -> Iterator[tuple[slice, slice]]:
        """The tiles on and above the diagonal. The others are their mirror images."""
        bands = [slice(start, start + TILE) for start in range(0, len(self.y), TILE)]
        pairs = combinations_with_replacement(bands, 2)
        return tracked(pairs, job, total=math.comb(len(bands) + 1, 2))

    def _sum_of_squares(self, K: Array) -> float:
        scaled = K if self._unit == 1 else K / self._unit
        return float(np.vdot(scaled, scaled))


class PointsGram(Gram):
    """The Gram matrix of known points under a known kernel, so that it can be differentiated."""

    def weighted_gradients(self, W: Structured) -> Array:
        """Σⱼ Wᵢⱼ ∇ₓk(xᵢ, xⱼ) for each point i, of shape (n, d).

        ∇ₓk comes from the kernel's `derivatives`. W must be symmetric.
        If K is only right up to a shift, W's rows must also sum to 0, as they
        do in the derivative of any measure that ignores shifts.
        """
        with np.errstate(all="ignore"):
            sums = self._weighted_gradients(W)
            if np.isfinite(2 * sums).all():
                return sums
        raise ValueError(
            "The gradient is too large for floating point. Standardise the features, and "
            "check that the kernel suits their scale."
        )

    @abstractmethod
    def _weighted_gradients(self, W: Structured) -> Array:
        """The same, with no test for overflow."""

    def _tile_of(self, W: Structured, rows: slice, columns: slice) -> Array:
        """W[rows, columns]"""
        tile = np.dot(W.left[rows], W.right[columns].T)
        if W.unit_gram:
            tile += self.tile(rows, columns) / self.norm * W.unit_gram
        if rows == columns:
            tile[np.diag_indices_from(tile)] += W.identity
        return tile


class _CenteredGram(Gram):
    """Kᵢⱼ − (the mean of row i) − (the mean of column j) + (the mean of K)"""

    def __init__(self, K: Gram) -> None:
        n = len(K.y)
        means = K @ np.ones(n) / n
        self._K, self._shift = K, means - means.mean() / 2
        diagonal = K.diagonal - 2 * self._shift
        self._is_zero = not diagonal.mean() > K.round_off
        super().__init__(K.y, 0 * diagonal if self._is_zero else diagonal, K.magnitude)

    def tile(self, rows: slice, columns: slice) -> Array:
        centered = self._K.tile(rows, columns) - self._shift[rows, None] - self._shift[columns]
        return 0 * centered if self._is_zero else centered

    def quadratic_form(self, v: Array) -> float:
        """Centring v instead gives the same number, from sums that K has already."""
        return self._K.quadratic_form(v - v.mean())
