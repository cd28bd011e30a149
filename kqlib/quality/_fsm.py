"""The feature-space measure."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib.kernels import Kernel, Linear
from kqlib.quality._matrix import Derivative, Gram
from kqlib.quality._shared import NoDerivativeError, center_weights, gram_and_signs


def fsm(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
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
    distance = math.sqrt(K.squared_length(w))
    if distance == 0:
        return math.inf
    p = K @ w / distance
    return float(p[y > 0].std(ddof=1) + p[y < 0].std(ddof=1)) / distance


def fsm_derivative(K: Gram, y: Array) -> Derivative:
    """∂FSM/∂K = ((vwᵀ + wvᵀ)/2 − FSM·wwᵀ) / wᵀKw

    On class c, v = b / (‖b‖ √(n_c − 1)), where b is Kw less its mean over the class.
    """
    Q, w, v, kink = fsm(K, y), center_weights(y), np.zeros(len(y)), None
    if math.inf == Q:
        raise NoDerivativeError("FSM is infinite here, because the class centres coincide")
    Kw, distance_squared = K @ w, K.squared_length(w)
    for c in (y > 0, y < 0):
        b = Kw[c] - Kw[c].mean()
        if K.above_rounding(largest := np.abs(b).max()):
            v[c] = b / largest / (np.linalg.norm(b / largest) * math.sqrt(len(b) - 1))
        else:
            kink = "FSM has a corner here, like |x| at 0, because a class has no variance"
    left = np.column_stack([v / 2 - Q * w, w / 2]) / distance_squared
    return Derivative(Q, left, np.column_stack([w, v]), kink=kink)
