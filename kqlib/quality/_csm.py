"""The class separability measure, and the two scatters that it compares: lesson 11."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from kqlib._inputs import Array
from kqlib._numerics import (
    Gram,
    MovingPoints,
    NoDerivativeError,
    Ratio,
    Structured,
    identity,
    outer,
)
from kqlib.kernels import Kernel, Linear
from kqlib.quality._measure import (
    DEFINITIONS,
    Definition,
    center_weights,
    class_sizes,
    gram_and_labels,
)


@dataclass(frozen=True)
class Scatter:
    """How the points spread in feature space, within and between the classes."""

    within: float
    between: float
    center_distance_squared: float

    def __repr__(self) -> str:
        rounded = {name: float(f"{value:.6g}") for name, value in vars(self).items()}
        fields = ", ".join(f"{name}={value}" for name, value in rounded.items())
        return f"Scatter({fields})"


def scatter(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> Scatter:
    """The scatter in feature space, where φ_c is the centre of class c and φ̄ that of all points.

        within  = Σ_c Σ_{i in c} ‖φ(xᵢ) − φ_c‖²  =  Σ_c (trace K_cc − n_c · mean K_cc)
        between = Σ_c n_c ‖φ_c − φ̄‖²             =  (n⁺n⁻ / n) ‖φ⁺ − φ⁻‖²

    >>> scatter([[0], [2], [4], [6]], [-1, -1, 1, 1])
    Scatter(within=4.0, between=16.0, center_distance_squared=16.0)
    """
    K, y = gram_and_labels(X, y, kernel, up_to_shift=True)
    within = 0.0
    for members in (y > 0, y < 0):
        n_c = int(members.sum())
        row_sums = K @ members  # True counts as 1, so this is K[:, members].sum(axis=1)
        block_mean = row_sums[members].mean() / n_c  # a⁺⁺ or a⁻⁻ in lesson 11
        variance = K.diagonal[members].mean() - block_mean
        if variance > K.round_off:  # anything smaller is only rounding error
            within += n_c * float(variance)
    D_squared = K.quadratic_form(center_weights(y))  # vᵀKv = ‖φ⁺ − φ⁻‖²
    between = _size_factor(y) * D_squared
    return Scatter(within, between, D_squared)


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


def csm_derivative(K: Gram, y: Array, Q: float) -> Structured:
    """∂CSM/∂K = ((n⁺n⁻/n) vvᵀ − CSM·M) / s_w,    where M = ∂s_w/∂K"""
    if math.isinf(Q):
        raise NoDerivativeError("CSM is infinite here, because each class is a single spot")
    v = center_weights(y)
    if Q == 0:  # at its lowest, CSM is level
        return 0 * outer(v, v)
    M = identity(len(y))
    for members in (y > 0, y < 0):
        M = M - outer(members, members) / members.sum()
    return (_size_factor(y) * outer(v, v) - Q * M) / scatter(K, y).within


def csm_ratio(points: MovingPoints, y: Array) -> Ratio:
    """CSM = (√s_b / √s_w)², and √s_w is the length of all the deviations φ(xᵢ) − φ_c together."""
    D = points.combination(center_weights(y)).norm()
    return Ratio(D * math.sqrt(_size_factor(y)), points.deviations(y).norm(), power=2)


DEFINITIONS[csm] = Definition(csm_derivative, csm_ratio, higher_is_better=True, ignores_shift=True)


def _size_factor(y: Array) -> float:
    """n⁺n⁻ / n"""
    n_plus, n_minus = class_sizes(y)
    return n_plus * n_minus / len(y)
