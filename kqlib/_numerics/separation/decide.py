"""Find w with yᵢ w·φ(xᵢ) > 0 for all i, or else λ ≥ 0 with Σ λᵢ yᵢ φ(xᵢ) = 0.

Floating point finds most separators, with room to spare. Exact arithmetic does the rest.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from kqlib._inputs import Array
from kqlib._numerics.separation.hull import Exact, approach_origin, as_typed, exact
from kqlib._numerics.separation.monomials import Monomials

# A coordinate is trusted to this share of its point's largest one: about 14 digits.
# Without it, (0.1, 0.3), (0.2, 0.6) and (0.3, 0.9) would be a triangle.
TRUSTED_SHARE = 2.0**-47
_MAX_EXACT_VALUES = 200_000


@dataclass(frozen=True, eq=False)
class HullsMeet:
    """The proof that no w separates the classes."""

    weights: Exact
    """λ ≥ 0, with Σ λᵢ = 1 and Σ λᵢ yᵢ φ(xᵢ) = 0."""
    within_rounding: bool
    """Whether that holds only once the points are moved in their last digits."""


def separating_weights(phi: Monomials, X: Array, y: NDArray[Any]) -> NDArray[Any] | HullsMeet:
    """A w that separates the points even when they move in their last digits, or why none does."""
    mantissa, exponent = np.frexp(np.abs(X).max(axis=1, keepdims=True))
    nudge = np.ldexp(TRUSTED_SHARE * np.ceil(mantissa), exponent)  # powers of 2: short fractions

    A = y[:, None] * phi(X)
    guess = _guess_weights(A)
    w = guess @ A
    with np.errstate(all="ignore"):
        is_clear = np.all(A @ w > phi.error(X, nudge) @ np.abs(w) + 1e-300)
    if not is_clear:
        weights, w = approach_origin(y[:, None] * phi.exactly(as_typed(X)), guess)
        if not w.any():
            return HullsMeet(weights, within_rounding=False)
        weights, w = _approach_when_nudged(phi, X, y, nudge, weights.astype(float))
        if not w.any():
            return HullsMeet(weights, within_rounding=True)
        w = exact(w)
    return w / np.abs(w).max()


def _guess_weights(A: Array) -> Array:
    """The λ ≥ 0 that minimises ‖Σ λᵢ aᵢ‖² + (Σ λᵢ − 1)² is a multiple of the nearest point's."""
    equations = np.vstack([A.T, np.ones(len(A))])
    targets = np.append(np.zeros(A.shape[1]), 1)
    try:
        return nnls(equations, targets)[0]
    except (RuntimeError, np.linalg.LinAlgError):  # any guess will do
        return np.eye(1, len(A))[0]


def _approach_when_nudged(
    phi: Monomials, X: Array, y: NDArray[Any], nudge: Array, guess: Array
) -> tuple[Exact, Exact]:
    """Ask again, with each point joined by copies that are nudged both ways along each axis."""
    n, d = X.shape
    if n * (2 * d + 1) * phi(X).shape[1] > _MAX_EXACT_VALUES:
        raise ValueError(
            "The classes come within rounding of touching, and there are too many features to "
            "settle that exactly. Use fewer features, or spread the points more evenly."
        )
    moves = exact(np.vstack([np.zeros(d), np.eye(d), -np.eye(d)]))
    points, steps = exact(X), exact(nudge)
    rows = np.vstack([y[:, None] * phi.exactly(points + steps * move) for move in moves])
    weights, w = approach_origin(rows, np.append(guess, np.zeros(2 * d * n)))
    return weights.reshape(-1, n).sum(axis=0), w
