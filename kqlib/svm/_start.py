"""Starting points for the polish: from cvxopt, or from the fit before."""

import math

import numpy as np
from scipy.linalg import qr

from kqlib._inputs import Array
from kqlib.svm._dual import solve_dual
from kqlib.svm._matrix import Dense, Factored
from kqlib.svm._polish import DROWNED, polish

_SOFTEST = 1e-2  # cvxopt is reliable while n·C·Kᵢᵢ is above this,
_HARDEST = 1e7  # and C·Kᵢᵢ is below this


def cold_start(K: Dense | Factored, y: Array, C: float) -> Array:
    """Solve the nearest problem that cvxopt can handle. Mostly that is the problem itself."""
    if isinstance(K, Dense) and len(y) >= 500:
        K = _low_rank(K) or K
    tame_K = _tamed(K, C) if isinstance(K, Factored) and math.isfinite(C) else K
    typical = tame_K.typical
    tame_C = min(max(C, _SOFTEST / typical / len(y)), _HARDEST / typical)
    try:
        alpha = _solve_on_fewer(tame_K, y, tame_C)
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


def _low_rank(K: Dense) -> Factored | None:
    """A few features that give K to 12 digits, if there are such: pivoted Cholesky."""
    rest, Z = K.diagonal.copy(), np.zeros((len(K.K) // 6, len(K.K)))
    for rank in range(len(Z)):
        i = rest.argmax()
        if rest[i] <= 1e-12 * K.typical:
            return Factored(Z[:rank].T, K.precision, K.budget) if rank else None
        Z[rank] = (K.K[i] - Z[:rank, i] @ Z[:rank]) / math.sqrt(rest[i])
        rest -= Z[rank] ** 2
        K.spend(rank * len(rest))
    return None


def _solve_on_fewer(K: Dense | Factored, y: Array, C: float) -> Array:
    """A dense solve costs n³, yet only support vectors matter. Let a sample show where they are."""
    if isinstance(K, Factored) or len(y) < 300:
        return solve_dual(K, y, C)
    chosen = np.concatenate([np.flatnonzero(y == label)[::4] for label in (-1, 1)])
    for attempt in range(5):
        alpha = np.zeros(len(y))
        alpha[chosen] = solve_dual(Dense(K.block(chosen, chosen), K.budget), y[chosen], C)
        wish = y - K.times(alpha * y)
        free = (alpha > 0) & (alpha < C)
        yf = 1 + y * (np.median(wish[free if free.any() else chosen]) - wish)
        if np.sum((alpha == 0) & (yf < 0.999)) < 30:  # so few are left to the polish
            return alpha
        near = np.flatnonzero((alpha > 0) | (yf < 1.2))
        chosen = np.union1d(near, chosen) if attempt else near
        if len(chosen) > 0.85 * len(y) or np.ptp(y[chosen]) == 0:
            break
    return solve_dual(K, y, C)


def _tamed(K: Factored, C: float) -> Factored:
    """Shrink the directions in which the features are huge. Either way, w is all but free there."""
    cap = math.sqrt(min(len(K.Z), 1000) * _HARDEST / C / K.Z.shape[1]) / 2
    if K.diagonal.sum() <= cap**2:
        return K
    Q, R, _ = qr(K.Z, mode="economic", pivoting=True)
    extent = np.abs(R.diagonal())
    return Factored(Q @ (R * (cap / extent.clip(cap))[:, None]), K.precision, K.budget)
