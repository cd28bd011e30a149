"""What the three measures share: the Gram matrix, the labels, and the class centres."""

import numpy as np
from numpy.typing import ArrayLike

from kqlib._gram import is_built_in
from kqlib._inputs import Array, as_labels, as_points
from kqlib.kernels import Gaussian, Kernel, Polynomial
from kqlib.mercer import _valid_gram_matrix
from kqlib.quality._built_in import BuiltInGram, GaussianGram, LinearGram, PolynomialGram
from kqlib.quality._matrix import Gram, StoredGram


class NoDerivativeError(ValueError):
    """The measure has no derivative at these points."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]}. So there is no derivative, and no first-order estimate. "
            "Use kq.monte_carlo or kq.guaranteed_range, which need none."
        )


def gram_and_signs(
    X: ArrayLike | Gram, y: ArrayLike, kernel: Kernel | str, *, may_shift: bool
) -> tuple[Gram, Array]:
    """Check the input, and return K, and y as ±1. A `Gram` has been checked, and passes through.

    A measure that ignores shifts in feature space says `may_shift`. The origin is then moved
    among the points, since far from it their differences would be lost in rounding.
    """
    if isinstance(X, Gram):
        return X, X.y
    points = as_points(X)
    _, signs = as_labels(y, len(points))
    if is_built_in(kernel):
        return built_in_gram(points, signs, kernel, may_shift), signs
    return StoredGram(_valid_gram_matrix(X, kernel), signs), signs


def built_in_gram(X: Array, y: Array, kernel: object, may_shift: bool) -> BuiltInGram:
    if isinstance(kernel, Polynomial):
        return PolynomialGram(X, y, kernel, may_shift)
    if isinstance(kernel, Gaussian):
        return GaussianGram(X, y, kernel, may_shift)
    return LinearGram(X, y, may_shift)


def center_weights(y: Array) -> Array:
    """The weights w for which Σᵢ wᵢ φ(xᵢ) = φ⁺ − φ⁻, the step between the class centres."""
    return np.where(y > 0, 1 / np.sum(y > 0), -1 / np.sum(y < 0))


def harmonic_size(y: Array) -> float:
    """n⁺n⁻ / n"""
    return int(np.sum(y > 0)) * int(np.sum(y < 0)) / len(y)
