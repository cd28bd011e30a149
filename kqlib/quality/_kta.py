"""Kernel target alignment: lesson 10."""

from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib._numerics import Gram, MovingPoints, Ratio, Structured, outer
from kqlib.kernels import Kernel, Linear
from kqlib.quality._measure import DEFINITIONS, Definition, gram_and_labels


def kta(
    X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear(), *, centered: bool = False
) -> float:
    """The cosine between K and the ideal matrix yyᵀ, from 0 to 1. Higher is better.

        KTA = yᵀKy / (n ‖K‖),    where ‖K‖ = √Σᵢⱼ Kᵢⱼ²

    With `centered`, the feature vectors and the labels first have their means subtracted, so
    that a shift in feature space changes nothing. A matrix of zeros has no angle: an error.

    >>> round(kta([[1, 0.2], [0.2, 1]], [1, -1], "precomputed"), 4)
    0.5547
    """
    # K acts as the matrix kernel(X), but is never stored whole. y is now ±1, unless centred.
    K, y = _centered(X, y, kernel) if centered else gram_and_labels(X, y, kernel)
    if K.norm == 0:
        raise ValueError(
            "KTA is undefined: the kernel matrix is all zeros, because the kernel maps every point "
            "to the same place. Check that the points differ and that the kernel suits their scale."
        )
    yKy = K.quadratic_form(y)  # y @ K @ y
    n = float(y @ y)  # ‖yyᵀ‖. For labels ±1 that is len(y), but not for centred ones.
    return min(yKy / (n * K.norm), 1.0)  # rounding must not push a cosine above 1


def kta_derivative(K: Gram, y: Array, Q: float) -> Structured:
    """∂KTA/∂K = yyᵀ / (n‖K‖) − KTA·K / ‖K‖²"""
    if Q == 0 or Q > 1 - 1e-15:  # at its lowest or highest, KTA is level
        return 0 * outer(y, y)
    return (outer(y, y) / len(y) - Q * K / K.norm) / K.norm


def kta_ratio(points: MovingPoints, y: Array) -> Ratio:
    """KTA = ‖Σᵢ yᵢ φ(xᵢ)‖² / (n‖K‖)"""
    return Ratio(points.combination(y).squared_norm(), points.gram_norm() * len(y))


DEFINITIONS[kta] = Definition(
    kta_derivative, kta_ratio, higher_is_better=True, ignores_shift=False, at_most=1.0
)


def _centered(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str) -> tuple[Gram, Array]:
    """K and y, with the mean taken from the feature vectors and from the labels."""
    K, y = gram_and_labels(X, y, kernel, up_to_shift=True)
    return K.centered(), y - y.mean()
