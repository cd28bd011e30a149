"""Get a matrix of kernel values from a built-in kernel, a user's function or a user's matrix."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kqlib._inputs import Array, as_points, require_at_most
from kqlib.kernels import Gaussian, Kernel, Linear, Polynomial

MAX_POINTS = 10_000  # a whole Gram matrix of this size takes 800 MB
LARGEST_VALUE = 1e140  # sums of squares of such values still fit in a float
_SMALLEST_VALUE = 1e-280  # the rounding errors of such values still do

_HOW_TO_CALL = (
    "A kernel takes two tables, X of shape (n, d) and Y of shape (m, d), and returns the (n, m) "
    "matrix of all pairs, for example `lambda X, Y: (X @ Y.T) ** 2`."
)


def is_precomputed(kernel: object) -> bool:
    return isinstance(kernel, str) and kernel == "precomputed"


def is_built_in(kernel: object) -> bool:
    """Whether we know the kernel to be valid, and know its derivatives."""
    return type(kernel) in (Linear, Gaussian) or (type(kernel) is Polynomial and kernel.offset >= 0)


def evaluate(kernel: Kernel | str, X: Array, Y: Array) -> NDArray[Any]:
    """Return kernel(X, Y), sure to have the right shape and finite values."""
    if isinstance(kernel, type) or not callable(kernel):
        raise ValueError(
            "kernel must be kq.Linear(), kq.Polynomial(degree), kq.Gaussian(sigma), a function "
            f"k(X, Y) or 'precomputed', not {kernel!r}."
        )
    try:
        with np.errstate(all="ignore"):  # overflow is reported below
            K = np.asarray(kernel(X.copy(), Y.copy()))
    except (TypeError, ValueError) as error:
        raise ValueError(f"Calling the kernel failed: {error}. {_HOW_TO_CALL}") from error
    if K.shape != (len(X), len(Y)) or K.dtype.kind not in "biuf":
        raise ValueError(
            f"The kernel returned {K.dtype} values of shape {K.shape}, where real numbers of "
            f"shape {(len(X), len(Y))} were expected. {_HOW_TO_CALL}"
        )
    return _require_finite(K)


def gram_matrix(X: ArrayLike, kernel: Kernel | str) -> tuple[Array, float]:
    """Return the square matrix K, and how large an eigenvalue rounding alone could explain."""
    points = as_points(X)
    require_at_most(MAX_POINTS, len(points), "A Gram matrix")
    if not is_precomputed(kernel):
        given = evaluate(kernel, points, points)
        K = given.astype(float, copy=False)
    elif points.shape[0] == points.shape[1]:
        given, K = np.asarray(X), _require_finite(points)
    else:
        raise ValueError(
            f"With kernel='precomputed', X must be the square matrix of kernel values, but its "
            f"shape is {points.shape}. Pass kernel(X), or give the kernel itself."
        )
    precision = 1e-6 if given.dtype == np.float32 else 1e-10
    largest = np.abs(K).max()
    return K, precision * largest * float(np.linalg.norm(K / largest)) if largest else 0.0


def require_moderate(diagonal: Array, X: Array) -> Array:
    """Return the values k(xᵢ, xᵢ), unless their largest, which bounds all of K, is out of range."""
    i = int(diagonal.argmax())
    if not diagonal[i] < LARGEST_VALUE:
        raise _too_large(i, i, diagonal[i])
    if diagonal[i] < _SMALLEST_VALUE and X.any():
        raise ValueError(
            f"Every kernel value is below {_SMALLEST_VALUE:g}, which is too small to compute with. "
            "Standardise the features."
        )
    return diagonal


def _require_finite(K: NDArray[Any]) -> NDArray[Any]:
    usable = np.abs(K) < np.float64(LARGEST_VALUE)
    if not usable.all():
        i, j = np.argwhere(~usable)[0]
        raise _too_large(i, j, K[i, j])
    return K


def _too_large(i: int, j: int, value: float) -> ValueError:
    return ValueError(
        f"The kernel value for points {i} and {j} is {value:.3g}, which is too large or not "
        "a number. Standardise the features, or check the kernel's formula and degree."
    )
