"""Starting points for the polish: from cvxopt, or from the fit before."""

import math

import numpy as np
from scipy.linalg import qr

from kqlib._inputs import Array
from kqlib.svm._dual import solve_dual
from kqlib.svm._matrix import Dense, Factored
from kqlib.svm._polish import DROWNED, polish

_SOFTEST, _HARDEST = 1e-2, 1e7  # cvxopt is reliable for n·C·K above the one, and C·K below the other


def cold_start(K: Dense | Factored, y: Array, C: float) -> Array:
    """Solve the nearest problem that cvxopt can handle. Mostly that is the problem itself."""
    tame_K = _tamed(K, C) if isinstance(K, Factored) and math.isfinite(C) else K
    typical = tame_K.typical
    tame_C = min(max(C, _SOFTEST / typical / len(y)), _HARDEST / typical)
    try:
        alpha = solve_dual(tame_K, y, tame_C)
    except (ValueError, ArithmeticError):  # cvxopt's first factorisation broke down
        return np.zeros(len(y))
    if (tame_K, tame_C) != (K, C) and math.isfinite(C):  # steps here are cheaper than in decimals
        alpha = np.abs(polish(tame_K, y, tame_C, alpha).beta)
    alpha = adapted(alpha, tame_C, K, y, C)
    flexible = isinstance(K, Dense) or len(y) < 10 * K.Z.shape[1]
    if flexible and not K.noise(alpha).min() < DROWNED:  # so large a C may well bind no point
        return np.zeros(len(y))
    return alpha


def adapted(alpha: Array, old_C: float, K: Dense | Factored, y: Array, C: float) -> Array:
    """Carry α over to another C or K. What was on a limit is likely to stay there."""
    at_C = alpha == old_C
    if at_C.any() and math.isinf(C):
        return np.zeros(len(y))
    if at_C.any() or alpha.max() > C:
        return alpha / (old_C if at_C.any() else alpha.max()) * C
    best = alpha.sum() / ((alpha * y) @ K.times(alpha * y))  # the best multiple of this α
    return alpha * best if 0 < best < 0.5 else alpha


def _tamed(K: Factored, C: float) -> Factored:
    """Shrink the directions in which the features are huge. Either way, w is all but free there."""
    cap = math.sqrt(min(len(K.Z), 1000) * _HARDEST / C / K.Z.shape[1]) / 2
    if K.diagonal.sum() <= cap**2:
        return K
    Q, R, _ = qr(K.Z, mode="economic", pivoting=True)
    extent = np.abs(R.diagonal())
    return Factored(Q @ (R * (cap / extent.clip(cap))[:, None]), K.precision, K.budget)
