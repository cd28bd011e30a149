"""From data to a checked solution: the one call that the estimator makes.

1. cvxopt comes close to the optimum (`_dual.py`), unless the fit before is close enough.
2. An active-set method finishes the job, and estimates its own error (`_polish.py`).
3. If floats were too short for these data, step 2 runs again in long decimals.
"""

import contextlib
import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kqlib._inputs import Array
from kqlib._progress import bar
from kqlib.kernels import Kernel
from kqlib.svm._budget import Budget, OutOfBudget
from kqlib.svm._function import DecisionFunction
from kqlib.svm._matrix import Dense, Factored
from kqlib.svm._numbers import FLOAT
from kqlib.svm._polish import EXACT, Polished, polish
from kqlib.svm._space import Space, space_of
from kqlib.svm._start import adapted, cold_start

_USELESS = 1e-2  # an error in f; the margin is at ±1
_ALLOWANCE = 5e11  # a minute or two of work
_ADVICE = "Standardise the features, or use a smaller C or a lower degree."


class NotSeparableError(ValueError):
    """A hard margin was asked for, but no hyperplane in feature space parts the classes."""


@dataclass(frozen=True, eq=False)
class Solution:
    C: float
    alpha: Array
    decision: Array  # f at the training points
    f: DecisionFunction
    w_norm: float
    kkt_residual: float


def solve(X: Array, y: Array, kernel: Kernel | str, C: float, before: Solution | None) -> Solution:
    """Return the optimum. Warn if its accuracy falls short, and raise if it is of no use."""
    space = space_of(kernel, X)
    fit = None
    progress = bar("Fitting the SVM", unit=" steps", miniters=1)
    with progress, FLOAT.in_force(), contextlib.suppress(OutOfBudget):
        budget = Budget(_ALLOWANCE / 50, progress)  # a warm start must be quick
        K = space.matrix(X, budget)
        if math.isinf(C) and _has_twins(X, y):
            raise _no_answer(C)
        if before is not None and len(before.alpha) == len(y):
            fit = _finish(space, X, K, y, C, adapted(before.alpha, before.C, K, y, C))
        if fit is None or not fit.exact:
            budget.left = _ALLOWANCE
            fit = _finish(space, X, K, y, C, cold_start(K, y, C))
    if fit is None or fit.error > _USELESS:
        raise _no_answer(C)

    with fit.precision.in_force():
        alpha, f = np.abs(FLOAT(fit.beta)), DecisionFunction(space, X, fit)
    if math.isinf(C) and fit.precision != FLOAT and _hangs_on_the_last_digit(f, alpha):
        raise _no_answer(C)
    if fit.error > EXACT:
        message = f"This SVM's decision values are only accurate to about {fit.error:.0e}."
        warnings.warn(f"{message} {_ADVICE}", ConvergenceWarning, stacklevel=3)
    return Solution(C, alpha, FLOAT(fit.decision), f, fit.w_norm, fit.residual)


def _finish(
    space: Space, X: Array, K: Dense | Factored, y: Array, C: float, alpha: Array
) -> Polished | None:
    """Polish with ever more digits until the fit is exact. Return the best that was reached."""
    best = None
    with contextlib.suppress(OutOfBudget):
        best = fit = polish(K, y, C, alpha)
        for precision in [] if fit.exact else space.precisions(X, C):
            with precision.in_force():
                matrix = space.decimal_matrix(X, precision, K.budget)
                fit = polish(matrix, y, C, np.abs(fit.beta))
            best = fit if fit.exact or fit.error < best.error else best
            if best.exact:
                break
    return best


def _has_twins(X: Array, y: Array) -> bool:
    """Is some point in both classes?"""
    rows = X + 0.0  # makes −0.0 and 0.0 the same bytes
    return not set(map(bytes, rows[y > 0])).isdisjoint(map(bytes, rows[y < 0]))


def _hangs_on_the_last_digit(f: DecisionFunction, alpha: Array) -> bool:
    """Points typed as collinear are not quite so as floats. A gap that thin does not count."""
    X, share = f.vectors, alpha[f.support] / alpha.sum()
    nudges = np.random.default_rng(0).uniform(-8, 8, (4, *X.shape)) * np.spacing(np.abs(X).max(0))
    return any(share @ np.abs(f(X + nudge) - f(X)) > 0.5 for nudge in nudges)


def _no_answer(C: float) -> ValueError:
    if math.isinf(C):
        return NotSeparableError(
            "The two classes are not separable with this kernel (or only by a gap too thin to "
            "compute), so no hard margin exists. Use a finite C or a more flexible kernel."
        )
    return ValueError(
        "This SVM cannot be solved accurately: the kernel values are too large or too uneven for "
        f"this C and this many points. {_ADVICE}"
    )
