"""The feature-space measure: lesson 12."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib._numerics import Gram, MovingPoints, NoDerivativeError, Ratio, Structured, outer
from kqlib.kernels import Kernel, Linear
from kqlib.quality._measure import (
    DEFINITIONS,
    Definition,
    center_weights,
    class_sizes,
    gram_and_labels,
)


def fsm(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
    """The spread along the line between the class centres, over their distance. Lower is better.

        FSM = (s⁺ + s⁻) / D,    where D = ‖φ⁺ − φ⁻‖

    s⁺ and s⁻ are each class's standard deviation (dividing by n_c − 1) of the projections
    pᵢ = φ(xᵢ)·e, where e is the unit vector from φ⁻ to φ⁺. FSM is infinite when the centres
    coincide, and an error when a class has only one point.

    >>> round(fsm([[0], [1], [2], [4], [5], [6]], [-1, -1, -1, 1, 1, 1]), 9)
    0.5
    """
    K, y = gram_and_labels(X, y, kernel, up_to_shift=True)
    if min(class_sizes(y)) < 2:
        raise ValueError(
            "FSM needs at least two points in each class, because one point has no variance. "
            "Add a point to the smaller class, or use KTA or CSM."
        )
    v = center_weights(y)  # 1/n⁺ for a positive point, and −1/n⁻ for a negative one
    D = math.sqrt(K.quadratic_form(v))  # D² = v @ K @ v
    if D == 0:
        return math.inf
    p = K @ v / D
    s_plus = p[y > 0].std(ddof=1)
    s_minus = p[y < 0].std(ddof=1)
    return float(s_plus + s_minus) / D


def fsm_derivative(K: Gram, y: Array, Q: float) -> Structured:
    """∂FSM/∂K = ((uvᵀ + vuᵀ)/2 − FSM·vvᵀ) / D²,    where uᵢ = (pᵢ − p̄_c) / ((n_c − 1) s_c)"""
    if math.isinf(Q):
        raise NoDerivativeError("FSM is infinite here, because the class centres coincide")
    v = center_weights(y)
    D_squared = K.quadratic_form(v)
    Kv = K @ v
    u = np.zeros(len(y))
    for members in (y > 0, y < 0):
        deviations = Kv[members] - Kv[members].mean()  # D·(pᵢ − p̄_c). D cancels in u.
        if np.abs(deviations).max() > K.round_off:
            u[members] = _slopes_of_std(deviations)

    W = ((outer(u, v) + outer(v, u)) / 2 - Q * outer(v, v)) / D_squared
    if not (u[y > 0].any() and u[y < 0].any()):
        reason = "FSM has a corner here, like |x| at 0, because a class has no variance"
        raise NoDerivativeError(reason, smooth_part=W)
    return W


def fsm_ratio(points: MovingPoints, y: Array) -> Ratio:
    """FSM = (D·s⁺ + D·s⁻) / D², and D·s is the standard deviation of φ(xᵢ)·(φ⁺ − φ⁻)."""
    v = center_weights(y)
    step = points.combination(v)  # φ⁺ − φ⁻
    spread_plus, spread_minus = points.spreads_along(step, v, y)
    return Ratio(spread_plus + spread_minus, step.squared_norm())


DEFINITIONS[fsm] = Definition(fsm_derivative, fsm_ratio, higher_is_better=False, ignores_shift=True)


def _slopes_of_std(deviations: Array) -> Array:
    """∂s/∂pᵢ = (pᵢ − p̄) / ((n − 1) s), for the standard deviation s of the numbers p."""
    deviations = deviations / np.abs(deviations).max()  # or the squares of tiny ones would be 0
    n = len(deviations)
    s = math.sqrt(deviations @ deviations / (n - 1))
    return deviations / ((n - 1) * s)
