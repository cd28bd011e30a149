"""The SVM's dual problem, handed to cvxopt.

minimise    ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ − Σᵢ αᵢ        ½ αᵀPα + qᵀα
subject to  0 ≤ αᵢ ≤ C                          Gα ≤ h
            Σᵢ αᵢ yᵢ = 0                        Aα = b
"""

import numpy as np
from cvxopt import matrix, solvers, spmatrix

from kqlib._inputs import Array
from kqlib.svm._matrix import Dense, Factored
from kqlib.svm._newton import fast_algebra

_OPTIONS = {"show_progress": False, "abstol": 0, "reltol": 1e-7, "feastol": 1e-5}


def solve_dual(K: Dense | Factored, y: Array, C: float) -> Array:
    """Return α, close to the optimum, with the multipliers that sit on a limit set to it."""
    n = len(y)
    unit = min(C, 1 / K.typical)  # cvxopt likes numbers near 1, so it solves for α/unit

    P, kktsolver = fast_algebra(K, y, unit)  # P = unit · np.outer(y, y) · K, never written out
    q = matrix(-np.ones(n))
    G = spmatrix(np.repeat([-1.0, 1.0], n), np.arange(2 * n), np.tile(np.arange(n), 2))  # −I over I
    h = matrix(np.repeat([0.0, C / unit], n))
    A = matrix(y[None, :])
    b = matrix(0.0)
    options = _OPTIONS | {"maxiters": 80 + n // 250}
    solution = solvers.qp(P, q, G, h, A, b, kktsolver=kktsolver, options=options)

    # cvxopt stays strictly inside the limits. At the optimum, either a constraint's slack s or
    # its multiplier z is zero, so the smaller of the two tells whether the limit is reached.
    x, s, z = (np.nan_to_num(np.ravel(solution[name])) for name in "xsz")
    at_zero, at_C = (s < z * x.max()).reshape(2, n)
    return np.select([at_zero, at_C], [0, C], np.clip(unit * x, 0, C))
