"""What the three measures share: the Gram matrix, the labels, and the class centres."""

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_labels, as_points
from kqlib.kernels import Kernel, Linear
from kqlib.mercer import _valid_gram_matrix


def gram_and_signs(
    X: ArrayLike, y: ArrayLike, kernel: Kernel | str, *, may_shift: bool
) -> tuple[Array, Array]:
    """Return K, and y as ±1.

    A measure that ignores shifts in feature space says `may_shift`. Points for the linear kernel
    are then centred, since far from the origin their differences would be lost in rounding.
    """
    points = as_points(X)
    _, signs = as_labels(y, len(points))
    if may_shift and type(kernel) is Linear:
        X = points - points.mean(axis=0)
    return _valid_gram_matrix(X, kernel), signs


def center_weights(y: Array) -> Array:
    """The weights w for which Σᵢ wᵢ φ(xᵢ) = φ⁺ − φ⁻, the step between the class centres."""
    return np.where(y > 0, 1 / np.sum(y > 0), -1 / np.sum(y < 0))


def above_rounding(squared_length: float, K: Array) -> float:
    """Return a squared length in feature space, or 0 if it cannot be told from K's rounding."""
    noise = 16 * np.finfo(float).eps * K.diagonal().mean()
    return float(squared_length) if squared_length > noise else 0.0
