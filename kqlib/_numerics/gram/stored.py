"""The Gram matrix of a user's own kernel, whose derivatives must be found by differences."""

from contextlib import suppress

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics.gram.structured import NoDerivativeError, Structured
from kqlib._numerics.gram.tiles import PointsGram
from kqlib._numerics.kernel_matrix import evaluate
from kqlib._progress import tracked


class StoredGram(PointsGram):
    """The whole matrix K = kernel(X, X), held in memory."""

    def __init__(self, K: Array, X: Array, y: Array, kernel: object) -> None:
        super().__init__(y, K.diagonal(), K.diagonal().mean())
        self._K, self._X, self._kernel = K, X, kernel

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._K[rows, columns]

    def _weighted_gradients(self, W: Structured) -> Array:
        weights = self._tile_of(W, slice(None), slice(None))
        K = evaluate(self._kernel, self._X, self._X)  # as the kernel gives it, perhaps in float32
        features = tracked(range(self._X.shape[1]), "Gradient")
        return np.column_stack([np.sum(weights * self._slopes(K, k), axis=1) for k in features])

    def _slopes(self, K: Array, feature: int) -> Array:
        """∂k(x, z)/∂x[feature] for every pair, by the five-point rule.

        The step shrinks until the kernel looks like a parabola over it, which a corner never does.
        The diagonal may have a corner: exp(−|x − z|) does, but there x and z move together.
        """
        X = self._X
        spreads = np.ptp(X, axis=0)
        widest = spreads.max() or np.abs(X).max() or 1.0
        step = 2.0 ** np.round(np.log2(widest / 1000))  # a power of 2 is added with little rounding
        precision = np.finfo(np.float32 if K.dtype == np.float32 else float).eps
        round_off = 1000 * precision * np.abs(K).max()
        off_diagonal = ~np.eye(len(X), dtype=bool)
        while step > 1e-7 * (spreads[feature] or widest):
            with suppress(ValueError):  # a long step may leave the kernel's domain
                a, b, c, d = (self._moved(feature, t * step) for t in (-2, -1, 1, 2))
                # On a parabola, the second difference over twice the step is four times as large.
                narrow = (b + c - 2.0 * K)[off_diagonal]
                wide = (a + d - 2.0 * K)[off_diagonal]
                if np.abs(wide - 4 * narrow).max() <= 1e-4 * np.abs(narrow).max() + round_off:
                    return (8 * (c - b) - (d - a)) / (12 * step)
            step /= 8
        raise NoDerivativeError(
            f"The kernel is not smooth in column {feature} (counting from 0) at these points"
        )

    def _moved(self, feature: int, step: float) -> Array:
        """k(x, z) for every pair, with x moved along one feature."""
        moved = self._X.copy()
        moved[:, feature] += step
        return evaluate(self._kernel, moved, self._X).astype(float)
