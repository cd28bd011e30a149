"""Kernel target alignment."""

from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib.kernels import Kernel, Linear
from kqlib.quality._matrix import Derivative, Gram
from kqlib.quality._shared import gram_and_signs


def kta(
    X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear(), *, centered: bool = False
) -> float:
    """The cosine between K and the ideal matrix yyᵀ, from 0 to 1. Higher is better.

        KTA = Σᵢⱼ Kᵢⱼ yᵢ yⱼ / (n √Σᵢⱼ Kᵢⱼ²)

    With `centered`, the feature vectors and the labels first have their means subtracted, so
    that a shift of the data changes nothing. A matrix of zeros has no direction: an error.

    >>> round(kta([[1, 0.2], [0.2, 1]], [1, -1], "precomputed"), 4)
    0.5547
    """
    K, y = gram_and_signs(X, y, kernel, may_shift=centered)
    y, norm = (y - y.mean(), K.centered_norm()) if centered else (y, K.norm)
    if norm == 0:
        raise ValueError(
            "KTA is undefined: the kernel matrix is all zeros, because the kernel maps every point "
            "to the same place. Check that the points differ and that the kernel suits their scale."
        )
    return min(K.squared_length(y) / float(y @ y * norm), 1.0)


def kta_derivative(K: Gram, y: Array) -> Derivative:
    """∂KTA/∂K = yyᵀ / (n‖K‖) − KTA·K / ‖K‖²"""
    Q, column = kta(K, y), y[:, None]
    if Q == 0 or Q > 1 - 1e-15:  # the lowest and highest possible: level, whatever rounding says
        return Derivative(Q, 0 * column, column)
    return Derivative(Q, column / (len(y) * K.norm), column, unit_gram=-Q / K.norm)
