"""Compare the constraints of quadratic programs, whatever the order and scale of their rows."""

from typing import Any

import numpy as np

from kqlib._inputs import Array
from kqlib.course._outcome import WrongFormError, as_numbers

ROWS = "G, with h as its last column (the rows are scaled and sorted for comparing)"


def constraint_rows(
    left: Any, right: Any, names: tuple[str, str], n: int, equality: bool = False
) -> Array:
    """The rows [left | right], each scaled so that its largest coefficient is ±1, in sort order."""
    left, right = np.atleast_2d(as_numbers(left)), as_numbers(right).ravel()
    if left.shape != (len(right), n):
        raise WrongFormError(
            f"`{names[0]}` needs a row for each number in `{names[1]}`, and a column for each of "
            f"the {n} multipliers. Its shape is {left.shape}, and `{names[1]}` holds {len(right)}."
        )
    rows = np.column_stack([left, right]) / np.abs(left).max(axis=1, keepdims=True)
    if equality:
        rows *= np.where(rows[:, :1] < 0, -1, 1)
    keys = rows.round(9)
    lead = np.abs(keys[:, :n]).argmax(axis=1)  # so that −I above I stays as it is
    return rows[np.lexsort([*keys.T[::-1], lead, keys[np.arange(len(keys)), lead]])] + 0.0
