"""From data to a checked solution of the SVM's dual. docs/methods.md has the derivations.

1. Come close to the optimum: by cvxopt, by block pivoting, or from the fit before.
2. Finish with an active-set method, which estimates its own error (`active_set.py`).
3. If floats were too short for these data, run step 2 again in long decimals.
"""

import math
import warnings
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kqlib._inputs import Array
from kqlib._numerics.forms import has_known_form
from kqlib._numerics.kernel_matrix import MAX_POINTS, valid_gram_matrix
from kqlib._numerics.solver.active_set import TOLERANCE, Iterate, active_set_method
from kqlib._numerics.solver.decision import DecisionFunction
from kqlib._numerics.solver.limits import DistinctPoints
from kqlib._numerics.solver.matrix import Budget, Factored, OutOfBudget
from kqlib._numerics.solver.pivoting import block_pivoting
from kqlib._numerics.solver.precision import FLOAT
from kqlib._numerics.solver.rows import Rows
from kqlib._numerics.solver.space import FormSpace, space_of
from kqlib._numerics.solver.start import carried_over, low_rank, on_limits, start_from_cvxopt

_MAX_PLAIN_POINTS = 70  # above this, cvxopt is quicker with the algebra of `interior_point.py`
_MANY_POINTS = 3_000  # from here on, looking for a few features costs little beside the fit
_MAX_ERROR = 1e-2  # in f, which is ±1 on the edges of the margin. A worse fit is refused.
_ALLOWANCE = 5e11  # multiplications: a minute or two of work
_ADVICE = "Standardise the features, or use a smaller C or a lower degree."


class NotSeparableError(ValueError):
    """A hard margin was asked for, but no hyperplane in feature space parts the classes."""


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimum. It is stored in a pickled SVM, so its fields must stay readable."""

    C: float | Array  # the cap on each multiplier
    alpha: Array
    decision: Array  # f at the training points
    f: DecisionFunction
    w_norm: float
    kkt_residual: float

    @property
    def b(self) -> float:
        return self.f.intercept()


class DualProblem:
    """The dual for checked points X, labels y = ±1, and the caps αᵢ ≤ C·weightsᵢ.

    Too many points are refused at once.
    """

    def __init__(
        self,
        X: Array,
        y: Array,
        kernel: object,
        C: float,
        weights: Array,
        last_fit: Solution | None = None,
        always_cvxopt: bool = False,
    ) -> None:
        self._X, self._kernel, self._C, self._weights = X, kernel, float(C), weights
        self._space = space_of(kernel, X, needs_whole_K=always_cvxopt)
        self._last_fit = last_fit if last_fit and len(last_fit.alpha) == len(y) else None
        self._points = DistinctPoints(X, y, weights)
        self._may_pivot = not always_cvxopt and len(self._points.rows) > _MAX_PLAIN_POINTS
        self._limits = self._points.limits(self._C)
        self.caps = np.where(weights > 0, self._C, 0) * weights  # ∞·0 would be NaN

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
        n = len(self._X)
        if self._last_fit or n > _MAX_PLAIN_POINTS or np.any(self._weights != 1):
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
        points = self._points
        with fit.precision.in_force():
            f = DecisionFunction(self._space, self._X, points.rows, fit)
        alpha = self._limits.alpha(FLOAT(fit.beta))
        on_cap = points.copied(alpha == self._limits.caps)
        alpha = np.where(on_cap, self.caps, np.minimum(points.divided(alpha), self.caps))
        if math.isinf(self._C) and fit.precision != FLOAT and _gap_is_only_rounding(f, alpha):
            raise self._no_answer()
        if fit.error > TOLERANCE:
            message = f"This SVM's decision values are only accurate to about {fit.error:.0e}."
            warnings.warn(f"{message} {_ADVICE}", ConvergenceWarning, stacklevel=3)

        decision = points.copied(FLOAT(fit.decision))
        if (unused := self._weights == 0).any():
            decision[unused] = f(self._X[unused])
        return Solution(self.caps, alpha, decision, f, fit.w_norm, fit.residual)

    def _best_fit(self, start: Array | None) -> Iterate | None:
        """Try the start that is at hand, if any, on a small budget. Then start afresh."""
        limits, summed, fit = self._limits, self._points.summed, None
        budget = Budget(_ALLOWANCE / 50)
        with closing(budget), FLOAT.in_force(), suppress(OutOfBudget):
            K = self._matrix(budget)
            if math.isinf(self._C) and limits.shared.any():  # a point is in both classes
                return None
            if start is not None:
                fit = self._finish(K, limits.beta(on_limits(summed(start), limits.caps)))
            elif last := self._last_fit:
                old_caps = summed(np.broadcast_to(last.C, last.alpha.shape))
                beta = limits.beta(carried_over(summed(last.alpha), old_caps, K, limits))
                if isinstance(K, Rows) and self._may_pivot:
                    budget.left = _ALLOWANCE
                    beta, is_close = block_pivoting(K, limits, beta)
                    if is_close:  # a cold start could come no closer
                        return self._finish(K, beta)
                    budget.cut_short()
                fit = self._finish(K, beta)
            if fit is None or not fit.exact:
                budget.left = _ALLOWANCE
                fit = self._finish(K, self._cold_start(K))
        return fit

    def _matrix(self, budget: Budget) -> Factored | Rows:
        rows = self._points.rows
        if isinstance(self._space, FormSpace):
            return self._space.matrix(self._X[rows], budget)
        in_order = np.array_equal(rows, np.arange(len(self._X)))
        return Rows.of_whole(self.K if in_order else self.K[np.ix_(rows, rows)], budget)

    def _cold_start(self, K: Factored | Rows) -> Array:
        """A β near the optimum: from cvxopt if K has few features, or else by block pivoting."""
        n = len(K.diagonal)
        if isinstance(K, Rows) and n >= _MANY_POINTS:
            K = low_rank(K) or K
        if isinstance(K, Rows) and self._may_pivot:
            beta, is_close = block_pivoting(K, self._limits, np.zeros(n))
            if is_close or n >= _MANY_POINTS:  # carrying on from here beats cvxopt's n³ a step
                return beta
        if isinstance(K, Rows) and n < _MANY_POINTS:
            K = low_rank(K) or K
        return start_from_cvxopt(K, self._limits)

    def _finish(self, K: Factored | Rows, beta: Array) -> Iterate | None:
        """Run the active-set method with ever more digits. Return the best fit that it reached."""
        X, limits, space, best = self._X[self._points.rows], self._limits, self._space, None
        with suppress(OutOfBudget):
            best = fit = active_set_method(K, limits, beta)
            if fit.exact or not isinstance(space, FormSpace):  # a user's kernel gives only floats
                return fit
            if fit.error <= _MAX_ERROR:  # with a usable model at hand, do not try for long
                K.budget.cut_short()
            for precision in space.precisions(X, limits.caps.max()):
                with precision.in_force():
                    decimal_K = space.decimal_matrix(X, precision, K.budget)
                    fit = active_set_method(decimal_K, limits, fit.beta)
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
        if len(self._X) > MAX_POINTS:
            return ValueError(
                "This SVM cannot be solved accurately: for this many points, it has too many "
                "support vectors or its kernel values are too uneven. Use a random sample of "
                f"{MAX_POINTS:,} points, or scikit-learn's SVC. {_ADVICE}"
            )
        return ValueError(
            "This SVM cannot be solved accurately: the kernel values are too large or too uneven "
            f"for this C and this many points. {_ADVICE}"
        )


def _gap_is_only_rounding(f: DecisionFunction, alpha: Array) -> bool:
    """Points typed as collinear are not quite so as floats, and a gap that thin does not count.

    The sign of such a gap: moving the support vectors in their last digits changes f by much.
    """
    X = f.vectors
    shares = alpha[f.support] / alpha[f.support].sum()
    last_digit = np.spacing(np.abs(X).max(axis=0))
    moves = last_digit * np.random.default_rng(0).uniform(-8, 8, (4, *X.shape))
    return any(shares @ np.abs(f(X + move) - f(X)) > 0.5 for move in moves)
