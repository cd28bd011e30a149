"""The linear system of the free support vectors, kept solved as they come and go."""

import numpy as np
from scipy.linalg import lapack

from kqlib.svm._matrix import Matrix
from kqlib.svm._numbers import FLOAT, Numbers


class Basis:
    """Affinely independent points, and a matrix W with WᵀW = H⁻¹, where H = K + ρ on them.

    Adding a constant ρ to K changes nothing while Σβ = 0, and makes H invertible.
    For f points, one more or one fewer costs O(f²), where starting afresh would cost O(f³).
    """

    def __init__(self, K: Matrix, candidates: Numbers) -> None:
        """Take as many of the candidates as are independent."""
        self.K, self.points, self.W = K, candidates[:0], K.precision(np.zeros((0, 0)))
        candidates = K.spanning(candidates)
        if K.precision != FLOAT:
            for j in candidates:
                self.add(j)
        elif len(candidates):  # the same, at LAPACK's speed
            K.spend(len(candidates) ** 3 / 10)
            size = K.size[candidates]
            H = K.block(candidates, candidates)
            H += K.typical
            H /= size
            H /= size[:, None]
            L, order, rank, _ = lapack.dpstrf(H.T, tol=1e-13, lower=True, overwrite_a=True)
            self.points = candidates[order[:rank] - 1]
            self.W = np.tril(lapack.dtrtri(L[:rank, :rank], lower=True, overwrite_c=True)[0])
            self.W /= K.size[self.points]

    def newton(self, pull: Numbers) -> Numbers:
        """The step for these points with K·step = pull − a constant, and Σ step = 0."""
        self.K.spend(3 * self.W.size)
        a, ones = self.W @ pull[self.points], self.W.sum(axis=1)
        return _summing_to_zero((a - ones * (a @ ones / (ones @ ones))) @ self.W)

    def add(self, j: int) -> Numbers | None:
        """Add point j. If it depends on the others, return instead a step that leaves w alone."""
        K, points = self.K, np.append(self.points, j)
        K.spend(4 * len(points) ** 2)
        column = K.block(points, points[-1:])[:-1, 0] + K.typical
        weights = np.append(-(self.W @ column @ self.W), K.precision(1.0))  # j less its projection
        squared = K.squared(points, weights) + K.typical * weights.sum() ** 2
        rounding = K.precision.eps * (K.size[points] @ np.abs(weights)) ** 2
        if len(self.points) and not squared > rounding:
            return _summing_to_zero(weights)
        W = np.zeros((len(points), len(points)), self.W.dtype)
        W[:-1, :-1], W[-1] = self.W, weights / np.sqrt(squared)
        self.points, self.W = points, W
        return None

    def remove(self, i: int) -> None:
        """Reflect W so that only its last row involves point i, and drop that row."""
        self.K.spend(8 * self.W.size)
        others = self.points != i
        v, W = self.W[:, others.argmin()].copy(), self.W[:, others]
        v[-1] += np.sqrt(v @ v) * (1 if v[-1] > 0 else -1)
        self.points, self.W = self.points[others], W[:-1] - np.outer(v[:-1], v @ W * (2 / (v @ v)))


def _summing_to_zero(step: Numbers) -> Numbers:
    """Take the last bit of rounding out of Σ step."""
    step[np.abs(step).argmax()] -= step.sum()
    return step
