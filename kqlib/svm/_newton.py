"""Linear algebra for cvxopt that knows the shape of the SVM's dual.

Nearly all of cvxopt's time goes into one linear system per step. With G = [−I; I] and A = yᵀ,
that system shrinks to (K + D)β + ν = r and Σβ = c, where D is diagonal.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from kqlib._inputs import Array
from kqlib.svm._matrix import Dense, Factored

Routine = Callable[..., Any]


def fast_algebra(K: Dense | Factored, y: Array, unit: float) -> tuple[Routine, Routine]:
    """Return the `P` and `kktsolver` arguments of `cvxopt.solvers.qp`. Both work in place."""

    def P(u: Any, v: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        _view(v)[:] = alpha * unit * y * K.times(y * _view(u)) + beta * _view(v)

    def kktsolver(scaling: dict[str, Any]) -> Routine:
        weight = _view(scaling["di"]).reshape(2, -1)  # √(z/s) at the lower and upper limits
        squared = weight**2
        inverse = K.inverse_with((squared[0] + squared[1]) / unit)
        level = inverse(np.ones(len(y)))

        def solve(x: Any, nu: Any, z: Any) -> None:
            x, z = _view(x), _view(z).reshape(2, -1)
            beta = inverse(y * (x - squared[0] * z[0] + squared[1] * z[1]))
            nu[0] = (beta.sum() - unit * nu[0]) / level.sum()
            x[:] = y * (beta - nu[0] * level) / unit
            z[0], z[1] = weight[0] * (-x - z[0]), weight[1] * (x - z[1])

        return solve

    return P, kktsolver


def _view(column: Any) -> Array:
    return np.asarray(column)[:, 0]
