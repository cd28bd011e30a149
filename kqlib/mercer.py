"""Mercer's condition: is this function a dot product in some feature space?"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from kqlib._gram import gram_matrix, is_built_in
from kqlib._inputs import Array
from kqlib.kernels import Kernel


class NotPositiveSemidefiniteError(ValueError):
    """The function that was given as a kernel is no dot product in any feature space."""


@dataclass(frozen=True, eq=False)
class MercerTest:
    """What `mercer_test` found. It is true in an `if` when the test passed."""

    passed: bool
    symmetric: bool
    eigenvalues: Array = field(repr=False)
    """Of the Gram matrix (of its symmetric part, if it is not symmetric), smallest first."""
    witness: Array = field(repr=False)
    """The unit vector c with the smallest cᵀKc. If that is negative, c is the proof."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        if self.passed:
            return f"Mercer's test passed on these {len(self.eigenvalues)} points"
        if not self.symmetric:
            return "Mercer's test failed: k(x, z) differs from k(z, x)"
        return f"Mercer's test failed: the smallest eigenvalue is {self.eigenvalues[0]:.3g}"


def mercer_test(X: ArrayLike, kernel: Kernel | str) -> MercerTest:
    """Test that K is symmetric and that cᵀKc ≥ 0 for every c: no eigenvalue is negative.

    A failure proves that the function is no kernel. A pass speaks only of these points.
    Eigenvalues above −1e-10·‖K‖ count as rounding (−1e-6·‖K‖ for a float32 matrix).

    >>> from kqlib import Gaussian
    >>> mercer_test([[0], [1]], Gaussian(1))
    Mercer's test passed on these 2 points
    >>> mercer_test([[1, 2], [2, 1]], "precomputed")
    Mercer's test failed: the smallest eigenvalue is -1
    """
    return _test(*gram_matrix(X, kernel))


def _test(K: Array, rounding: float) -> MercerTest:
    symmetric = bool(np.abs(K - K.T).max() <= rounding)
    eigenvalues, eigenvectors = np.linalg.eigh((K + K.T) / 2)
    passed = symmetric and bool(eigenvalues[0] >= -rounding)
    return MercerTest(passed, symmetric, eigenvalues, eigenvectors[:, 0].copy())


def _valid_gram_matrix(X: ArrayLike, kernel: Kernel | str) -> Array:
    """Return K, having tested it unless the kernel is known to be valid."""
    K, rounding = gram_matrix(X, kernel)
    if is_built_in(kernel):
        return K
    if not (result := _test(K, rounding)):
        raise NotPositiveSemidefiniteError(
            f"The kernel is not positive semidefinite on these points ({result}), so it is no "
            "dot product in any feature space. Use a valid kernel, such as kq.Gaussian, or "
            "kq.Polynomial with an offset of 0 or more."
        )
    return (K + K.T) / 2
