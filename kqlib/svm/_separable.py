"""Can a hard margin exist? cvxopt's QP cannot tell, so a linear program decides first."""

import numpy as np
from scipy.optimize import linprog

from kqlib._inputs import Array


class NotSeparableError(ValueError):
    """A hard margin was asked for, but no hyperplane in feature space parts the classes."""


def require_separable(Z: Array, y: Array) -> None:
    """Raise unless some w and b give yᵢ(w·zᵢ + b) ≥ 1 for every row zᵢ of Z.

    Z may be the centred features or their centred Gram matrix. Both span the same functions on
    these points, and an orthonormal basis of that span gives the program a good scale.
    """
    largest = np.abs(Z).max(axis=0)
    U, singular, _ = np.linalg.svd(Z / np.where(largest > 0, largest, 1), full_matrices=False)
    basis = U[:, singular > singular[0] * max(Z.shape) * np.finfo(float).eps]
    rows = y[:, None] * np.column_stack([basis * np.sqrt(len(y)), np.ones(len(y))])
    result = linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(y)), bounds=(None, None))
    if not result.success:
        raise NotSeparableError(
            "The two classes are not separable with this kernel (or only by a gap too thin for "
            "floating point), so no hard margin exists. Use a finite C or a more flexible kernel."
        )
