"""Kernel target alignment."""

import numpy as np
from numpy.typing import ArrayLike

from kqlib.kernels import Kernel, Linear
from kqlib.quality._shared import above_rounding, gram_and_signs


def kta(
    X: ArrayLike, y: ArrayLike, kernel: Kernel | str = Linear(), *, centered: bool = False
) -> float:
    """The cosine between K and the ideal matrix yyᵀ, from 0 to 1. Higher is better.

        KTA = Σᵢⱼ Kᵢⱼ yᵢ yⱼ / (n √Σᵢⱼ Kᵢⱼ²)

    With `centered`, the feature vectors and the labels first have their means subtracted, so
    that a shift of the data changes nothing. A matrix of zeros has no direction: an error.

    >>> round(kta([[1, 0.2], [0.2, 1]], [1, -1], "precomputed"), 4)
    0.5547
    """
    K, y = gram_and_signs(X, y, kernel, may_shift=centered)
    if centered:
        spread = above_rounding(K.diagonal().mean() - K.mean(), K)
        K = (K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()) * (spread > 0)
        y = y - y.mean()
    if not K.any():
        raise ValueError(
            "KTA is undefined: the kernel matrix is all zeros, because the kernel maps every point "
            "to the same place. Check that the points differ and that the kernel suits their scale."
        )
    K = K / np.abs(K).max()  # changes no cosine, and keeps tiny values from vanishing when squared
    return float(np.clip(y @ K @ y / (y @ y * np.linalg.norm(K)), 0, 1))
