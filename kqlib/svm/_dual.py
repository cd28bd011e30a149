"""The SVM's dual problem, handed to cvxopt.

    minimise    ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ Kᵢⱼ − Σᵢ αᵢ        ½ αᵀPα + qᵀα
    subject to  0 ≤ αᵢ ≤ C                          Gα ≤ h
                Σᵢ αᵢ yᵢ = 0                        Aα = b

A hard margin has C = ∞, and so no upper limit.
"""

import math

import numpy as np
from cvxopt import matrix, solvers, sparse, spdiag

from kqlib._inputs import Array

_OPTIONS = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10, "maxiters": 60}


def solve_dual(K: Array, y: Array, C: float) -> Array:
    """Return α, close to the optimum, with the multipliers that sit on a limit set to it."""
    n = len(y)
    soft = math.isfinite(C)
    unit = min(C, 1 / (K.diagonal().mean() or 1))  # cvxopt likes numbers near 1: solve for α/unit
    identity = spdiag([1.0] * n)

    P = matrix(unit * np.outer(y, y) * K)
    q = matrix(-1.0, (n, 1))
    G = sparse([-identity, identity]) if soft else -identity
    h = matrix([0.0] * n + [C / unit] * n * soft)
    A = matrix(y[None, :])
    b = matrix(0.0)
    try:
        solution = solvers.qp(P, q, G, h, A, b, options=_OPTIONS)
    except (ValueError, ArithmeticError):  # a factorisation broke down
        return np.zeros(n)  # allowed, though far from optimal: the polish does the rest

    # cvxopt stays strictly inside the limits. At the optimum, either a constraint's slack s or
    # its multiplier z is zero, so the smaller of the two tells whether the limit is reached.
    x, s, z = (np.nan_to_num(np.ravel(solution[name])) for name in "xsz")
    reached = s < z
    alpha = np.clip(unit * x, 0, C)
    if soft:
        alpha[reached[n:]] = C
    alpha[reached[:n]] = 0
    return alpha
