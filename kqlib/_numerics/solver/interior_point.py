"""The fast twin of `solve_dual`: cvxopt again, with linear algebra that knows the SVM's shape.

Nearly all of cvxopt's time goes into one linear system per step. With G = [−I; I] and A = yᵀ,
that system shrinks to (K + D)β + ν = r and Σβ = c, where D is diagonal. So P is never written
out: cvxopt gets a function that multiplies by it, and one that solves that system.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from cvxopt import matrix, solvers, spmatrix

from kqlib._inputs import Array
from kqlib._numerics.solver.matrix import Factored
from kqlib._numerics.solver.rows import Rows

_OPTIONS = {"show_progress": False, "abstol": 0, "reltol": 1e-7, "feastol": 1e-5}


def interior_point(K: Rows | Factored, y: Array, caps: Array) -> Array:
    """Return α, close to the optimum, with the multipliers that sit on a limit set to it."""
    n = len(y)
    unit = min(caps.mean(), 1 / K.typical)  # cvxopt needs numbers near 1, so it solves for α/unit

    def P(u: Any, v: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        """v ← alpha·Pu + beta·v. The names are cvxopt's, and these two are no multipliers."""
        _view(v)[:] = alpha * unit * y * K.times(y * _view(u)) + beta * _view(v)

    q = matrix(-np.ones(n))
    G = spmatrix(np.repeat([-1.0, 1.0], n), np.arange(2 * n), np.tile(np.arange(n), 2))  # −I over I
    h = matrix(np.concatenate([np.zeros(n), caps / unit]))
    A = matrix(y[None, :])
    b = matrix(0.0)
    options = _OPTIONS | {"maxiters": 80 + n // 250}
    solution = solvers.qp(
        P, q, G, h, A, b, kktsolver=lambda W: _newton_solver(K, y, unit, W), options=options
    )

    # cvxopt stays strictly inside the limits. At the optimum, either a constraint's slack s or
    # its multiplier z is zero, so the smaller of the two tells whether the limit is reached.
    x, s, z = (np.nan_to_num(np.ravel(solution[name])) for name in ("x", "s", "z"))
    at_zero, at_cap = (s < z * x.max()).reshape(2, n)
    return np.select([at_zero, at_cap], [0, caps], np.clip(unit * x, 0, caps))


def _newton_solver(
    K: Rows | Factored, y: Array, unit: float, scaling: dict[str, Any]
) -> Callable[..., None]:
    """Factorise one step's system, and return the function that solves it in place."""
    lower, upper = _view(scaling["di"]).reshape(2, -1)  # √(z/s) at the two limits
    D_lower, D_upper = lower**2, upper**2
    inverse = K.inverse_with((D_lower + D_upper) / unit)
    inverse_of_ones = inverse(np.ones(len(y)))

    def solve(x: Any, nu: Any, z: Any) -> None:
        x = _view(x)
        z_lower, z_upper = _view(z).reshape(2, -1)
        beta = inverse(y * (x - D_lower * z_lower + D_upper * z_upper))
        nu[0] = (beta.sum() - unit * nu[0]) / inverse_of_ones.sum()
        x[:] = y * (beta - nu[0] * inverse_of_ones) / unit
        z_lower[:] = lower * (-x - z_lower)
        z_upper[:] = upper * (x - z_upper)

    return solve


def _view(column: Any) -> Array:
    """A NumPy vector that shares the memory of one of cvxopt's columns."""
    return np.asarray(column)[:, 0]
