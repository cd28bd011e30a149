"""Starting points for the active-set method: from cvxopt, or from the fit before.

That method reaches the optimum from any start, so nothing here affects the answer, only the time.
"""

import math

import numpy as np
from scipy.linalg import qr

from kqlib._inputs import Array
from kqlib._numerics.solver.active_set import MAX_ROUND_OFF, active_set_method
from kqlib._numerics.solver.interior_point import interior_point
from kqlib._numerics.solver.matrix import Dense, Factored

_SOFTEST = 1e-2  # cvxopt is reliable while n·C·Kᵢᵢ is above this,
_HARDEST = 1e7  # and while C·Kᵢᵢ is below this


def on_limits(alpha: Array, C: float) -> Array:
    """The plain QP's α, with the multipliers that are very near 0 or C set to it."""
    near = 1e-4 * alpha.max()
    return np.select([alpha < near, alpha > C - near], [0, C], alpha)


def cold_start(K: Dense | Factored, y: Array, C: float) -> Array:
    """Solve the nearest problem that cvxopt can handle. Mostly that is the problem itself."""
    n = len(y)
    if isinstance(K, Dense) and n >= 500:
        K = _low_rank(K) or K
    easy_K = _better_scaled(K, C) if isinstance(K, Factored) and math.isfinite(C) else K
    easy_C = min(max(C, _SOFTEST / easy_K.typical / n), _HARDEST / easy_K.typical)
    try:
        alpha = _solve_on_likely_support(easy_K, y, easy_C)
    except (ValueError, ArithmeticError):  # cvxopt's first factorisation broke down
        return np.zeros(n)
    if (easy_K, easy_C) != (K, C) and math.isfinite(C):
        # The real problem may need decimals, so first take the steps that floats can.
        alpha = np.abs(active_set_method(easy_K, y, easy_C, alpha).beta)
    alpha = warm_start(alpha, easy_C, K, y, C)

    # With features enough to separate the classes, the true α may be far below a huge C.
    may_be_separable = isinstance(K, Dense) or n < 10 * K.Z.shape[1]
    if may_be_separable and not K.round_off(alpha).min() < MAX_ROUND_OFF:
        return np.zeros(n)
    return alpha


def warm_start(alpha: Array, old_C: float, K: Dense | Factored, y: Array, C: float) -> Array:
    """Carry α over to another C or K. What was on a limit is likely to stay there."""
    if np.any(alpha == old_C):
        return np.zeros(len(y)) if math.isinf(C) else alpha / old_C * C
    if alpha.max() > C:
        return alpha / alpha.max() * C
    beta = alpha * y
    best_multiple = alpha.sum() / (beta @ K.times(beta))  # of α, for the dual objective
    return alpha * best_multiple if 0 < best_multiple < 0.5 else alpha


def _low_rank(K: Dense) -> Factored | None:
    """A few features that give K to 12 digits, if there are such: pivoted Cholesky."""
    n = len(K.K)
    Z = np.zeros((n // 6, n))
    unexplained = K.diagonal.copy()  # the diagonal of K − ZᵀZ
    for rank in range(len(Z)):
        i = unexplained.argmax()
        if unexplained[i] <= 1e-12 * K.typical:
            return Factored(Z[:rank].T, K.precision, K.budget) if rank else None
        Z[rank] = (K.K[i] - Z[:rank, i] @ Z[:rank]) / math.sqrt(unexplained[i])
        unexplained -= Z[rank] ** 2
        K.spend(rank * n)
    return None


def _solve_on_likely_support(K: Dense | Factored, y: Array, C: float) -> Array:
    """A dense solve costs n³, yet only support vectors matter. Let a sample show where they are."""
    if isinstance(K, Factored) or len(y) < 300:
        return interior_point(K, y, C)
    chosen = np.concatenate([np.flatnonzero(y == label)[::4] for label in (-1, 1)])
    for attempt in range(5):
        alpha = np.zeros(len(y))
        alpha[chosen] = interior_point(Dense(K.block(chosen, chosen), K.budget), y[chosen], C)
        gradient = K.times(alpha * y) - y
        free = (alpha > 0) & (alpha < C)
        bias = -np.median(gradient[free if free.any() else chosen])
        yf = 1 + y * (gradient + bias)
        violators = np.sum((alpha == 0) & (yf < 0.999))
        if violators < 30:  # the active-set method takes in so few quickly
            return alpha
        near_margin = np.flatnonzero((alpha > 0) | (yf < 1.2))
        chosen = np.union1d(near_margin, chosen) if attempt else near_margin
        if len(chosen) > 0.85 * len(y) or len(np.unique(y[chosen])) == 1:
            break
    return interior_point(K, y, C)


def _better_scaled(K: Factored, C: float) -> Factored:
    """Shrink the directions in which the features are huge.

    In such a direction a tiny w is enough, so ½‖w‖² hardly counts, before or after shrinking.
    """
    n, width = K.Z.shape
    longest = math.sqrt(min(n, 1000) * _HARDEST / C / width) / 2
    if K.diagonal.sum() <= longest**2:
        return K
    Q, R, _ = qr(K.Z, mode="economic", pivoting=True)
    lengths = np.abs(R.diagonal())
    factors = longest / np.maximum(lengths, longest)
    return Factored(Q @ (R * factors[:, None]), K.precision, K.budget)
