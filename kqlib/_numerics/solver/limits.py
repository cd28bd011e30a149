"""The limits on the multipliers, with equal points merged and weights taken in.

A point of weight u has the cap C·u. So equal points with the same label are one point, whose
weight is the sum of theirs. Merging them keeps the solver's linear systems from being singular.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision


@dataclass(frozen=True, eq=False)
class Constraints:
    """low ≤ β ≤ high for distinct points, where β = y·(α − C·shared).

    A point that is in both classes makes both its multipliers at least C·shared, where `shared` is
    the smaller of its two weights. Those two parts cancel in w. Leaving them out of β keeps it
    small even for a huge C, so that Kβ loses no digits. For other points `shared` is 0.
    """

    y: Array
    C: float
    weights: Array
    shared: Array

    @property
    def caps(self) -> Array:
        return self.C * self.weights

    def in_precision(self, precision: Precision) -> tuple[Numbers, Numbers]:
        """low and high"""
        at_zero, at_cap = self._ends(precision)
        return np.where(self.y > 0, at_zero, at_cap), np.where(self.y > 0, at_cap, at_zero)

    def beta(self, alpha: Array) -> Array:
        """From α. A multiplier on its cap stays exactly on it."""
        at_zero, at_cap = self._ends(FLOAT)
        return np.where(alpha >= self.caps, at_cap, at_zero + self.y * alpha)

    def alpha(self, beta: Array) -> Array:
        """From β. A multiplier on its cap stays exactly on it."""
        at_zero, at_cap = self._ends(FLOAT)
        return np.where(beta == at_cap, self.caps, np.abs(beta - at_zero))

    def _ends(self, precision: Precision) -> tuple[Numbers, Numbers]:
        """β where α is 0, and β where α is on its cap."""
        C = precision(self.C)
        at_cap = C * precision(self.y * (self.weights - self.shared))
        if not self.shared.any():  # C may be infinite, and ∞·0 is not 0
            return precision(np.zeros(len(self.y))), at_cap
        return C * precision(-self.y * self.shared), at_cap


class DistinctPoints:
    """The training points with a weight above 0, each pair of a point and a label taken once."""

    def __init__(self, X: Array, y: Array, weights: Array) -> None:
        self._given_weights = weights
        self._used = np.flatnonzero(weights > 0)
        # Number the pairs of a place and a label, so that sorting keeps them in the order of X.
        pairs = (2 * _first_equal_rows(X) + (y > 0))[self._used]
        kinds, first, self._merged_into = np.unique(pairs, return_index=True, return_inverse=True)
        self.rows = self._used[first]
        """For each distinct point, one row of X."""
        self.y = y[self.rows]
        self.weights = self.summed(weights)

        self.shared = np.zeros(len(kinds))
        in_both = np.flatnonzero(kinds[1:] // 2 == kinds[:-1] // 2)
        smaller = np.minimum(self.weights[in_both], self.weights[in_both + 1])
        self.shared[in_both] = self.shared[in_both + 1] = smaller

    def limits(self, C: float) -> Constraints:
        return Constraints(self.y, C, self.weights, self.shared)

    def summed(self, per_row: Array) -> Array:
        """From a value for each row of X, the total for each distinct point."""
        return FLOAT(np.bincount(self._merged_into, per_row[self._used]))

    def copied(self, per_point: NDArray) -> NDArray:
        """Each distinct point's value for all its rows of X, and 0 for the rows of weight 0."""
        per_row = np.zeros(len(self._given_weights), per_point.dtype)
        per_row[self._used] = per_point[self._merged_into]
        return per_row

    def divided(self, per_point: Array) -> Array:
        """Each distinct point's value, divided among its rows of X in proportion to weight."""
        totals = self.copied(self.weights)
        shares = self._given_weights / np.where(totals > 0, totals, 1)
        return self.copied(per_point) * shares


def _first_equal_rows(X: Array) -> NDArray[np.intp]:
    """For each row, the index of the first row that equals it.

    Sorting one number per row is far quicker than sorting the rows. Rows that differ but get the
    same number are simply not merged, which can only cost time.
    """
    with np.errstate(all="ignore"):
        keys = np.einsum("ij,j->i", X, np.sqrt(np.pi + np.arange(X.shape[1])))
    own = np.arange(len(X))
    if np.diff(np.sort(keys)).all():
        return own
    _, first, key_number = np.unique(keys, return_index=True, return_inverse=True)
    candidate = first[key_number]
    return np.where((X[candidate] == X).all(axis=1), candidate, own)
