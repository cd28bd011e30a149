"""Prove that one kernel beats another on every data set in the box. See docs/methods.md."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from kqlib._inputs import Array
from kqlib.compare._contest import BETTER, Contest
from kqlib.uncertainty import Interval
from kqlib.uncertainty._branch import End
from kqlib.uncertainty._model import SLACK, Ratio


@dataclass(frozen=True, eq=False)
class Bounds:
    """What is sure of one kernel's score in the box: its range, and its Taylor model."""

    outer: Interval
    model: Ratio


def bound(contest: Contest, measure: str, name: str, delta: Array) -> Bounds:
    """The `outer` of `guaranteed_range`, for a box widened by the rounding in standardising."""
    radius = delta / contest.scale
    radius = radius + 2.0**-50 * (radius + np.abs(contest.Z))
    low, high = (End(contest.problems[measure, name], radius, sign) for sign in (-1, +1))
    model = low.model_whole()
    low.bound_whole(model)
    high.bound_whole(model)
    return Bounds(Interval(abs(low.bound), high.bound), model)


def always_beats(measure: str, winner: Bounds, rival: Bounds) -> bool:
    """True only if it is sure. Ranges that overlap may still move in step, and never cross."""
    high, low = (winner, rival) if BETTER[measure] > 0 else (rival, winner)
    apart = high.outer.lower > low.outer.upper
    return apart or least_gap(high.model, low.model) > 0


@np.errstate(all="ignore")
def least_gap(a: Ratio, b: Ratio) -> float:
    """A lower bound on Nₐ/Dₐ − N_b/D_b, with both taken at the same point ε of the box.

        N/D = q + u·(N − qD),    where q is the ratio at the centre and u = 1/D

    For fixed uₐ and u_b, the models make the gap linear in ε, so its minimum is known. That
    minimum is concave in the two u, so it is least when each is at an end of its range.
    """
    gaps = [
        low - high - np.abs(slope_a - slope_b).sum()
        for (low, slope_a), (high, slope_b) in product(_planes(a, -1), _planes(b, +1))
    ]
    return float(min(gaps)) if gaps and np.isfinite(gaps).all() else -math.inf


def _planes(ratio: Ratio, sign: int) -> list[tuple[float, Array]]:
    """For each end of u, (c, g) such that c + g·ε is above (sign +1) or below q + u·(N − qD)."""
    N, D = ratio.N, ratio.D
    swing = np.abs(D.slope).sum()
    size_N, size_D = (m.center + abs(m.low) + abs(m.high) + np.abs(m.slope).sum() for m in (N, D))
    least = np.fmax(D.floor, D.center + D.low - swing) - SLACK * size_D
    most = np.fmin(D.ceiling, D.center + D.high + swing) + SLACK * size_D
    if not least.item() > 0:
        return []
    q, (top, bottom) = N.center / D.center, ratio._constants(sign)
    constant = top - q * bottom + sign * SLACK * (size_N + q * size_D)
    slope = N.slope - q * D.slope
    return [((q + constant / end).item(), slope / end) for end in (least, most)]
