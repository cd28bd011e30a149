"""The class separability measure, and the two scatters that it compares: lesson 11."""

import math
from dataclasses import dataclass

import numpy as np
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
    """‖φ⁺ − φ⁻‖². With more classes, the mean of that over pairs of them, weighted by n_c·n_c′."""

    def __repr__(self) -> str:
        rounded = {name: float(f"{value:.6g}") for name, value in vars(self).items()}
        fields = ", ".join(f"{name}={value}" for name, value in rounded.items())
        return f"Scatter({fields})"


def scatter(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> Scatter:
    """The scatter in feature space, where φ_c is the centre of class c and φ̄ that of all points.

        within  = Σ_c Σ_{i in c} ‖φ(xᵢ) − φ_c‖²  =  Σ_c (trace K_cc − n_c · mean K_cc)
        between = Σ_c n_c ‖φ_c − φ̄‖²             =  Σ_c n_c · mean K_cc − n · mean K

    There may be any number of classes. With two, between = (n⁺n⁻ / n) ‖φ⁺ − φ⁻‖².

    >>> scatter([[0], [2], [4], [6]], [-1, -1, 1, 1])
    Scatter(within=4.0, between=16.0, center_distance_squared=16.0)
    >>> scatter([[0], [2], [4], [6], [8], [10]], ["a", "a", "b", "b", "c", "c"])
    Scatter(within=6.0, between=64.0, center_distance_squared=32.0)
    """
    K, y = gram_and_labels(X, y, kernel, up_to_shift=True, any_classes=True)
    n = len(y)
    classes, sizes = np.unique(y, return_counts=True)

    within = 0.0
    block_means = []  # each mean K_cc: a⁺⁺ and a⁻⁻ in lesson 11
    for c, n_c in zip(classes, sizes):
        members = y == c
        block_mean = K.sums_over_own_class[members].mean() / n_c
        block_means.append(block_mean)
        variance = K.diagonal[members].mean() - block_mean
        if variance > K.round_off:  # anything smaller is only rounding error
            within += float(n_c * variance)

    if len(classes) == 2:
        D_squared = K.quadratic_form(center_weights(y))  # vᵀKv = ‖φ⁺ − φ⁻‖²
        return Scatter(within, _size_factor(y) * D_squared, D_squared)

    mean_K = np.mean(K @ np.ones(n)) / n
    between = float(sizes @ block_means - n * mean_K)
    if between <= n * K.round_off:
        between = 0.0
    pairs = int(sizes @ (n - sizes)) / 2  # of points from different classes: n⁺n⁻ if there are two
    return Scatter(within, between, n * between / pairs)


def csm(X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str = Linear()) -> float:
    """The class separability measure, 0 or more. Higher is better.

        CSM = between-class scatter / within-class scatter        (see `scatter`)

    There may be any number of classes. CSM is infinite when each class is a single spot, and an
    error when all are the same spot.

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
