"""Walk through a convex hull towards the origin, in exact arithmetic (Wolfe's method).

For rows aᵢ = yᵢφ(xᵢ), the hull's nearest point w = Σ λᵢ aᵢ settles whether a labelling is possible.
If w ≠ 0, then w·aᵢ ≥ ‖w‖² > 0 for every i, so w separates the classes.
If w = 0, then Σ λᵢ (v·aᵢ) = 0 for every v, so no v makes all of v·aᵢ positive.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array

Exact = NDArray[Any]  # of Python's integers or fractions, which never round


def exact(values: Array) -> Exact:
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(values))


def as_typed(values: Array) -> Exact:
    """The decimal numbers that floats show to 15 digits: 0.1 + 0.2 becomes exactly 3/10."""
    return np.frompyfunc(lambda value: Fraction(f"{value:.15g}"), 1, 1)(values)


def approach_origin(rows: Exact, guess: Array) -> tuple[Exact, Exact]:
    """From a guess at λ, move w until it separates or is 0. Return λ and a multiple of w.

    >>> weights, w = approach_origin(np.array([[1, 3], [1, -1], [5, 0]], object), np.ones(3))
    >>> weights.astype(float), w[0] > 0, w[1]
    (array([0.25, 0.75, 0.  ]), True, 0)
    """
    A, weights = _as_integers(rows), exact(guess)
    weights /= weights.sum()
    active = np.flatnonzero(weights)
    while True:
        now, target = weights[active], _nearest_in_affine_hull(A[active])
        outside = target < 0
        if outside.any():  # go towards the target as far as the edge of the convex hull
            fraction = min(now[outside] / (now - target)[outside])
            weights[active] += fraction * (target - now)
            active = active[(weights[active] > 0) | ~outside]
            continue
        weights[active] = target
        active = active[target > 0]
        w = _as_integers(weights[active]) @ A[active]
        scores = A @ w
        if scores.min() > 0 or not w.any():
            return weights, w
        active = np.append(active, scores.argmin())


def _nearest_in_affine_hull(A: Exact) -> Exact:
    """The λ of any sign, with Σ λᵢ = 1, that minimises ‖Σ λᵢ aᵢ‖: it solves (AAᵀ + 1) λ = c·1.

    This is Gauss–Jordan elimination in Bareiss's form, whose divisions leave no remainder.
    """
    M = np.column_stack([A @ A.T + 1, np.ones(len(A), dtype=object)])
    previous = 1
    for k in range(len(A)):
        row = M[k, k:].copy()
        if row[0] != 0:  # or else this row depends on those before it, and keeps weight 0
            M[:, k:] = (row[0] * M[:, k:] - np.outer(M[:, k], row)) // previous
            M[k, k:], previous = row, row[0]
    return M[:, -1] / Fraction(M[:, -1].sum())


def _as_integers(values: Exact) -> Exact:
    """Multiply by the common denominator: integers are much quicker than fractions."""
    common = math.lcm(*(value.denominator for value in values.flat))
    return np.frompyfunc(lambda v: v.numerator * (common // v.denominator), 1, 1)(values)
