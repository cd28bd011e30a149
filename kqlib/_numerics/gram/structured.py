"""An n × n matrix that is kept as its formula, in memory that grows only with n.

The derivative W = ∂Q/∂K of each measure is a sum of a few outer products, a multiple of the
identity and a multiple of K. Sums and multiples of such matrices have that shape again.
"""

from dataclasses import dataclass
from functools import cached_property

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
    """Σ c·abᵀ + identity·I + unit_gram·K/‖K‖, where K is the Gram matrix of the measure."""

    n: int
    outer_products: tuple[tuple[float, Array, Array], ...] = ()
    """The (c, a, b) of each term in the sum."""
    identity: float = 0.0
    unit_gram: float = 0.0

    __array_ufunc__ = None  # so that NumPy leaves `number * matrix` to this class

    def __add__(self, other: "Structured") -> "Structured":
        return Structured(
            self.n,
            self.outer_products + other.outer_products,
            self.identity + other.identity,
            self.unit_gram + other.unit_gram,
        )

    def __sub__(self, other: "Structured") -> "Structured":
        return self + -1 * other

    def __rmul__(self, factor: float) -> "Structured":
        terms = tuple((factor * c, a, b) for c, a, b in self.outer_products)
        return Structured(self.n, terms, factor * self.identity, factor * self.unit_gram)

    def __truediv__(self, divisor: float) -> "Structured":
        return (1 / divisor) * self

    @cached_property
    def left(self) -> Array:
        """The columns c·a, so that the outer products add up to left·rightᵀ."""
        return np.reshape([c * a for c, a, _ in self.outer_products], (-1, self.n)).T

    @cached_property
    def right(self) -> Array:
        """The columns b."""
        return np.reshape([b for _, _, b in self.outer_products], (-1, self.n)).T


def outer(a: ArrayLike, b: ArrayLike) -> Structured:
    """The matrix abᵀ, as `np.outer` gives it."""
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    return Structured(len(a), ((1.0, a, b),))


def identity(n: int) -> Structured:
    """The matrix I, as `np.eye` gives it."""
    return Structured(n, identity=1.0)
