"""Starting points for the active-set method: from cvxopt, or from the fit before.

That method reaches the optimum from any start, so nothing here affects the answer, only the time.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import qr

from kqlib._inputs import Array
from kqlib._numerics.solver.active_set import MAX_ROUND_OFF, active_set_method
from kqlib._numerics.solver.interior_point import interior_point
from kqlib._numerics.solver.limits import Constraints
from kqlib._numerics.solver.matrix import Factored, Matrix
from kqlib._numerics.solver.rows import Rows

_SOFTEST = 1e-2  # cvxopt is reliable while n·C·Kᵢᵢ is above this,
_HARDEST = 1e7  # and while C·Kᵢᵢ is below this
_TRIAL_RANK, _MAX_RANK = 60, 400


def on_limits(alpha: Array, caps: Array) -> Array:
    """The plain QP's α, with the multipliers that are very near 0 or their cap set to it."""
    near = 1e-4 * alpha.max()
    return np.select([alpha < near, alpha > caps - near], [0, caps], alpha)


def start_from_cvxopt(K: Rows | Factored, limits: Constraints) -> Array:
    """β for the nearest problem that cvxopt can handle. Mostly that is the problem itself."""
    y, C, n = limits.y, limits.C, len(limits.y)
    weight = limits.weights.mean()
    easy_K = _better_scaled(K, C * weight) if isinstance(K, Factored) and math.isfinite(C) else K
    unit = 1 / (easy_K.typical * weight)
    easy = replace(limits, C=min(max(C, _SOFTEST * unit / n), _HARDEST * unit))
    try:
        alpha = interior_point(easy_K, y, easy.caps)
    except (ValueError, ArithmeticError):  # cvxopt's first factorisation broke down
        return np.zeros(n)
    if (easy_K, easy.C) != (K, C) and math.isfinite(C):
        # The real problem may need decimals, so first take the steps that floats can.
        alpha = easy.alpha(active_set_method(easy_K, easy, easy.beta(alpha)).beta)
    beta = limits.beta(carried_over(alpha, easy.caps, K, limits))

    # With features enough to separate the classes, the true α may be far below a huge C.
    may_be_separable = isinstance(K, Rows) or n < 10 * K.Z.shape[1]
    if easy.C < C and may_be_separable and not K.round_off(beta).min() < MAX_ROUND_OFF:
        return np.zeros(n)
    return beta


def carried_over(alpha: Array, old_caps: Array, K: Matrix, limits: Constraints) -> Array:
    """Adapt α to other caps or another K. What was on a limit is likely to stay there."""
    caps = limits.caps
    if np.any((alpha == old_caps) & (alpha > 0)):
        if math.isinf(limits.C):
            return np.zeros(len(alpha))
        return np.where(alpha > 0, alpha / old_caps * caps, 0)
    if np.any(alpha > caps):
        return alpha / (alpha / caps).max()
    beta = alpha * limits.y
    best_multiple = alpha.sum() / (beta @ K.times(beta))  # of α, for the dual objective
    return alpha * best_multiple if 0 < best_multiple < 0.5 else alpha


def low_rank(K: Rows) -> Factored | None:
    """A few features that give K to 12 digits, if there are such: pivoted Cholesky."""
    n = len(K.diagonal)
    Z = np.zeros((min(n // 6, _MAX_RANK), n))
    unexplained = K.diagonal.copy()  # the diagonal of K − ZᵀZ
    for rank in range(len(Z)):
        i = unexplained.argmax()
        if unexplained[i] <= 1e-12 * K.typical:
            return Factored(Z[:rank].T, K.precision, K.budget) if rank else None
        if rank == _TRIAL_RANK and unexplained.mean() > 1e-2 * K.typical:
            break  # at this rate, it would take too many
        row = K.combination(np.array([i]), np.ones(1))
        Z[rank] = (row - Z[:rank, i] @ Z[:rank]) / math.sqrt(unexplained[i])
        unexplained -= Z[rank] ** 2
        K.spend(rank * n)
    return None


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
