"""Finish the dual problem exactly, by an active-set method.

cvxopt ends near the optimum. Once we know which multipliers sit on a limit, the others, the
*free* ones, solve a linear system. So: solve it, stop at any limit in the way, free the
multiplier that most wants to leave its limit, and repeat. From cvxopt's answer this takes a
few steps.

The work is in β = y·α, where the problem reads: minimise ½βᵀKβ − yᵀβ, with Σβ = 0 and
low ≤ β ≤ high. Minus its gradient, y − Kβ, is the bias that would put each point exactly on
its edge of the margin, so it is called `wish` here. At the optimum one bias suits all points.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpstrf

from kqlib._inputs import Array

_EPS = float(np.finfo(float).eps)


def polish(K: Array, y: Array, C: float, alpha: Array) -> Array:
    """Return the optimal α, starting from any α between 0 and C."""
    low, high = np.where(y > 0, 0, -C), np.where(y > 0, C, 0)
    beta = _balanced(y * alpha, low, high)
    if beta @ K @ beta / 2 - y @ beta > 0:  # a worse start than α = 0
        beta[:] = 0
    size = np.sqrt(K.diagonal().clip(0))  # |Kᵢⱼ| ≤ sizeᵢ·sizeⱼ
    for _ in range(100 + 20 * len(y)):
        wish = y - K @ beta
        noise = 4 * _EPS * (1 + size * (size @ np.abs(beta)))
        rise = np.where(beta < high, wish - noise, -np.inf)
        fall = np.where(beta > low, wish + noise, np.inf)
        if rise.max() <= fall.min():
            break
        moving = (low < beta) & (beta < high)
        if not moving.any():
            moving[[rise.argmax(), fall.argmin()]] = True
        elif rise[moving].max() <= fall[moving].min():  # the free points agree: let one more in
            bias = (rise[moving].max() + fall[moving].min()) / 2
            moving[np.maximum(rise - bias, bias - fall).argmax()] = True
        step = _direction(K[np.ix_(moving, moving)], wish[moving], noise[moving])
        if not _advance(beta, moving, step, K, wish, low, high):
            pair = np.zeros(len(y))  # rounding spoilt the step; the worst pair can always move
            pair[rise.argmax()], pair[fall.argmin()] = 1, -1
            if not _advance(beta, pair != 0, pair[pair != 0], K, wish, low, high):
                break
    return _without_dust(np.abs(beta), C, size)


def _balanced(beta: Array, low: Array, high: Array) -> Array:
    """Restore Σβ = 0 by shrinking multipliers on the heavier side, free ones first."""
    for i in np.argsort((beta == low) | (beta == high), kind="stable"):
        excess = beta.sum()
        if abs(excess) <= _EPS * np.abs(beta).sum():
            break
        if beta[i] * excess > 0:
            beta[i] -= np.sign(excess) * min(abs(excess), abs(beta[i]))
    return beta


def _direction(K: Array, wish: Array, noise: Array) -> Array:
    """Newton's step with Σ step = 0 or, if the objective has no minimum, a flat way downhill."""
    # The first multiplier balances the others, so they see the points relative to the first.
    H = K[1:, 1:] - K[1:, :1] - K[:1, 1:] + K[0, 0]
    pull = wish[1:] - wish[0]
    factor, order, rank, _ = dpstrf(H, tol=4 * _EPS * K.diagonal().max())
    basis, dependent = order[:rank] - 1, order[rank:] - 1
    cholesky = (factor[:rank, :rank], False)
    step = np.zeros(len(pull))
    step[basis] = cho_solve(cholesky, pull[basis]) if rank else 0
    unmet = (pull - H @ step)[dependent]
    if np.any(np.abs(unmet) > noise[1:][dependent] + noise[0]):
        step[dependent] = unmet
        step[basis] = -cho_solve(cholesky, H[np.ix_(basis, dependent)] @ unmet) if rank else 0
    return np.append(-step.sum(), step)


def _advance(
    beta: Array,
    moving: NDArray[np.bool],
    step: Array,
    K: Array,
    wish: Array,
    low: Array,
    high: Array,
) -> bool:
    """Move β along `step` to the lowest point or to the first limit. Say whether it moved."""
    start, limit = beta[moving], np.where(step > 0, high[moving], low[moving])
    slope = (wish[moving] - wish[moving].mean()) @ step
    curvature = step @ K[np.ix_(moving, moving)] @ step
    room = np.divide(limit - start, step, out=np.full(len(step), np.inf), where=step != 0)
    length = min(room.min(), slope / curvature if curvature > 0 else np.inf)
    if slope <= 0 or not 0 < length < np.inf:
        return False
    end = np.where(room <= length, limit, start + length * step)
    beta[moving] = end.clip(low[moving], high[moving])
    return bool(np.any(beta[moving] != start))


def _without_dust(alpha: Array, C: float, size: Array) -> Array:
    """Put on its limit each multiplier that only rounding keeps off it."""
    dust = np.minimum(1e-12 * alpha.max(), 1e-12 / (size * size.max()).clip(1e-300))
    alpha[alpha <= dust] = 0
    alpha[C - alpha <= np.maximum(dust, 8 * _EPS * alpha)] = C
    return alpha
