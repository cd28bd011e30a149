"""What the measures share: their input, and how each tells the rest of kqlib about itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_classes, as_labels, as_points
from kqlib._numerics import (
    Gram,
    MovingPoints,
    Ratio,
    StoredGram,
    Structured,
    gram_of,
    has_known_form,
    valid_gram_matrix,
)
from kqlib._words import listed
from kqlib.kernels import Kernel

Measure = Callable[..., float]


@dataclass(frozen=True)
class Definition:
    """All that gradients, ranges and rankings need to know of a measure Q."""

    derivative: Callable[[Gram, Array, float], Structured]
    """From K, y and Q, the matrix W = ∂Q/∂K."""
    ratio: Callable[[MovingPoints, Array], Ratio]
    """From points that may move in their boxes, and y: Q as a ratio of lengths in feature space.

    `points.combination(v)` is lesson 14's moving vector F = Σᵢ vᵢ φ(xᵢ). Its `norm()` is no single
    number, but a value, a slope and a bound on the leftover, which hold throughout the box.
    """
    higher_is_better: bool
    ignores_shift: bool
    """Whether Q stays the same when all the feature vectors are shifted alike."""
    at_most: float = math.inf
    """The largest value that Q can have. The smallest is 0."""


DEFINITIONS: dict[Measure, Definition] = {}
"""Each measure's file adds its own entry."""


def definition_of(measure: object) -> Definition:
    for known, definition in DEFINITIONS.items():
        if measure is known:
            return definition
    names = listed(sorted(f"kq.{known.__name__}" for known in DEFINITIONS), word="or")
    raise ValueError(
        f"measure must be {names} (the function itself, with no quotes and no brackets), "
        f"not {getattr(measure, '__name__', measure)!r}."
    )


def gram_and_labels(
    X: ArrayLike | Gram,
    y: ArrayLike,
    kernel: Kernel | str,
    *,
    up_to_shift: bool = False,
    any_classes: bool = False,
) -> tuple[Gram, Array]:
    """Check the input, and return the Gram matrix K and the labels as ±1.

    K is no NumPy array, since n² numbers may not fit in memory, but `K @ v` is the same.
    A measure that a shift in feature space cannot change says `up_to_shift`. The origin is then
    moved among the points: far from it, their differences would be lost in rounding.
    A measure that takes more than two classes says `any_classes`, and gets those as 0, 1, 2, ...
    """
    if isinstance(X, Gram):  # kqlib made it, from input that it has checked
        return X, X.y
    points = as_points(X)
    if any_classes:
        labels = as_classes(y, len(points))
    else:
        advice = "Of the measures, only kq.csm and kq.scatter take more."
        _, labels = as_labels(y, len(points), for_more_classes=advice)
    if has_known_form(kernel):
        return gram_of(points, labels, kernel, up_to_shift), labels
    return StoredGram(valid_gram_matrix(X, kernel), points, labels, kernel), labels


def class_sizes(y: Array) -> tuple[int, int]:
    """n⁺ and n⁻"""
    return int(np.sum(y > 0)), int(np.sum(y < 0))


def center_weights(y: Array) -> Array:
    """The weights v for which Σᵢ vᵢ φ(xᵢ) = φ⁺ − φ⁻, the step between the class centres."""
    n_plus, n_minus = class_sizes(y)
    return np.where(y > 0, 1 / n_plus, -1 / n_minus)
