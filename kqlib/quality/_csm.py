"""The class separability measure, and the two scatters that it compares."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib.kernels import Kernel, Linear
from kqlib.quality._matrix import Derivative, Gram
from kqlib.quality._shared import NoDerivativeError, center_weights, gram_and_signs, harmonic_size


@dataclass(frozen=True)
class Scatter:
    """How the points spread in feature space, within and between the classes."""

    within: float
    between: float
    center_distance_squared: float

    def __repr__(self) -> str:
        parts = (f"{name}={float(f'{value:.6g}')}" for name, value in vars(self).items())
        return f"Scatter({', '.join(parts)})"


def scatter(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> Scatter:
    """The scatter in feature space, where φ_c is the centre of class c and φ that of all points.

        within  = Σ_c Σ_{i in c} ‖φ(xᵢ) − φ_c‖²  =  Σ_c (trace K_cc − n_c · mean K_cc)
        between = Σ_c n_c ‖φ_c − φ‖²             =  (n⁺n⁻ / n) ‖φ⁺ − φ⁻‖²

    >>> scatter([[0], [2], [4], [6]], [-1, -1, 1, 1])
    Scatter(within=4.0, between=16.0, center_distance_squared=16.0)
    """
    K, y = gram_and_signs(X, y, kernel, may_shift=True)
    within = 0.0
    for c in (y > 0, y < 0):
        block_mean = (K @ c)[c].mean() / c.sum()
        within += int(c.sum()) * K.above_rounding(K.diagonal[c].mean() - block_mean)
    distance_squared = K.squared_length(center_weights(y))
    return Scatter(within, harmonic_size(y) * distance_squared, distance_squared)


def csm(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
    """The class separability measure, 0 or more. Higher is better.

        CSM = between-class scatter / within-class scatter        (see `scatter`)

    It is infinite when each class is a single spot, and an error when both are the same spot.

    >>> csm([[0], [2], [4], [6]], [-1, -1, 1, 1])
    4.0
    """
    s = scatter(X, y, kernel)
    if s.within == s.between == 0:
        raise ValueError(
            "CSM is undefined (0/0): the kernel maps every point to the same place, as far as "
            "rounding can tell. Check that the points differ and that the kernel suits their scale."
        )
    return s.between / s.within if s.within else math.inf


def csm_derivative(K: Gram, y: Array) -> Derivative:
    """∂CSM/∂K = (h·wwᵀ − CSM·P) / within, where h = n⁺n⁻/n and P = I − Σ_c 1_c 1_cᵀ / n_c."""
    Q, within, w = csm(K, y), scatter(K, y).within, center_weights(y)
    if math.inf == Q:
        raise NoDerivativeError("CSM is infinite here, because each class is a single spot")
    columns = np.column_stack([w, y > 0, y < 0])
    factors = np.array([harmonic_size(y) * (Q > 0), Q / np.sum(y > 0), Q / np.sum(y < 0)])
    return Derivative(Q, columns * factors / within, columns, identity=-Q / within)
