"""The class separability measure, and the two scatters that it compares."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kqlib.kernels import Kernel, Linear
from kqlib.quality._shared import above_rounding, center_weights, gram_and_signs


@dataclass(frozen=True)
class Scatter:
    """How the points spread in feature space, within and between the classes."""

    within: float
    between: float
    center_distance_squared: float


def scatter(X: ArrayLike, y: ArrayLike, kernel: Kernel | str = Linear()) -> Scatter:
    """The scatter in feature space, where φ_c is the centre of class c and φ that of all points.

        within  = Σ_c Σ_{i in c} ‖φ(xᵢ) − φ_c‖²  =  Σ_c (trace K_cc − n_c · mean K_cc)
        between = Σ_c n_c ‖φ_c − φ‖²             =  (n⁺n⁻ / n) ‖φ⁺ − φ⁻‖²

    >>> scatter([[0], [2], [4], [6]], [-1, -1, 1, 1])
    Scatter(within=4.0, between=16.0, center_distance_squared=16.0)
    """
    K, y = gram_and_signs(X, y, kernel, may_shift=True)
    n, positives, w = len(y), int(np.sum(y > 0)), center_weights(y)
    blocks = [K[np.ix_(c, c)] for c in (y > 0, y < 0)]
    within = sum(len(B) * above_rounding(B.diagonal().mean() - B.mean(), K) for B in blocks)
    distance_squared = above_rounding(float(w @ K @ w), K)
    return Scatter(within, positives * (n - positives) / n * distance_squared, distance_squared)


def csm(X: ArrayLike, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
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
