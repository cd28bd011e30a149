"""An n × n matrix that is kept as its formula, in memory that grows only with n.

The derivative W = ∂Q/∂K of each measure is a sum of a few outer products, a multiple of the
identity and a multiple of K. Sums and multiples of such matrices have that shape again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array


class NoDerivativeError(ValueError):
    """The measure has no derivative at these points."""

    def __init__(self, reason: str, smooth_part: "Structured | None" = None) -> None:
        """At a kink, `smooth_part` is ∂Q/∂K without the term that has the kink."""
        super().__init__(reason)
        self.smooth_part = smooth_part

    def __str__(self) -> str:
        return (
            f"{self.args[0]}. So there is no derivative, and no first-order estimate. "
            "Use kq.monte_carlo or kq.guaranteed_range, which need none."
        )


@dataclass(frozen=True, eq=False)
class Structured:
    """left·rightᵀ + identity·I + unit_gram·K/‖K‖, where K is the Gram matrix of the measure."""

    left: Array
    right: Array
    identity: float = 0.0
    unit_gram: float = 0.0

    __array_ufunc__ = None  # so that NumPy leaves `number * matrix` to this class

    def __add__(self, other: "Structured") -> "Structured":
        return Structured(
            np.hstack([self.left, other.left]),
            np.hstack([self.right, other.right]),
            self.identity + other.identity,
            self.unit_gram + other.unit_gram,
        )

    def __sub__(self, other: "Structured") -> "Structured":
        return self + -1 * other

    def __rmul__(self, c: float) -> "Structured":
        return Structured(c * self.left, self.right, c * self.identity, c * self.unit_gram)

    def __truediv__(self, c: float) -> "Structured":
        return Structured(self.left / c, self.right, self.identity / c, self.unit_gram / c)


def outer(a: ArrayLike, b: ArrayLike) -> Structured:
    """The matrix abᵀ, as `np.outer` gives it."""
    return Structured(np.asarray(a, float)[:, None], np.asarray(b, float)[:, None])


def identity(n: int) -> Structured:
    """The matrix I, as `np.eye` gives it."""
    return Structured(np.empty((n, 0)), np.empty((n, 0)), identity=1.0)
