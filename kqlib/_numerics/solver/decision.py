"""The decision function of a fitted SVM, as accurate at new points as the fit was."""

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics.solver.active_set import Iterate
from kqlib._numerics.solver.precision import FLOAT, Numbers, Precision
from kqlib._numerics.solver.space import Space
from kqlib._progress import tracked

_BLOCK = 50_000  # terms computed at a time: this many stay in the processor's cache


class DecisionFunction:
    """f(x) = terms(x)·weights + bias. The terms are the features of x, or its kernel values.

    A pickled SVM stores this, so the attributes must stay readable.
    """

    def __init__(self, space: Space, X: Array, rows: Numbers, fit: Iterate) -> None:
        """The fit is of the points X[rows]."""
        self.space, self.precision = space, fit.precision
        # With w = 0, what is left of the sum is rounding error. One term of weight 0 replaces it.
        kept = np.flatnonzero(fit.beta) if fit.w_norm else np.zeros(1, int)
        self.support = rows[kept]
        self.vectors = X[self.support]
        self.weights = fit.beta[kept] if fit.w_norm else fit.precision(np.zeros(1))
        if space.explicit:
            self.weights = self.weights @ self._terms(self.vectors, fit.precision)  # w
        # The solver's origin, and so its bias, may differ from ours. Match f at one point.
        i = np.abs(fit.decision).argmin()
        self.bias = fit.decision[i] - self._terms(X[rows[[i]]], fit.precision)[0] @ self.weights

    def __call__(self, X: Array) -> Array:
        rows = max(_BLOCK // len(self.weights), 50)
        starts = tracked(range(0, len(X), rows), "Predicting")
        with FLOAT.in_force():
            f = np.concatenate([self._block(X[i : i + rows]) for i in starts])
        if not np.isfinite(f).all():
            raise ValueError(
                f"The decision value for row {np.isfinite(f).argmin()} of X (counting from 0) is "
                "too large to compute. Scale new points in the same way as the training points."
            )
        return f

    def intercept(self) -> float:
        """b, in f(x) = Σᵢ βᵢ k(xᵢ, x) + b"""
        if self.space.explicit:
            return float(self(np.zeros_like(self.vectors[:1]))[0])
        return float(self.bias)

    def _block(self, X: Array) -> Array:
        terms, weights = self._terms(X, FLOAT), FLOAT(self.weights)
        f = terms @ weights + float(self.bias)
        if self.precision != FLOAT:  # where large terms cancel, use the decimals again
            sizes = np.abs(terms) if self.space.explicit else self.space.magnitudes(X, self.vectors)
            round_off = FLOAT.eps * (sizes @ np.abs(weights))
            unsure = ~(round_off < np.maximum(1e-7, 4 * FLOAT.eps * np.abs(f)))
            if unsure.any():
                with self.precision.in_force():
                    f[unsure] = self._terms(X[unsure], self.precision) @ self.weights + self.bias
        return f

    def _terms(self, X: Array, precision: Precision) -> Numbers:
        if self.space.explicit:
            return self.space.features(precision(X), precision)
        if self.space.precomputed:
            return X[:, self.support]
        return self.space.values(precision(X), precision(self.vectors), precision)
