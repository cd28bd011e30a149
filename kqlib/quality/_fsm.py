"""The feature-space measure."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kqlib.kernels import Kernel, Linear
from kqlib.quality._shared import above_rounding, center_weights, gram_and_signs


def fsm(X: ArrayLike, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
    """The spread along the line between the class centres, over their distance. Lower is better.

        FSM = (√V⁺ + √V⁻) / ‖φ⁺ − φ⁻‖

    V⁺ and V⁻ are each class's variance (dividing by n_c − 1) of the projections pᵢ = φ(xᵢ)·e,
    where e is the unit vector from φ⁻ to φ⁺. FSM is infinite when the centres coincide, and an
    error when a class has only one point.

    >>> round(fsm([[0], [1], [2], [4], [5], [6]], [-1, -1, -1, 1, 1, 1]), 9)
    0.5
    """
    K, y = gram_and_signs(X, y, kernel, may_shift=True)
    if min(np.sum(y > 0), np.sum(y < 0)) < 2:
        raise ValueError(
            "FSM needs at least two points in each class, because one point has no variance. "
            "Add a point to the smaller class, or use KTA or CSM."
        )
    w = center_weights(y)
    distance = math.sqrt(above_rounding(float(w @ K @ w), K))
    if distance == 0:
        return math.inf
    p = K @ w / distance
    return float(p[y > 0].std(ddof=1) + p[y < 0].std(ddof=1)) / distance
