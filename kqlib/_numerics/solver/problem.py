"""From data to a checked solution of the SVM's dual. docs/methods.md has the derivations.

1. Come close to the optimum: by the plain QP, from the fit before, or by `start.py`.
2. Finish with an active-set method, which estimates its own error (`active_set.py`).
3. If floats were too short for these data, run step 2 again in long decimals.
"""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from kqlib._inputs import Array
from kqlib._numerics.forms import has_known_form
from kqlib._numerics.kernel_matrix import valid_gram_matrix
from kqlib._numerics.solver.active_set import TOLERANCE, Iterate, active_set_method
from kqlib._numerics.solver.decision import DecisionFunction
from kqlib._numerics.solver.matrix import Budget, Dense, Factored, OutOfBudget
from kqlib._numerics.solver.precision import FLOAT
from kqlib._numerics.solver.space import FormSpace, space_of
from kqlib._numerics.solver.start import cold_start, on_limits, warm_start
from kqlib._progress import bar

_MAX_PLAIN_POINTS = 70  # above this, cvxopt is quicker with the algebra of `interior_point.py`
_MAX_ERROR = 1e-2  # in f, which is ±1 on the edges of the margin. A worse fit is refused.
_ALLOWANCE = 5e11  # multiplications: a minute or two of work
_ADVICE = "Standardise the features, or use a smaller C or a lower degree."


class NotSeparableError(ValueError):
    """A hard margin was asked for, but no hyperplane in feature space parts the classes."""


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimum. It is stored in a pickled SVM, so its fields must stay readable."""

    C: float
    alpha: Array
    decision: Array  # f at the training points
    f: DecisionFunction
    w_norm: float
    kkt_residual: float

    @property
    def support(self) -> NDArray[np.intp]:
        """The indices with α > 0, even where α is too small for a float."""
        return self.f.support.copy()

    @property
    def b(self) -> float:
        return self.f.intercept()


class DualProblem:
    """The dual for checked points X and labels y = ±1. Too many points are refused at once."""

    def __init__(
        self, X: Array, y: Array, kernel: object, C: float, last_fit: Solution | None = None
    ) -> None:
        self._X, self._y, self._kernel, self._C = X, y, kernel, float(C)
        self._space = space_of(kernel, X)
        self._last_fit = last_fit if last_fit and len(last_fit.alpha) == len(y) else None

    @cached_property
    def K(self) -> Array:
        """The whole Gram matrix. A kernel that may be no kernel has to pass Mercer's test."""
        if has_known_form(self._kernel) and callable(self._kernel):
            with np.errstate(all="ignore"):  # values that overflow do not suit the plain QP
                return self._kernel(self._X)
        return valid_gram_matrix(self._X, self._kernel)

    def suits_plain_qp(self) -> bool:
        """Whether cvxopt, given P as it stands, is the quickest way to come close to the optimum.

        The exact solution does not depend on this choice.
        """
        n = len(self._y)
        if self._last_fit or n > _MAX_PLAIN_POINTS:
            return False
        largest = float(self.K.diagonal().max())
        C_is_moderate = math.isinf(self._C) or 0.1 / n <= self._C * largest <= 1e7
        if not (C_is_moderate and 1e-3 <= largest <= 1e5):
            return False
        variance = self.K.diagonal().mean() - self.K.mean()  # of the points in feature space
        return bool(variance >= 1e-3 * largest)

    def solve_exactly(self, start: Array | None = None) -> Solution:
        """Return the optimum. Warn if its accuracy falls short, and raise if it is of no use."""
        fit = self._best_fit(start)
        if fit is None or fit.error > _MAX_ERROR:
            raise self._no_answer()
        with fit.precision.in_force():
            alpha = np.abs(FLOAT(fit.beta))
            f = DecisionFunction(self._space, self._X, fit)
        if math.isinf(self._C) and fit.precision != FLOAT and _gap_is_only_rounding(f, alpha):
            raise self._no_answer()
        if fit.error > TOLERANCE:
            message = f"This SVM's decision values are only accurate to about {fit.error:.0e}."
            warnings.warn(f"{message} {_ADVICE}", ConvergenceWarning, stacklevel=3)
        return Solution(self._C, alpha, FLOAT(fit.decision), f, fit.w_norm, fit.residual)

    def _best_fit(self, start: Array | None) -> Iterate | None:
        """Try the start that is at hand, if any, on a small budget. Then try a cold start."""
        y, C, fit = self._y, self._C, None
        progress = bar("Fitting the SVM", unit=" steps", miniters=1)
        with progress, FLOAT.in_force(), suppress(OutOfBudget):
            budget = Budget(_ALLOWANCE / 50, progress)
            K = self._matrix(budget)
            if math.isinf(C) and _has_point_in_both_classes(self._X, y):
                return None
            if start is not None:
                fit = self._finish(K, on_limits(start, C))
            elif self._last_fit:
                fit = self._finish(K, warm_start(self._last_fit.alpha, self._last_fit.C, K, y, C))
            if fit is None or not fit.exact:
                budget.left = _ALLOWANCE
                fit = self._finish(K, cold_start(K, y, C))
        return fit

    def _matrix(self, budget: Budget) -> Dense | Factored:
        if isinstance(self._space, FormSpace):
            return self._space.matrix(self._X, budget)
        return Dense(self.K, budget)

    def _finish(self, K: Dense | Factored, alpha: Array) -> Iterate | None:
        """Run the active-set method with ever more digits. Return the best fit that it reached."""
        X, y, C, space, best = self._X, self._y, self._C, self._space, None
        with suppress(OutOfBudget):
            best = fit = active_set_method(K, y, C, alpha)
            if fit.exact or not isinstance(space, FormSpace):  # a user's kernel gives only floats
                return fit
            for precision in space.precisions(X, C):
                with precision.in_force():
                    decimal_K = space.decimal_matrix(X, precision, K.budget)
                    fit = active_set_method(decimal_K, y, C, np.abs(fit.beta))
                if fit.exact:
                    return fit
                if fit.error < best.error:
                    best = fit
        return best

    def _no_answer(self) -> ValueError:
        if math.isinf(self._C):
            return NotSeparableError(
                "The two classes are not separable with this kernel (or only by a gap too thin to "
                "compute), so no hard margin exists. Use a finite C or a more flexible kernel."
            )
        return ValueError(
            "This SVM cannot be solved accurately: the kernel values are too large or too uneven "
            f"for this C and this many points. {_ADVICE}"
        )


def _has_point_in_both_classes(X: Array, y: Array) -> bool:
    rows = X + 0.0  # turns −0.0 into 0.0, so that equal points have equal bytes
    positives = {bytes(row) for row in rows[y > 0]}
    return any(bytes(row) in positives for row in rows[y < 0])


def _gap_is_only_rounding(f: DecisionFunction, alpha: Array) -> bool:
    """Points typed as collinear are not quite so as floats, and a gap that thin does not count.

    The sign of such a gap: moving the support vectors in their last digits changes f by much.
    """
    X = f.vectors
    shares = alpha[f.support] / alpha.sum()
    last_digit = np.spacing(np.abs(X).max(axis=0))
    moves = last_digit * np.random.default_rng(0).uniform(-8, 8, (4, *X.shape))
    return any(shares @ np.abs(f(X + move) - f(X)) > 0.5 for move in moves)
