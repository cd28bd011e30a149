"""A polynomial whose sign is never spoilt by rounding."""

import sys
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib._numerics.separation.hull import Exact, exact

_SMALLEST, _LARGEST = sys.float_info.min, sys.float_info.max


@dataclass(frozen=True, eq=False)
class Monomials:
    """φ(x): the products of `degree` entries of (1, u), where u = (x − center) / scale.

    With no bias, the 1 is left out and the centre is the origin. Either way the shift and the
    scale change no family. They only keep the numbers near 1.
    """

    degree: int
    bias: bool
    center: Array
    scale: float

    @classmethod
    def around(cls, X: Array, degree: int, bias: bool) -> Self:
        center = X.min(axis=0) / 2 + X.max(axis=0) / 2 if bias else np.zeros(X.shape[1])
        return cls(degree, bias, center, float(np.abs(X - center).max()) or 1.0)

    def __call__(self, X: Array) -> Array:
        return self._products((X - self.center) / self.scale)

    def exactly(self, X: Exact) -> Exact:
        return self._products((X - exact(self.center)) / Fraction(self.scale))

    def error(self, X: Array, nudge: Array) -> Array:
        """A bound on the change in φ(x) from rounding, and from moving x by `nudge`."""
        size = np.abs(X - self.center) / self.scale
        return self._products(size + nudge / self.scale) * (1 + 1e-11) - self._products(size)

    def combine(self, X: Array, w: NDArray[Any]) -> Array:
        """w·φ(x) for each row: in floating point where its sign is clear, and exactly elsewhere."""
        rounded_w = w.astype(float)
        with np.errstate(all="ignore"):  # an overflow counts as unclear
            Z = self(X)
            f = Z @ rounded_w
            round_off = np.abs(Z) @ (1e-11 * np.abs(rounded_w) + _SMALLEST) + _SMALLEST
            unclear = ~(np.abs(f) > round_off)
        if unclear.any():
            values = self.exactly(exact(X[unclear])) @ exact(w)
            sizes = [float(min(max(abs(value), _SMALLEST), _LARGEST)) for value in values]
            f[unclear] = np.sign(values) * sizes  # a value too small for a float keeps its sign
        return f

    def _products(self, U: NDArray[Any]) -> NDArray[Any]:
        rows = np.vstack([np.ones(len(U), U.dtype), U.T]) if self.bias else U.T
        terms = np.array(list(combinations_with_replacement(range(len(rows)), self.degree)))
        products = rows[terms[:, 0]]
        for factor in terms.T[1:]:
            products *= rows[factor]
        return products.T
