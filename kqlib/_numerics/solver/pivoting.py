"""Come close to the optimum by block pivoting, which needs only the support vectors' rows of K.

As in `active_set.py`, each step solves for the free points with the others held on their limits.
But here all that pass a limit leave at once, and many violators join at once, so that a few dozen
steps do for any number of points. Alone, that can cycle, and it fails where K is nearly singular.
So each step is damped, as in the Levenberg–Marquardt method, by an amount that falls with the
violations. There is no proof that it ends, so the caller must have another way.
"""

import math

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib._numerics.solver.limits import Constraints
from kqlib._numerics.solver.precision import FLOAT
from kqlib._numerics.solver.rows import Rows

_MAX_STEPS = 100
_FEWEST_TO_FREE = 24  # in one step, or else a third of the number of support vectors so far
_NEGLIGIBLE = 1e-6  # a violation, in units of f
_TOLERANCE = 1e-3  # for the free points, once no other wants to join. Newton's step does the rest.


def block_pivoting(K: Rows, limits: Constraints, beta: Array) -> tuple[Array, bool]:
    """Return a β within the limits, and whether it is close to the optimum."""
    y, caps = limits.y, limits.caps
    low, high = limits.in_precision(FLOAT)
    beta = beta.copy()
    gradient = K.times(beta) - y
    direction = (beta == low) * 1.0 - (beta == high)  # in which a multiplier on a limit can move
    if not beta.any():  # all points are equally far from their edges, so begin with any few
        for label in (1, -1):
            direction[np.flatnonzero(y == label)[: _FEWEST_TO_FREE // 2]] = 0
    typical_violation = 0.1 if beta.any() else 1.0  # at β = 0, f is 0 where it should be ±1

    for _ in range(_MAX_STEPS):
        if direction.all():  # no point is free, so nothing could move
            direction[_worst_pair(gradient, beta, low, high)] = 0
        free = (direction == 0).nonzero()[0]
        # Damp so that a typical violation moves a multiplier by about its cap, or its likely size.
        likely_size = 3 * (np.abs(beta).max() or 1 / K.typical)
        damping = typical_violation / np.minimum(caps[free], likely_size)
        try:
            step, bias = _newton_step(K, free, damping, gradient[free], beta.sum())
        except ArithmeticError:
            break
        gradient += K.combination(free, step)

        # Choose the violators by the whole step, at which the free points agree on the bias.
        violations = -direction * (gradient + bias)
        at_most = max(_FEWEST_TO_FREE, int(np.count_nonzero(beta)) // 3)
        joining = _largest(violations, at_most)
        direction[joining] = 0

        # A multiplier that the step took past a limit stays on that limit.
        target = beta[free] + step
        reached = np.minimum(np.maximum(target, low[free]), high[free])
        beta[free] = reached
        correction = reached - target
        stopped = correction.nonzero()[0]
        if len(stopped):
            gradient += K.combination(free[stopped], correction[stopped])
            direction[free[stopped]] = np.sign(correction[stopped])

        if not len(joining):
            rising, falling = _worst_pair(gradient, beta, low, high)
            is_balanced = abs(beta.sum()) <= 1e-9 * likely_size
            if is_balanced and gradient[falling] - gradient[rising] < _TOLERANCE:
                return beta, True

        # Damping leaves each free point this far from its edge.
        left = np.concatenate([(damping * step)[correction == 0], violations[joining]])
        root_mean_square = math.sqrt(left @ left / max(len(left), 1))
        # If some 40% of the points passed a limit, the step was too long: damp the next one more.
        typical_violation = max(
            root_mean_square, 2.6 * len(stopped) / len(free) * typical_violation
        )
    return beta, False


def _newton_step(
    K: Rows, free: NDArray[np.intp], damping: Array, gradient: Array, excess: float
) -> tuple[Array, float]:
    """Solve (K + diag damping)·step + b = −gradient on the free points, with Σ step = −excess."""
    K.spend(len(free) ** 3 / 30)
    inverse = K.inverse_on(free, damping)
    with_no_bias, per_unit_of_bias = inverse(-gradient), inverse(np.ones(len(free)))
    bias = (with_no_bias.sum() + excess) / per_unit_of_bias.sum()
    return with_no_bias - bias * per_unit_of_bias, bias


def _worst_pair(gradient: Array, beta: Array, low: Array, high: Array) -> list[np.intp]:
    """The multiplier that should rise most, and that which should fall most."""
    rising = np.where(beta < high, gradient, np.inf).argmin()
    falling = np.where(beta > low, gradient, -np.inf).argmax()
    return [rising, falling]


def _largest(violations: Array, at_most: int) -> NDArray[np.intp]:
    violators = (violations > _NEGLIGIBLE).nonzero()[0]
    if len(violators) <= at_most:
        return violators
    return violators[np.argpartition(-violations[violators], at_most)[:at_most]]
