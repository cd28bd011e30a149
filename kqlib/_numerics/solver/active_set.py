"""Finish the dual problem exactly, by an active-set method, in floats or in decimals.

The work is in β = y·α, where the problem reads: minimise ½βᵀKβ − yᵀβ, with Σβ = 0 and
low ≤ β ≤ high. Its gradient is Kβ − y, and point i is exactly on its edge of the margin when the
bias is minus that gradient's entry i. So at the optimum all free points have the same gradient,
and each of the others is held back by its limit. The method takes turns: it makes the free
points' gradients equal, which is a linear system, and then frees the worst violator.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kqlib._numerics.solver.basis import Basis
from kqlib._numerics.solver.limits import Constraints
from kqlib._numerics.solver.matrix import Matrix
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision

TOLERANCE = 1e-6  # in units of f, which is ±1 on the edges of the margin
MAX_ROUND_OFF = 1e-2  # with this much rounding error in f, further steps would be guesses
_FEW_STEPS = 10


@dataclass(frozen=True, eq=False)
class Iterate:
    """Where the method stopped. If that is short of the optimum, the error is infinite."""

    precision: Precision
    beta: Numbers
    decision: Numbers  # f at the training points
    error: float = math.inf  # an estimate of how far f may be from the true optimum's
    residual: float = math.inf  # the worst breach of a KKT condition
    w_norm: float = 0.0
    w_known: bool = False  # to four digits at least

    @property
    def exact(self) -> bool:
        return self.error <= TOLERANCE and self.w_known


def active_set_method(K: Matrix, limits: Constraints, beta: Numbers) -> Iterate:
    """Go to the optimum from any β within the limits, or as near as the precision allows."""
    return _ActiveSet(K, limits, beta).run()


class _ActiveSet:
    def __init__(self, K: Matrix, limits: Constraints, beta: Numbers) -> None:
        self.K, self.y = K, K.precision(limits.y)
        self.low, self.high = limits.in_precision(K.precision)
        # The start may have fewer digits. What was on a limit there is on that limit here.
        rounded_low, rounded_high = limits.in_precision(FLOAT)
        rounded = FLOAT(beta)
        self.beta = np.where(rounded <= rounded_low, self.low, K.precision(beta))
        self.beta = np.where(rounded >= rounded_high, self.high, self.beta)
        self._restore_zero_sum()
        self.basis = Basis(K, np.flatnonzero(self._free()))

    def run(self) -> Iterate:
        K, y, basis = self.K, self.y, self.basis
        repeats = 0  # Newton steps in a row on one basis. More than one can only mend rounding.
        for steps in range(200 + 50 * len(y)):
            if steps == _FEW_STEPS and K.precision != FLOAT:
                K.budget.cut_short()  # the start was poor, and in decimals that can take minutes
            K.spend(30 * len(y))
            K_beta = K.times(self.beta)
            if not len(basis.points):
                basis.add(_lowest_gradient(y, K_beta, among=self.beta < self.high))
            descent = self._descent(K_beta)
            round_off = K.round_off(self.beta)
            violation = np.abs(descent) - (round_off + round_off[basis.points[0]])

            if repeats < 3 and (violation[basis.points] > 0).any():
                moving, step, length = basis.points, basis.newton(descent), 1
            else:
                j = self._worst_violator(descent, violation)
                if j is None:
                    return self._result()
                moving, repeats = np.append(basis.points, j), 0
                step, length = self._step_with(j, descent)
                if not step[-1] * descent[j] > 0:  # j moves uphill, so its violation was rounding
                    return self._result()

            if not self._advance(moving[step != 0], step[step != 0], length):
                break
            repeats += 1
            for i in basis.points[~self._free()[basis.points]]:
                basis.remove(i)
                repeats = 0
            self._restore_zero_sum()
        return Iterate(K.precision, self.beta, K_beta)

    def _free(self) -> Numbers:
        return (self.low < self.beta) & (self.beta < self.high)

    def _descent(self, K_beta: Numbers) -> Numbers:
        """Minus the gradient, measured from its value at the first point of the basis.

        The labels are subtracted apart from Kβ: beside ±1, a tiny Kβ would lose its digits.
        """
        first = self.basis.points[0]
        return (self.y - self.y[first]) - (K_beta - K_beta[first])

    def _worst_violator(self, descent: Numbers, violation: Numbers) -> int | None:
        """The point that should move most, and can. Free points outside the basis come first."""
        blocked = np.where(descent > 0, self.beta == self.high, self.beta == self.low)
        violates = (violation > 0) & ~blocked
        violates[self.basis.points] = False
        for candidates in (violates & self._free(), violates):
            if candidates.any():
                return int(np.where(candidates, violation, 0).argmax())
        return None

    def _step_with(self, j: int, descent: Numbers) -> tuple[Numbers, Any]:
        """A step for the basis and point j, and how many times that step to go at most."""
        moving = np.append(self.basis.points, j)
        null_step = self.basis.add(j)
        if null_step is None:
            return self.basis.newton(descent), 1
        # This step does not change w, so the objective keeps falling until a limit is reached.
        downhill = null_step if null_step @ descent[moving] > 0 else -null_step
        return downhill, self.K.precision(math.inf)

    def _advance(self, at: Numbers, step: Numbers, length: Any) -> bool:
        """Add length·step to β, or stop at the first limit. False if that is too far to compute."""
        low, high, beta = self.low[at], self.high[at], self.beta[at]
        limit = np.where(step > 0, high, low)
        room = (limit - beta) / step
        length = room.min(initial=length)
        if not length < math.inf:
            return False
        moved = self.beta.copy()
        moved[at] = np.where(room <= length, limit, beta + length * step).clip(low, high)
        if not self.K.round_off(moved).min() < MAX_ROUND_OFF:
            return False
        self.beta = moved
        return True

    def _restore_zero_sum(self) -> None:
        """Make Σβ = 0 by shrinking multipliers of the class that has too much."""
        beta = self.beta
        excess = beta.sum()
        if not abs(excess) > self.K.precision.eps * np.abs(beta).sum():
            return
        candidates = np.flatnonzero(beta > 0 if excess > 0 else beta < 0)
        # Free points go first, and among them those with short feature vectors, to disturb w least.
        order = np.lexsort([self.K.size[candidates], ~self._free()[candidates]])
        for i in candidates[order]:
            cut = min(excess, beta[i], key=abs)
            beta[i] -= cut
            excess -= cut
            if not excess:
                return

    def _result(self) -> Iterate:
        """Find the bias, and measure how good the solution is."""
        K, y, beta = self.K, self.y, self._rounded_to_limits()
        K_beta = K.times(beta)

        # KKT asks for b ≥ −gradient where β can rise, and b ≤ −gradient where it can fall. A free
        # point does both, and so fixes b. With no free point, take the middle of the range.
        i = _lowest_gradient(y, K_beta, among=beta < self.high)
        j = _lowest_gradient(-y, -K_beta, among=beta > self.low)
        bias = ((y[i] + y[j]) - (K_beta[i] + K_beta[j])) / 2
        residual = max(((y[i] - y[j]) - (K_beta[i] - K_beta[j])) / 2, 0)

        # The points of the basis are off their edges by about δ, which moves w by about ‖Rδ‖.
        round_off = K.round_off(beta)
        likely = round_off / math.isqrt(1 + len(y) // 10)  # in a long sum, errors partly cancel
        delta = (np.abs(self._descent(K_beta)) + likely)[self.basis.points]
        shift_squared = np.einsum("ij,ij->j", self.basis.R, self.basis.R) @ delta**2
        error = residual + round_off.max() + K.size.max() * np.sqrt(shift_squared)

        largest = float(np.abs(beta).max()) if error < math.inf else math.inf
        if largest == math.inf or (largest == 0 and beta.any()):  # α would not fit in a float
            return Iterate(K.precision, beta, K_beta)
        if np.ptp(K_beta) <= 2 * error:  # f is constant to within its error, so w is 0
            w_norm, w_known = 0, True
        else:
            w_norm, w_error = K.norm(beta)
            w_known = bool(w_error < w_norm / 10_000)
        return Iterate(
            K.precision, beta, K_beta + bias, float(error), float(residual), float(w_norm), w_known
        )

    def _rounded_to_limits(self) -> Numbers:
        """β, with each multiplier that only rounding keeps from a limit set to that limit."""
        K, beta, alpha = self.K, self.beta, np.abs(self.beta)
        round_off = 256 * K.precision.eps * np.minimum(K.size @ alpha / K.size, alpha.sum())
        near_low = beta - self.low <= round_off
        near_high = self.high - beta <= round_off
        return np.where(near_low, self.low, np.where(near_high, self.high, beta))


def _lowest_gradient(y: Numbers, K_beta: Numbers, among: Numbers) -> int:
    """Which of these points has the lowest Kβ − y?

    Each class is searched by Kβ alone: beside ±1, a tiny Kβ would lose its digits.
    """
    finalists = []
    for label in (1, -1):
        members = np.flatnonzero(among & (y == label))
        if len(members):
            finalists.append(members[K_beta[members].argmin()])
    return int(min(finalists, key=lambda i: K_beta[i] - y[i]))
