"""A measure as a function of the points alone, with the user's input checked once."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_labels, as_points
from kqlib._numerics import (
    NoDerivativeError,
    PointsGram,
    Ratio,
    Search,
    gram_of,
    has_known_form,
    is_precomputed,
    moving_points,
    outer_corners,
    valid_gram_matrix,
)
from kqlib.kernels import Kernel
from kqlib.quality import Measure, definition_of
from kqlib.uncertainty._interval import Interval


class Problem:
    """The measure Q, the measured points X, the labels y as ±1, and the kernel."""

    def __init__(self, measure: Measure, X: ArrayLike, y: ArrayLike, kernel: Kernel) -> None:
        self.definition = definition_of(measure)
        if is_precomputed(kernel):
            raise ValueError(
                "A precomputed matrix does not say how it changes when a point moves. Pass the "
                "points as X, and the kernel itself."
            )
        self.measure, self.kernel = measure, kernel
        self.X = as_points(X)
        advice = "The error analyses take only two, even for kq.csm."
        _, self.y = as_labels(y, len(self.X), for_more_classes=advice)
        if not has_known_form(kernel):
            valid_gram_matrix(self.X, kernel)  # raises unless it passes Mercer's test

    def gram(self, X: Array) -> PointsGram:
        """K at any points."""
        return gram_of(X, self.y, self.kernel, up_to_shift=self.definition.ignores_shift)

    def value(self, X: Array) -> float:
        """Q at any points."""
        return self.measure(self.gram(X), self.y)

    def value_and_gradient(self, X: Array, *, allow_kink: bool = False) -> tuple[float, Array]:
        """Q and ∂Q/∂X, by the chain rule of lesson 13.

        A search may `allow_kink`, and so carry on where FSM has a sharp bend like that of |x|.
        """
        K = self.gram(X)
        Q = self.measure(K, self.y)
        try:
            W = self.definition.derivative(K, self.y, Q)  # Wᵢⱼ = ∂Q/∂Kᵢⱼ
        except NoDerivativeError as error:
            if not allow_kink or error.smooth_part is None:
                raise
            W = error.smooth_part
        return Q, 2 * K.weighted_gradients(W)  # 2 Σⱼ Wᵢⱼ ∇k(xᵢ, xⱼ)

    def search(self, delta: Array, sign: int) -> Search:
        """A local search of the box X ± delta for the highest Q (sign +1) or the lowest (−1)."""
        return Search(self._objective, self.X, delta, sign, at_X=self.value(self.X))

    @np.errstate(all="ignore")  # a bound that overflows or divides by 0 is passed over later
    def taylor_model(self, lower: Array, upper: Array) -> Ratio:
        """Q as a ratio, with each of its two parts in lesson 14's form: value + slope + leftover.

        `lower` and `upper` hold the lowest and the highest corner of each of several boxes.
        """
        points = moving_points(self.kernel, lower, upper, self.definition.ignores_shift)
        return self.definition.ratio(points, self.y)

    def bounds(self, delta: Array) -> tuple[Interval, Ratio]:
        """An interval that holds Q everywhere in X ± delta, and the model that proves it."""
        lower, upper = outer_corners(self.X, delta)  # X ± delta, rounded outwards
        model = self.taylor_model(lower[None], upper[None])  # a list of just one box
        lowest = model.bound(sign=-1).item()
        highest = min(model.bound(sign=+1).item(), self.definition.at_most)
        return Interval(lowest, highest), model

    def _objective(self, X: Array) -> tuple[float, Array | None]:
        try:
            return self.value_and_gradient(X, allow_kink=True)
        except NoDerivativeError:  # Q is infinite there
            return math.inf, None
        except ValueError:  # Q is undefined there, so that data set is no part of the range
            return math.nan, None
