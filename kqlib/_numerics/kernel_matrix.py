"""Get a checked matrix of kernel values from a kernel, a user's function or a user's matrix."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import lapack

from kqlib._inputs import Array, as_points, require_at_most

MAX_POINTS = 10_000  # a whole Gram matrix of this size takes 800 MB
LARGEST_VALUE = 1e140  # sums of squares of such values still fit in a float
_SMALLEST_VALUE = 1e-280  # the rounding errors of such values are not yet too small for a float
_MAX_EIGENVALUES = 2_000  # all the eigenvalues of a larger matrix take many seconds

_HOW_TO_CALL = (
    "A kernel takes two tables, X of shape (n, d) and Y of shape (m, d), and returns the (n, m) "
    "matrix of all pairs, for example `lambda X, Y: (X @ Y.T) ** 2`."
)


class NotPositiveSemidefiniteError(ValueError):
    """The function that was given as a kernel is no dot product in any feature space."""


def is_precomputed(kernel: object) -> bool:
    return isinstance(kernel, str) and kernel == "precomputed"


def evaluate(kernel: object, X: Array, Y: Array) -> NDArray[Any]:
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


def gram_matrix(X: ArrayLike, kernel: object) -> tuple[Array, float]:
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
    if largest == 0:
        return K, 0.0
    norm = largest * float(np.linalg.norm(K / largest))  # the squares of tiny values would be 0
    return K, precision * norm


def valid_gram_matrix(X: ArrayLike, kernel: object) -> Array:
    """Return K, exactly symmetric, or raise if it fails Mercer's test.

    This is the quick twin of `mercer_test`. Cholesky's factorisation exists just when all the
    eigenvalues are positive, and takes far less time than finding them.
    """
    K, round_off = gram_matrix(X, kernel)
    asymmetry = np.abs(K - K.T).max()
    if asymmetry > round_off:
        how_far = (
            f"The two differ by up to {asymmetry:.2g}, among values up to {np.abs(K).max():.3g}."
        )
        raise _not_a_kernel("k(x, z) differs from k(z, x)", how_far, kernel)
    K = (K + K.T) / 2
    shifted = K.copy()
    shifted[np.diag_indices_from(K)] += round_off
    failed_at = lapack.dpotrf(shifted.T, overwrite_a=True)[1]
    del shifted
    if failed_at:
        # In a large matrix, the rows up to the failure usually show a negative eigenvalue sooner.
        rows = max(failed_at, _MAX_EIGENVALUES)
        parts = [K[:rows, :rows], K] if len(K) > rows else [K]
        for part in parts:
            eigenvalues = np.linalg.eigvalsh(part)
            if eigenvalues[0] < -round_off:
                reason = f"the smallest eigenvalue is {eigenvalues[0]:.3g}"
                raise _not_a_kernel(reason, _how_far_off(eigenvalues, len(K)), kernel)
    return K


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


def _not_a_kernel(reason: str, how_far: str, kernel: object) -> NotPositiveSemidefiniteError:
    if is_precomputed(kernel):
        repair = "K = kq.clip_eigenvalues(K)"
    else:
        repair = "K = kq.clip_eigenvalues(kernel(X, X)) in place of X, with kernel='precomputed'"
    return NotPositiveSemidefiniteError(
        f"The kernel is not positive semidefinite on these points (Mercer's test failed: {reason}),"
        f" so it is no dot product in any feature space. {how_far} If rounding or noise "
        f"explains that much, use {repair}; its help says how to treat new points. Otherwise use "
        "a valid kernel, such as kq.Gaussian, or kq.Polynomial with an offset of 0 or more."
    )


def _how_far_off(eigenvalues: NDArray[Any], n: int) -> str:
    """A sentence on the distance to the nearest valid matrix, for all or the first of n points.

    That matrix has 0 for each negative eigenvalue. The squares of a symmetric matrix's eigenvalues
    add up to those of its entries, so the entries change by `distance` in all.
    """
    rows = len(eigenvalues)
    distance = math.hypot(*eigenvalues[eigenvalues < 0])
    percent = 100 * distance / math.hypot(*eigenvalues)
    where = f"On the first {rows:,} points, the" if rows < n else "The"
    return (
        f"{where} nearest valid matrix is {percent:.3g}% away: a typical entry would change by "
        f"{distance / rows:.2g}."
    )


def _too_large(i: int, j: int, value: float) -> ValueError:
    return ValueError(
        f"The kernel value for points {i} and {j} is {value:.3g}, which is too large or not "
        "a number. Standardise the features, or check the kernel's formula and degree."
    )
