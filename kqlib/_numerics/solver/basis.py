"""The linear system of the free support vectors, kept solved as they come and go."""

import numpy as np
from scipy.linalg import lapack

from kqlib._numerics.solver.matrix import Matrix
from kqlib._numerics.solver.precision import FLOAT, Numbers


class Basis:
    """Affinely independent points, and a matrix R with RᵀR = H⁻¹, where H = K + ρ on them.

    Adding a constant ρ to K changes nothing while Σβ = 0, and makes H invertible.
    For f points, one more or one fewer costs O(f²), where starting afresh would cost O(f³).
    """

    def __init__(self, K: Matrix, candidates: Numbers) -> None:
        """Take as many of the candidates as are independent."""
        self.K = K
        self.points = candidates[:0]
        self.R = K.precision(np.zeros((0, 0)))
        candidates = K.spanning(candidates)
        if K.precision != FLOAT:
            K.require_budget(4 / 3 * len(candidates) ** 3)  # all that the loop will spend
            for j in candidates:
                self.add(j)
        elif len(candidates):
            self._add_all_at_once(candidates)

    def newton(self, descent: Numbers) -> Numbers:
        """The step for these points with K·step = descent − a constant, and Σ step = 0."""
        self.K.spend(3 * self.R.size)
        R_descent = self.R @ descent[self.points]
        R_ones = self.R.sum(axis=1)
        constant = R_descent @ R_ones / (R_ones @ R_ones)
        return _summing_to_zero((R_descent - R_ones * constant) @ self.R)

    def add(self, j: int) -> Numbers | None:
        """Add point j. If it depends on the others, return instead a step that leaves w alone."""
        K, points = self.K, np.append(self.points, j)
        K.spend(4 * len(points) ** 2)
        column = K.block(points, points[-1:])[:-1, 0] + K.typical
        # These weights give point j less its projection on the others, as in Gram–Schmidt.
        weights = np.append(-(self.R @ column @ self.R), K.precision(1.0))
        squared = K.squared_length(points, weights) + K.typical * weights.sum() ** 2
        round_off = K.precision.eps * (K.size[points] @ np.abs(weights)) ** 2
        if len(self.points) and not squared > round_off:
            return _summing_to_zero(weights)
        R = np.zeros((len(points), len(points)), self.R.dtype)
        R[:-1, :-1] = self.R
        R[-1] = weights / np.sqrt(squared)
        self.points, self.R = points, R
        return None

    def remove(self, i: int) -> None:
        """Make R's last row the only one that involves point i, and drop that row.

        A Householder reflection along v does so, and leaves RᵀR as it was.
        """
        self.K.spend(8 * self.R.size)
        others = self.points != i
        v = self.R[:, others.argmin()].copy()
        v[-1] += np.sqrt(v @ v) * (1 if v[-1] > 0 else -1)
        R = self.R[:, others]
        self.R = R[:-1] - np.outer(v[:-1], v @ R * (2 / (v @ v)))
        self.points = self.points[others]

    def _add_all_at_once(self, candidates: Numbers) -> None:
        """What `add` would give, at LAPACK's speed: the inverse of a Cholesky factor."""
        K = self.K
        K.spend(len(candidates) ** 3 / 10)
        L, failed = lapack.dpotrf(self._scaled_H(candidates), lower=True, overwrite_a=True)
        if failed or L.diagonal().min() < 1e-3:
            # Some may depend on the others. A slower factorisation sorts those to the end.
            H = self._scaled_H(candidates)
            L, order, rank, _ = lapack.dpstrf(H, tol=1e-13, lower=True, overwrite_a=True)
            L, candidates = np.tril(L[:rank, :rank]), candidates[order[:rank] - 1]  # counts from 1
        self.points = candidates
        self.R, _ = lapack.dtrtri(L, lower=True, overwrite_c=True)
        self.R /= K.size[candidates]

    def _scaled_H(self, points: Numbers) -> Numbers:
        """With a diagonal near 1, so that one tolerance suits all the points."""
        H = self.K.block(points, points)
        H += self.K.typical
        H /= self.K.size[points]
        H /= self.K.size[points, None]
        return H.T  # the same matrix, in the order that LAPACK can overwrite


def _summing_to_zero(step: Numbers) -> Numbers:
    """Take the last bit of rounding out of Σ step."""
    step[np.abs(step).argmax()] -= step.sum()
    return step
