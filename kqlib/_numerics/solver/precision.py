"""The two kinds of number that the solver computes with: floats, and decimals of any length.

NumPy's operators accept arrays of either, so one piece of code serves both.
"""

import decimal
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]


@dataclass(frozen=True)
class Precision:
    digits: int | None = None  # None stands for floats

    @classmethod
    def of(cls, digits: float) -> Self:
        """Decimals with about this many digits, but from 38 to 1,000."""
        return cls(min(max(round(digits), 38), 1000))

    def __call__(self, values: Any) -> Any:
        """Convert a number or an array."""
        if self.digits is None:
            return np.asarray(values, dtype=float)[()]
        return np.frompyfunc(decimal.Context(self.digits).create_decimal, 1, 1)(values)

    def fraction(self, value: Fraction) -> Any:
        """Convert a fraction."""
        if self.digits is None:
            return float(value)
        return decimal.Context(self.digits).divide(value.numerator, value.denominator)

    def in_force(self) -> AbstractContextManager[Any]:
        """Inside this `with`, results have this precision. Overflow is for the caller to find."""
        if self.digits is None:
            return np.errstate(all="ignore")
        traps = [decimal.InvalidOperation]
        return decimal.localcontext(
            decimal.Context(self.digits, decimal.ROUND_HALF_EVEN, traps=traps)
        )

    @property
    def eps(self) -> Any:
        """The relative size of one rounding error."""
        return 2.0**-52 if self.digits is None else decimal.Decimal(f"1e{1 - self.digits}")

    @property
    def cost(self) -> float:
        """Roughly how many float multiplications one of these is worth."""
        return 1 if self.digits is None else 1000 + self.digits**2 / 20


FLOAT = Precision()


def digits_spanned(X: Numbers, *others: float) -> float:
    """Powers of ten from the smallest step within a column to the largest of X and the others."""
    steps = np.diff(np.sort(X, axis=0), axis=0)
    sizes = np.append(steps, [*others, np.abs(X).max()])
    logs = np.log10(sizes[sizes > 0])
    return float(np.ptp(logs)) if len(logs) else 0.0
