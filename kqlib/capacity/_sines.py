"""sign(sin αx): one parameter, and no limit to its VC dimension.

With α = πq, the sine is positive when qx mod 2 lies between 0 and 1. For fractions q and x that
is a question about whole numbers, so nothing is rounded.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_points, require_count
from kqlib._numerics import as_typed
from kqlib.capacity._family import Family, Impossible, Model, as_signs

_MAX_STEPS = 200_000


@dataclass(frozen=True)
class Sines(Family):
    """sign(sin αx) on a line. It shatters 10⁻¹, 10⁻², ..., 10⁻ⁿ for every n.

    Points have shape (n, 1). Integers and fractions are taken exactly, and a float as the
    decimal number that it shows to 15 digits.

    >>> points, labels = [[10.0**-i] for i in range(1, 51)], [1, -1, -1, 1, -1] * 10
    >>> Sines().separate(points, labels).predict(points).tolist() == labels
    True
    """

    def vc_dimension(self, d: int = 1) -> float:
        """Infinite."""
        _require_line(d)
        return math.inf

    def growth(self, n: int, d: int = 1) -> int:
        """2ⁿ"""
        require_count("n", n, at_least=1)
        _require_line(d)
        return 2 ** int(n)

    def separate(self, points: ArrayLike, labels: ArrayLike) -> Model | Impossible:
        """Raise α from 0, skipping each stretch where a point is wrong, for one whole period."""
        x = _as_fractions(points, "points")
        y = as_signs(labels, len(x)).tolist()
        if 0 in x:
            i = x.index(Fraction(0))
            return Impossible(f"Point {i} is at 0, where every sine is 0.", (i,))

        # Point i changes sign whenever q passes a multiple of 1/|xᵢ|. Count q in ticks so fine
        # that each of these half-waves is a whole number of them.
        ticks = math.lcm(*(v.numerator for v in x))
        half_waves = [int(ticks / abs(v)) for v in x]
        wants_odd = [v * label < 0 for v, label in zip(x, y)]  # right in half-waves 1, 3, 5, ...
        period = 2 * math.lcm(*half_waves)
        q = 0
        for _ in range(_MAX_STEPS):
            is_odd = [q // half % 2 == 1 for half in half_waves]
            next_changes = [(q // half + 1) * half for half in half_waves]
            wrong_until = [at for at, a, b in zip(next_changes, is_odd, wants_odd) if a != b]
            if not wrong_until:  # take the middle of the stretch in which all points are right
                return Sine(Fraction(q + min(next_changes), 2 * ticks))
            q = max(wrong_until)
            if q >= period:  # negative α is covered too: it repeats the end of the period
                return Impossible("The signs repeat as α grows, and a whole period has no match.")
        raise ValueError(
            f"No α was found or ruled out in {_MAX_STEPS:,} steps. Use fewer points, give them "
            "exactly as fractions.Fraction, or make each at least three times the one before."
        )


@dataclass(frozen=True, repr=False)
class Sine(Model):
    """f(x) = sin αx"""

    alpha_over_pi: Fraction

    def decision_function(self, X: ArrayLike) -> Array:
        values = []
        for x in _as_fractions(X, "X"):
            # αx = π(k + t) with k whole, so sin αx = ±sin πt. A float of αx would have lost t.
            k, t = divmod(self.alpha_over_pi * x, 1)
            size = math.sin(math.pi * min(t, 1 - t))
            values.append(-size if k % 2 else size)
        return np.array(values)

    def __repr__(self) -> str:
        q = Decimal(self.alpha_over_pi.numerator) / self.alpha_over_pi.denominator
        return f"sin(αx) with α ≈ {q:.6g}π"


def _as_fractions(X: ArrayLike, name: str) -> list[Fraction]:
    floats = as_points(X, name)
    _require_line(floats.shape[1])
    pairs = zip(np.asarray(X, dtype=object)[:, 0], as_typed(floats[:, 0]))
    return [Fraction(given) if isinstance(given, int | Fraction) else x for given, x in pairs]


def _require_line(d: int) -> None:
    if d != 1:
        raise ValueError(
            f"kq.Sines() takes points with one coordinate (d=1), not {d!r}: [[0.1], [0.01]]."
        )
