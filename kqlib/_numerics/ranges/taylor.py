"""Taylor models: a quantity over a box, as a linear function plus a bounded remainder.

A point of the box is centre + radius·ε, with every εᵢₖ in [−1, 1]. All arrays have a first axis
that runs over boxes, so that branch and bound can treat many at once. docs/methods.md has the
proofs.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array

ROUND_OFF = 2.0**-46  # 64 units in the last place, for the few operations that combine models


@dataclass(frozen=True)
class TaylorModel:
    """A quantity that lies in  center + slope·ε + [low, high],  and also in [floor, ceiling].

    Anywhere in the box, its derivative by ε is within `slope_error` of `slope`.
    """

    center: Array
    slope: Array
    low: Array
    high: Array
    floor: Array
    ceiling: Array
    slope_error: Array

    def __add__(self, other: "TaylorModel") -> "TaylorModel":
        return TaylorModel(*(a + b for a, b in zip(vars(self).values(), vars(other).values())))

    def __mul__(self, positive: float) -> "TaylorModel":
        return TaylorModel(*(part * positive for part in vars(self).values()))


@dataclass(frozen=True)
class MovingVector:
    """A vector F that moves to F + e as the points move, with

    ‖F‖² within `round_off` of `square`,    ‖e‖ ≤ `max_move`,    ⟨F, e⟩ in slope·ε + [low, high].

    Anywhere in the box, the derivative of ‖F + e‖²/2 is within `slope_error` of `slope`.
    """

    square: Array
    round_off: Array
    max_move: Array
    slope: Array
    low: Array
    high: Array
    slope_error: Array

    def squared_norm(self) -> TaylorModel:
        """‖F + e‖² = ‖F‖² + 2⟨F, e⟩ + ‖e‖²"""
        least, most = self._length_at_center()
        return TaylorModel(
            center=self.square,
            slope=2 * self.slope,
            low=2 * self.low - self.round_off,
            high=2 * self.high + self.max_move**2 + self.round_off,
            floor=np.maximum(least - self.max_move, 0) ** 2,
            ceiling=(most + self.max_move) ** 2,
            slope_error=2 * self.slope_error,
        )

    def norm(self) -> TaylorModel:
        """With M = ‖F‖ and ‖e‖ ≤ B, the length ‖F + e‖ lies in M + ⟨F, e⟩/M + [0, B²/2M].

        That is no use where M is small beside B. Such a vector gets M ± B, with no slope.
        """
        M, B = np.sqrt(self.square), self.max_move
        least, most = self._length_at_center()
        floor = np.maximum(least - B, 0)
        ceiling = most + B
        is_long = least > B / 2
        round_off = (most - least) * (1 + B / least)
        low = np.where(is_long, self.low / M - round_off, floor - M)
        high = np.where(is_long, (self.high + B**2 / 2) / M + round_off, ceiling - M)
        slope = self.slope * for_each_cell(np.where(is_long, 1 / M, 0))

        # The derivative is that of ‖F + e‖²/2 over ‖F + e‖. A length that can be 0 has none.
        error = self.slope_error + np.abs(slope) * for_each_cell(B + most - least)
        error = np.where(for_each_cell(floor) > 0, error / for_each_cell(floor), np.inf)
        return TaylorModel(M, slope, low, high, floor, ceiling, error)

    def _length_at_center(self) -> tuple[Array, Array]:
        """The least and the most that ‖F‖ can be, given the rounding."""
        least = np.sqrt(np.maximum(self.square - self.round_off, 0))
        return least, np.sqrt(self.square + self.round_off)


@dataclass(frozen=True)
class Ratio:
    """A measure Q = (N / D)^power, with N and D both 0 or more.

    A `sign` is +1 to ask how high it goes, and −1 to ask how low.
    """

    N: TaylorModel
    D: TaylorModel
    power: int = 1

    @np.errstate(all="ignore")
    def bound(self, sign: int) -> Array:
        """A value that Q does not pass in the box, by Dinkelbach's iteration.

        Given a guess q at N / D, go to the corner where N − qD is most extreme. The ratio there is
        the next guess. Whatever excess is left at the end is added on, so stopping early is safe.
        """
        N, D = self.N, self.D
        top, bottom = self._constants(sign)
        least_bottom = bottom - _sum_of_cells(np.abs(D.slope))
        usable = least_bottom > 0
        q = top / bottom
        for _ in range(12):
            last = q
            corner = sign * np.sign(N.slope - for_each_cell(q) * D.slope)
            q = (top + _sum_of_cells(N.slope * corner)) / (bottom + _sum_of_cells(D.slope * corner))
            if np.all((q == last) | ~usable):
                break
        excess, _ = self.excess(q, sign)
        q = np.where(usable, q + sign * np.maximum(excess, 0) / least_bottom, np.nan)

        # Take the best of this, the crude bound and no bound. fmin and fmax pass over a NaN.
        if sign > 0:
            q = np.fmin(np.fmin(q, N.ceiling / D.floor), np.inf) * (1 + ROUND_OFF)
        else:
            q = np.fmax(np.fmax(q, N.floor / D.ceiling), 0) * (1 - ROUND_OFF)
        return q**self.power

    def excess(self, q: Array, sign: int) -> tuple[Array, Array]:
        """The most that sign·(N − qD) can be, and its slope. Below 0, N / D cannot pass q."""
        top, bottom = self._constants(sign)
        slope = sign * (self.N.slope - for_each_cell(q) * self.D.slope)
        largest_change = _sum_of_cells(np.abs(slope))
        round_off = ROUND_OFF * (np.abs(top) + np.abs(q * bottom) + largest_change)
        return sign * (top - q * bottom) + largest_change + round_off, slope

    def direction(self, q: Array) -> Array:
        """+1 or −1 for each coordinate along which N − qD surely rises or falls, otherwise 0."""
        slope = self.N.slope - for_each_cell(q) * self.D.slope
        error = self.N.slope_error + for_each_cell(q) * self.D.slope_error
        is_sure = (np.abs(slope) > error) & for_each_cell(self.D.floor > 0)
        return np.where(is_sure, np.sign(slope), 0)

    @np.errstate(all="ignore")
    def least_lead_over(self, other: "Ratio") -> float:
        """A lower bound on N/D less the other's N/D, both taken at the same point ε of one box.

            N/D = q + u·(N − qD),    where q is the ratio at the centre and u = 1/D

        For fixed values of the two u, the models make the lead linear in ε, so its minimum is
        known. That minimum is concave in the two u, so it is least with each at an end.
        """
        pairs = product(self._planes(-1), other._planes(+1))
        leads = [low - high - np.abs(g - h).sum() for (low, g), (high, h) in pairs]
        return float(min(leads)) if leads and np.isfinite(leads).all() else -math.inf

    def _planes(self, sign: int) -> list[tuple[float, Array]]:
        """For each end of u, (c, g) such that c + g·ε is above (sign +1) or below N/D."""
        N, D = self.N, self.D
        largest_change = np.abs(D.slope).sum()
        least = np.fmax(D.floor, D.center + D.low - largest_change) - _round_off(D)
        most = np.fmin(D.ceiling, D.center + D.high + largest_change) + _round_off(D)
        if not least.item() > 0:
            return []
        q = N.center / D.center
        top, bottom = self._constants(sign)
        constant = top - q * bottom + sign * (_round_off(N) + q * _round_off(D))
        slope = N.slope - q * D.slope
        return [((q + constant / end).item(), slope / end) for end in (least, most)]

    def _constants(self, sign: int) -> tuple[Array, Array]:
        """N and D at the centre, each at the end of its remainder that takes Q that way."""
        N, D = self.N, self.D
        if sign > 0:
            return N.center + N.high, D.center + D.low
        return N.center + N.low, D.center + D.high


def for_each_cell(per_box: NDArray[Any]) -> NDArray[Any]:
    """Spread one number per box over the cells of X."""
    return per_box[:, None, None]


def _sum_of_cells(per_cell: Array) -> Array:
    """Add up the cells of X, box by box."""
    return per_cell.sum(axis=(1, 2))


def _round_off(model: TaylorModel) -> Array:
    """The allowance for rounding in a sum of the parts of a model of one box."""
    return ROUND_OFF * (model.center + abs(model.low) + abs(model.high) + np.abs(model.slope).sum())
