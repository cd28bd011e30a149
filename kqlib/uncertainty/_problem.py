"""A measure as a function of the points alone, with the user's input checked once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kqlib._gram import evaluate, is_built_in, is_precomputed
from kqlib._inputs import Array, as_labels, as_points
from kqlib.kernels import Kernel
from kqlib.mercer import _valid_gram_matrix
from kqlib.quality._built_in import BuiltInGram
from kqlib.quality._csm import csm, csm_derivative
from kqlib.quality._fsm import fsm, fsm_derivative
from kqlib.quality._kta import kta, kta_derivative
from kqlib.quality._matrix import Derivative, Gram, StoredGram
from kqlib.quality._shared import NoDerivativeError, built_in_gram
from kqlib.uncertainty._numerical import numerical_gradient

Measure = Callable[..., float]

_DERIVATIVES: dict[Any, Callable[[Gram, Array], Derivative]] = {
    kta: kta_derivative,
    csm: csm_derivative,
    fsm: fsm_derivative,
}


def require_measure(measure: object) -> None:
    if not any(measure is known for known in _DERIVATIVES):
        raise ValueError(
            "measure must be kq.kta, kq.csm or kq.fsm (the function itself, with no quotes and no "
            f"brackets), not {getattr(measure, '__name__', measure)!r}."
        )


class Problem:
    """The measure Q, the measured points X, the labels y as ±1, and the kernel."""

    def __init__(self, measure: Measure, X: ArrayLike, y: ArrayLike, kernel: Kernel) -> None:
        require_measure(measure)
        if is_precomputed(kernel):
            raise ValueError(
                "A precomputed matrix does not say how it changes when a point moves. Pass the "
                "points as X, and the kernel itself."
            )
        self.measure, self.kernel, self.X = measure, kernel, as_points(X)
        _, self.y = as_labels(y, len(self.X))
        self.built_in = is_built_in(kernel)
        if not self.built_in:
            _valid_gram_matrix(self.X, kernel)

    def value(self, X: Array) -> float:
        """Q at other points."""
        return self.measure(self._gram(X), self.y)

    def value_and_gradient(self, X: Array, *, allow_kink: bool = False) -> tuple[float, Array]:
        """Q and ∂Q/∂X. A search may `allow_kink`, and so slide along a corner of FSM."""
        K = self._gram(X)
        G = _DERIVATIVES[self.measure](K, self.y)
        if G.kink and not allow_kink:
            raise NoDerivativeError(G.kink)
        if isinstance(K, StoredGram):
            whole = slice(None)
            weights = K.weights(G, whole, whole, K.tile(whole, whole))
            return G.value, numerical_gradient(self.kernel, X, weights)
        with np.errstate(all="ignore"):
            slopes = K.gradient(G)
        if not np.isfinite(slopes).all():
            raise ValueError(
                "The gradient is too large for floating point. Standardise the features, and "
                "check that the kernel suits their scale."
            )
        return G.value, slopes

    def _gram(self, X: Array) -> BuiltInGram | StoredGram:
        if self.built_in:
            return built_in_gram(X, self.y, self.kernel, may_shift=self.measure is not kta)
        return StoredGram(evaluate(self.kernel, X, X).astype(float, copy=False), self.y)
