"""Finish the dual problem exactly, by an active-set method, in floats or in decimals.

The work is in β = y·α, where the problem reads: minimise ½βᵀKβ − yᵀβ, with Σβ = 0 and
low ≤ β ≤ high. Minus its gradient, y − Kβ, is the bias that would put each point exactly on
its edge of the margin: the point's *wish*. At the optimum the free points all wish for the same
bias, and the limits hold the others back. So: make the free points agree, which is a linear
system; move the multiplier that disagrees most, keeping that agreement; and repeat.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kqlib.svm._basis import Basis
from kqlib.svm._matrix import Matrix
from kqlib.svm._numbers import Numbers, Precision

EXACT = 1e-6  # in units of f, which is ±1 on the edges of the margin
DROWNED = 1e-2  # with this much rounding in f, further steps would be guesses


@dataclass(frozen=True, eq=False)
class Polished:
    precision: Precision
    beta: Numbers
    decision: Numbers  # f at the training points
    error: float = math.inf  # an estimate of how far f may be from the true optimum's
    residual: float = math.inf  # the worst breach of a KKT condition
    w_norm: float = 0.0
    w_known: bool = False  # to four digits at least

    @property
    def exact(self) -> bool:
        return self.error <= EXACT and self.w_known


def polish(K: Matrix, y: Numbers, C: Any, alpha: Numbers) -> Polished:
    """Go to the optimum from any α between 0 and C, or as near as the precision allows."""
    y, C, zero = K.precision(y), K.precision(C), K.precision(0.0)
    low, high = np.where(y > 0, zero, -C), np.where(y > 0, C, zero)
    beta = y * np.minimum(K.precision(alpha), C)
    _balance(K, beta, low, high)
    basis = Basis(K, np.flatnonzero((low < beta) & (beta < high)))
    repeats = 0  # whole Newton steps in a row, on the same free points
    for _ in range(200 + 50 * len(y)):
        K.spend(30 * len(y))
        sums = K.times(beta)
        if not len(basis.points):
            basis.add(_highest(y, sums, beta < high))
        first = basis.points[0]
        pull = (y - y[first]) - (sums - sums[first])  # in this order, ±1 cannot swamp a tiny Kβ
        noise = K.noise(beta)
        urge = np.abs(pull) - (noise + noise[first])
        if repeats < 3 and (urge[basis.points] > 0).any():
            moving, step, length = basis.points, basis.newton(pull), 1
        else:
            urge[np.where(pull > 0, beta == high, beta == low)] = 0
            urge[basis.points] = 0
            stranded = (urge > 0) & (low < beta) & (beta < high)  # free, yet not in the basis
            j = int((urge * stranded if stranded.any() else urge).argmax())
            if not urge[j] > 0:
                return _checked(K, y, beta, low, high, basis)
            moving, repeats = np.append(basis.points, j), 0
            flat = basis.add(j)
            if flat is None:
                step, length = basis.newton(pull), 1
            else:  # w does not change this way, so the objective falls until a limit stops it
                step, length = flat if flat @ pull[moving] > 0 else -flat, K.precision(math.inf)
            if not step[-1] * pull[j] > 0:  # its urge was only rounding
                return _checked(K, y, beta, low, high, basis)
        moved = _advance(K, beta, moving[step != 0], step[step != 0], length, low, high)
        if moved is None:
            break
        beta, repeats = moved, repeats + 1
        for i in basis.points[((beta == low) | (beta == high))[basis.points]]:
            basis.remove(i)
            repeats = 0
        _balance(K, beta, low, high)
    return Polished(K.precision, beta, sums)


def _advance(
    K: Matrix, beta: Numbers, at: Numbers, step: Numbers, length: Any, low: Numbers, high: Numbers
) -> Numbers | None:
    """β + length·step, or only as far as the first limit. None if that is too far to compute."""
    limit = np.where(step > 0, high[at], low[at])
    room = (limit - beta[at]) / step
    length = room.min(initial=length)
    if not length < math.inf:
        return None
    moved = beta.copy()
    moved[at] = np.where(room <= length, limit, beta[at] + length * step).clip(low[at], high[at])
    return moved if K.noise(moved).min() < DROWNED else None


def _balance(K: Matrix, beta: Numbers, low: Numbers, high: Numbers) -> None:
    """Restore Σβ = 0 by shrinking multipliers on the heavier side: free, short points first."""
    excess = beta.sum()
    if abs(excess) > K.precision.eps * np.abs(beta).sum():
        heavy = np.flatnonzero(beta > 0 if excess > 0 else beta < 0)
        for i in heavy[np.lexsort([K.size[heavy], ((beta == low) | (beta == high))[heavy]])]:
            cut = min(excess, beta[i], key=abs)
            beta[i], excess = beta[i] - cut, excess - cut
            if not excess:
                return


def _highest(y: Numbers, sums: Numbers, among: Numbers) -> int:
    """Which of these points has the highest wish, y − sums?"""
    tops = [np.flatnonzero(among & (y == label)) for label in (1, -1)]
    return int(max((t[sums[t].argmin()] for t in tops if len(t)), key=lambda i: y[i] - sums[i]))


def _checked(
    K: Matrix, y: Numbers, beta: Numbers, low: Numbers, high: Numbers, basis: Basis
) -> Polished:
    """Find the bias, and measure how good the solution is."""
    weight = np.abs(beta)
    dust = 256 * K.precision.eps * np.minimum(K.size @ weight / K.size, weight.sum())
    beta = np.where(beta - low <= dust, low, np.where(high - beta <= dust, high, beta))
    sums, noise = K.times(beta), K.noise(beta)

    # KKT asks for b ≥ wish where β can rise, and b ≤ wish where it can fall. A free point does
    # both, and so fixes b. With none, take the middle of the range.
    i, j = _highest(y, sums, beta < high), _highest(-y, -sums, beta > low)
    bias = ((y[i] + y[j]) - (sums[i] + sums[j])) / 2
    residual = max(((y[i] - y[j]) - (sums[i] - sums[j])) / 2, 0)

    # These points are off their edges by about δ, which moves w by about ‖Wδ‖.
    off = (y - y[basis.points[0]]) - (sums - sums[basis.points[0]])
    likely = noise / math.isqrt(1 + len(y) // 10)  # in a long sum, rounding errors partly cancel
    shift = (basis.W * (np.abs(off) + likely)[basis.points]).ravel()
    error = residual + noise.max() + K.size.max() * np.sqrt(shift @ shift)

    if not (error < math.inf and 0 < float(np.abs(beta).max()) < math.inf):  # α must fit a float
        return Polished(K.precision, beta, sums)

    w_norm, w_error = K.norm(beta)
    w_known = w_error < w_norm / 10_000
    if np.ptp(sums) <= 2 * error:  # as far as anyone can tell, f is constant
        w_norm, w_known = 0, True
    numbers = float(error), float(residual), float(w_norm)
    return Polished(K.precision, beta, sums + bias, *numbers, bool(w_known))
