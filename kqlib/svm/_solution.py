"""From a Gram matrix to a checked solution: the one call that the estimator makes."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kqlib._inputs import Array
from kqlib.svm._dual import solve_dual
from kqlib.svm._polish import polish

_WARN_ABOVE, _REFUSE_ABOVE = 1e-6, 1e-2  # errors in the decision function; the margin is at ±1


@dataclass(frozen=True, eq=False)
class Solution:
    alpha: Array
    bias: float
    decision: Array  # f at the training points
    w_norm: float
    kkt_residual: float


def solve(K: Array, y: Array, C: float) -> Solution:
    """Solve the dual, find the bias, and measure how well the KKT conditions hold."""
    alpha = polish(K, y, C, solve_dual(K, y, C))
    unbiased = K @ (alpha * y)
    bias = _bias(y - unbiased, alpha, y, C)
    decision = unbiased + bias
    residual = _kkt_residual(y * decision, alpha, y, C)
    rounding = np.finfo(float).eps * (np.abs(K) @ alpha).max()
    _require_accuracy(max(residual, rounding))
    w_squared = (alpha * y) @ unbiased
    w_norm = math.sqrt(w_squared) if w_squared > rounding * alpha.sum() else 0.0
    return Solution(alpha, bias, decision, w_norm, residual)


def _bias(wish: Array, alpha: Array, y: Array, C: float) -> float:
    """A free vector has y·f = 1, which fixes b. With none, take the middle of the range."""
    free = (alpha > 0) & (alpha < C)
    if free.any():
        return float(wish[free].mean())
    from_below = (alpha == 0) == (y > 0)  # these points need b ≥ wish, the others b ≤ wish
    return float(wish[from_below].max(initial=-np.inf) + wish[~from_below].min(initial=np.inf)) / 2


def _kkt_residual(yf: Array, alpha: Array, y: Array, C: float) -> float:
    """The worst breach of: y·f ≥ 1 where α < C, y·f ≤ 1 where α > 0, and Σαy = 0."""
    too_close = (1 - yf[alpha < C]).max(initial=0)
    too_far = (yf[alpha > 0] - 1).max(initial=0)
    imbalance = abs(alpha @ y) / (alpha.sum() or 1)
    return float(max(too_close, too_far, imbalance))


def _require_accuracy(error: float) -> None:
    advice = "Standardise the features, or use a smaller C or a lower degree."
    if not error <= _REFUSE_ABOVE:
        raise ValueError(
            "This SVM cannot be solved accurately in floating point: the kernel values are too "
            f"large or too uneven for this C. {advice}"
        )
    if error > _WARN_ABOVE:
        message = f"This SVM's decision values are only accurate to about {error:.0e}. {advice}"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
