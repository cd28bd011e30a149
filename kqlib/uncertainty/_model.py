"""Taylor models: a quantity over a box, as a linear function plus a bounded remainder.

A point of the box is centre + radius·ε, with every εᵢₖ in [−1, 1]. All arrays have a first axis
that runs over boxes, so that branch and bound can treat many at once. docs/methods.md has the
proofs.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array

SLACK = 2.0**-46  # 64 units in the last place, for the few operations that combine models


@dataclass(frozen=True)
class Model:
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

    def __add__(self, other: "Model") -> "Model":
        return Model(*(a + b for a, b in zip(vars(self).values(), vars(other).values())))

    def __mul__(self, positive: float) -> "Model":
        return Model(*(part * positive for part in vars(self).values()))


@dataclass(frozen=True)
class Vector:
    """A vector F that moves to F + e as the points move, with

    ‖F‖² within `noise` of `square`,    ‖e‖ ≤ `drift`,    ⟨F, e⟩ in slope·ε + [low, high].

    Anywhere in the box, the derivative of ‖F + e‖²/2 is within `slope_error` of `slope`.
    """

    square: Array
    noise: Array
    drift: Array
    slope: Array
    low: Array
    high: Array
    slope_error: Array

    def squared_norm(self) -> Model:
        """‖F + e‖² = ‖F‖² + 2⟨F, e⟩ + ‖e‖²"""
        least, most = self._length()
        low, high = 2 * self.low - self.noise, 2 * self.high + self.drift**2 + self.noise
        floor, ceiling = np.maximum(least - self.drift, 0) ** 2, (most + self.drift) ** 2
        return Model(self.square, 2 * self.slope, low, high, floor, ceiling, 2 * self.slope_error)

    def norm(self) -> Model:
        """‖F + e‖ lies in ‖F‖ + ⟨F, e⟩/‖F‖ + [0, ‖e‖²/2‖F‖].

        That is no use for a vector that is short beside its drift: it gets ‖F‖ ± ‖e‖, no slope.
        """
        M, B, (least, most) = np.sqrt(self.square), self.drift, self._length()
        floor, ceiling = np.maximum(least - B, 0), most + B
        long = least > B / 2
        inverse = np.where(long, 1 / M, 0)
        rounding = (most - least) * (1 + B / least)
        low = np.where(long, self.low / M - rounding, floor - M)
        high = np.where(long, (self.high + B**2 / 2) / M + rounding, ceiling - M)
        slope = self.slope * each(inverse)
        error = (self.slope_error + np.abs(slope) * each(B + most - least)) / each(floor)
        return Model(M, slope, low, high, floor, ceiling, np.where(each(floor) > 0, error, np.inf))

    def _length(self) -> tuple[Array, Array]:
        return np.sqrt(np.maximum(self.square - self.noise, 0)), np.sqrt(self.square + self.noise)


@dataclass(frozen=True)
class Ratio:
    """N / D, with both 0 or more. `sign` is +1 to ask how high it goes, and −1 for how low."""

    N: Model
    D: Model

    def bound(self, sign: int) -> Array:
        """A value that N / D does not pass in the box, by Dinkelbach's iteration.

        Given a guess q, go to the corner where N − qD is most extreme. The ratio there is the
        next guess. Whatever excess is left at the end is added on, so stopping early is safe.
        """
        N, D = self.N, self.D
        top, bottom = self._constants(sign)
        least_bottom = bottom - total(np.abs(D.slope))
        q = top / bottom
        for _ in range(12):
            corner = sign * np.sign(N.slope - each(q) * D.slope)
            q, last = (top + total(N.slope * corner)) / (bottom + total(D.slope * corner)), q
            if np.all((q == last) | ~(least_bottom > 0)):
                break
        q = q + sign * np.maximum(self.excess(q, sign)[0], 0) / least_bottom
        q = np.where(least_bottom > 0, q, np.nan)  # fmin and fmax pass over what is unknown
        if sign > 0:
            return np.fmin(np.fmin(q, N.ceiling / D.floor), np.inf) * (1 + SLACK)
        return np.fmax(np.fmax(q, N.floor / D.ceiling), 0) * (1 - SLACK)

    def excess(self, q: Array, sign: int) -> tuple[Array, Array]:
        """The most that sign·(N − qD) can be, and its slope. Below 0, no point passes q."""
        top, bottom = self._constants(sign)
        slope = sign * (self.N.slope - each(q) * self.D.slope)
        size = np.abs(top) + np.abs(q * bottom) + total(np.abs(slope))
        return sign * (top - q * bottom) + total(np.abs(slope)) + SLACK * size, slope

    def direction(self, q: Array) -> Array:
        """+1 or −1 for each coordinate along which N − qD surely rises or falls, otherwise 0."""
        slope = self.N.slope - each(q) * self.D.slope
        error = self.N.slope_error + each(q) * self.D.slope_error
        return np.where((np.abs(slope) > error) & each(self.D.floor > 0), np.sign(slope), 0)

    def _constants(self, sign: int) -> tuple[Array, Array]:
        N, D = self.N, self.D
        if sign > 0:
            return N.center + N.high, D.center + D.low
        return N.center + N.low, D.center + D.high


def each(per_box: NDArray[Any]) -> NDArray[Any]:
    """Spread one number per box over the cells of X."""
    return per_box[:, None, None]


def total(per_cell: Array) -> Array:
    """Add up the cells of X, box by box."""
    return per_cell.sum(axis=(1, 2))
