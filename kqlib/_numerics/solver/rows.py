"""A Gram matrix of floats that computes each row when it is first needed.

Only the rows of the support vectors enter Kβ, so a fit seldom needs the others.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from kqlib._inputs import Array
from kqlib._numerics.solver.matrix import RIDGE, Budget, Matrix, OutOfBudget
from kqlib._numerics.solver.precision import FLOAT, Numbers

_MAX_STORED_VALUES = 100_000_000  # 800 MB, which is all of K for 10,000 points
_BAND = 50_000  # values that are computed at a time: this many stay in the processor's cache


class Rows(Matrix):
    """The rows are kept while there is room, and then forgotten all at once."""

    def __init__(
        self, rows_of: Callable[[Numbers], Array], diagonal: Array, row_cost: float, budget: Budget
    ) -> None:
        """`rows_of` gives the rows of some points, each for `row_cost` of the budget."""
        super().__init__(diagonal, FLOAT, budget)
        n = len(diagonal)
        self._rows_of, self._row_cost = rows_of, row_cost
        # The system provides this memory only as each part of it is first written.
        self._store = np.empty((min(n, _MAX_STORED_VALUES // n), n))
        self._stored = 0
        self._place = np.full(n, -1)  # of each point's row in the store
        self._float32_is_enough = True
        self._earlier_beta, self._earlier_product = np.zeros(n), np.zeros(n)

    @classmethod
    def of_whole(cls, K: Array, budget: Budget) -> "Rows":
        """From a matrix that is at hand already."""
        rows = cls(K.__getitem__, K.diagonal(), 0, budget)
        rows._store, rows._stored, rows._place = K, len(K), np.arange(len(K))
        return rows

    def times(self, beta: Array) -> Array:
        """Add to an earlier product what has changed since, while that is the smaller job."""
        change = beta - self._earlier_beta
        changed, support = change.nonzero()[0], beta.nonzero()[0]
        if len(changed) < len(support) and np.abs(change).sum() < np.abs(beta).sum() / 2:
            return self._earlier_product + self.combination(changed, change[changed])
        self._earlier_product = self.combination(support, beta[support])
        self._earlier_beta = beta.copy()
        return self._earlier_product.copy()

    def combination(self, points: Numbers, weights: Array) -> Array:
        """Kβ, for a β that is 0 except at these points."""
        room = len(self._store)
        if len(points) > room:
            first = self.combination(points[:room], weights[:room])
            return first + self.combination(points[room:], weights[room:])
        self.spend(len(points) * len(self.diagonal))
        places = self._fetch(points)
        if 4 * len(places) <= self._stored:
            return weights @ self._store[places]
        # Copying so many rows would be slower than multiplying the others by 0.
        return np.bincount(places, weights, self._stored) @ self._store[: self._stored]

    def block(self, rows: Numbers, columns: Numbers, dtype: type = float) -> Array:
        n = len(self.diagonal)
        if len(columns) == 1:  # K is symmetric, and this needs only one row
            return self._store[self._fetch(columns)[0], rows][:, None].astype(dtype)
        if len(rows) * len(columns) <= _BAND:
            return self._store.take(self._fetch(rows)[:, None] * n + columns).astype(
                dtype, copy=False
            )
        if len(rows) * len(columns) > _MAX_STORED_VALUES:
            raise OutOfBudget
        block: Array = np.empty((len(rows), len(columns)), dtype)
        for start in range(0, len(rows), len(self._store)):
            places = self._fetch(rows[start : start + len(self._store)])
            for i, place in enumerate(places.tolist(), start):
                block[i] = self._store[place].take(columns, mode="wrap")  # this mode checks least
        return block

    def squared_length(self, points: Numbers, weights: Numbers) -> Any:
        return weights @ self.combination(points, weights)[points]

    def inverse_with(self, D: Array) -> Callable[[Array], Array]:
        """The function r ↦ (K + diag D)⁻¹r."""
        return self.inverse_on(np.arange(len(D)), D)

    def inverse_on(self, points: Numbers, D: Array) -> Callable[[Array], Array]:
        """The same for K's block on these points, by Cholesky's factorisation: O(points³).

        A large block is tried in float32 first, which is twice as quick, and enough for a start.
        """
        diagonal = self.diagonal[points] + D + RIDGE * self.size[points] ** 2
        if len(points) > 200 and self._float32_is_enough:
            L, failed = self._cholesky(points, diagonal, np.float32, lapack.spotrf)
            # A pivot that is much smaller than its diagonal entry has lost that many digits.
            if not failed and (L.diagonal() ** 2 / diagonal).min() > 1e-3:
                return lambda r: FLOAT(blas.strsv(L, blas.strsv(L, r, lower=1), lower=1, trans=1))
            self._float32_is_enough = False
        L, failed = self._cholesky(points, diagonal, float, lapack.dpotrf)
        if failed:
            raise ArithmeticError  # the caller then stops at the best point that it has
        return lambda r: blas.dtrsv(L, blas.dtrsv(L, r, lower=1), lower=1, trans=1)

    def _cholesky(self, points: Numbers, diagonal: Array, dtype: type, routine: Callable) -> Any:
        block = self.block(points, points, dtype)
        block.flat[:: len(points) + 1] = diagonal
        return routine(block.T, lower=True, clean=False, overwrite_a=True)

    def _fetch(self, points: Numbers) -> Numbers:
        """Where these points' rows are in the store."""
        places = self._place[points]
        missing = points[places < 0]
        if not len(missing):
            return places
        if self._stored + len(missing) > len(self._store):
            self._place[:], self._stored, missing = -1, 0, points
        at_a_time = max(16, _BAND // len(self.diagonal))
        for start in range(0, len(missing), at_a_time):
            new = missing[start : start + at_a_time]
            self.spend(len(new) * self._row_cost)
            end = self._stored + len(new)
            self._store[self._stored : end] = self._rows_of(new)
            self._place[new] = np.arange(self._stored, end)
            self._stored = end
        return self._place[points]
