"""Call a learner's function once, and hold what happened in a form that can be compared."""

import copy
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from cvxopt import matrix, spmatrix

from kqlib.course._borrowing import watch

Inputs = dict[str, Any]
View = Callable[[Any, Inputs], dict[str, Any]]


class WrongFormError(Exception):
    """Raised by a view, with a sentence for the learner, when a result cannot be compared."""


def whole(result: Any, inputs: Inputs) -> dict[str, Any]:
    """The view that compares the result as it is."""
    return {"": result}


def parts(*names: str) -> View:
    """The view for a function that returns several things."""

    def view(result: Any, inputs: Inputs) -> dict[str, Any]:
        if not isinstance(result, tuple | list | np.ndarray) or len(result) != len(names):
            raise WrongFormError(f"Return {len(names)} things: `return {', '.join(names)}`.")
        return dict(zip(names, result))

    return view


def as_numbers(value: Any) -> np.ndarray:
    """Lists, NumPy arrays and cvxopt's dense and sparse matrices all serve."""
    if isinstance(value, spmatrix):
        value = matrix(value)
    return np.array(value, dtype=float)


@dataclass(frozen=True)
class Outcome:
    result: Any = None
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    error: BaseException | None = None
    problem: str = ""  # why there are no parts
    borrowed: str = ""  # what it used of kqlib, out of the things that it may not

    def agrees(self, other: "Outcome", part: str, tolerance: float) -> bool:
        """Same numbers in this part (a row may be a column), or the same exception."""
        if self.error or other.error:
            return repr(self.error) == repr(other.error)
        if part not in self.parts or part not in other.parts:
            return False
        a, b = self.parts[part].squeeze(), other.parts[part].squeeze()
        return a.shape == b.shape and np.allclose(a, b, tolerance, tolerance, equal_nan=True)

    def complaint(self, right: "Outcome", part: str) -> str:
        """What can be said of a wrong outcome whose mistake is not a known one."""
        if self.problem:
            return self.problem
        yours, wanted = self.parts[part], right.parts[part]
        if yours.squeeze().shape != wanted.squeeze().shape:
            return f"Expected {_shape(wanted)}, but got {_shape(yours)}."
        if np.isnan(yours).any():
            return "The result holds NaN. Look for 0/0, or the root or log of a negative number."
        return "The result is wrong for this input. Try it by hand, one step at a time."

    def describe(self, label: str, part: str) -> str:
        if self.error:
            return f"{label}{type(self.error).__name__}: {self.error}"[:600]
        return as_text(label, self.parts.get(part, self.result))


def run(
    function: Callable[..., Any], inputs: Inputs, view: View, forbidden: tuple[str, ...] = ()
) -> Outcome:
    arguments = list(copy.deepcopy(inputs).values())
    # Warnings are hidden because the feedback says it once, and better.
    with warnings.catch_warnings(action="ignore"), watch(forbidden, arguments) as used:
        try:
            result = function(*arguments)
        except (Exception, SystemExit) as error:
            return Outcome(error=error, problem=_where(error, inputs))
    return replace(_viewed(result, inputs, view), borrowed=used[0] if used else "")


def _viewed(result: Any, inputs: Inputs, view: View) -> Outcome:
    if result is None:
        return Outcome(problem="Your function returned nothing. Does it end with `return`?")
    try:
        with np.errstate(all="ignore"):
            return Outcome(result, {k: _kept(v) for k, v in view(result, inputs).items()})
    except WrongFormError as error:
        return Outcome(result, problem=str(error))
    except (TypeError, ValueError, IndexError, OverflowError):
        return Outcome(
            result, problem="The result is not of the type and shape that was asked for."
        )


def as_text(label: str, value: Any) -> str:
    """A label and a value, with the rows of a matrix lined up."""
    if callable(value):
        return label + getattr(value, "__name__", repr(value))
    if not isinstance(value, np.ndarray):
        return f"{label}{value!r}"[:600]
    if value.size == 1 and value.dtype == float and value.item().is_integer():
        return f"{label}{value.item() + 0:.15g}"
    style: dict[str, Any] = {"precision": 5, "suppress_small": True, "threshold": 150}
    if np.any((value != 0) & (np.abs(value) < 1e-5) & (np.abs(value) > 1e-11)):  # tiny on purpose
        style["formatter"] = {"float_kind": "{:.5g}".format}
    return label + np.array2string(value.squeeze(), separator=", ", prefix=label, **style)


def _kept(value: Any) -> np.ndarray:
    """True and False compare as 1 and 0, but are shown as themselves."""
    return np.array(value) if isinstance(value, bool | np.bool) else as_numbers(value)


def _where(error: BaseException, inputs: Inputs) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not frames:
        return f"Your function could not be called. It must take `({', '.join(inputs)})`."
    own = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"Your code stopped with an error{f' at `{own.line}`' if own.line else ''}."


def _shape(array: np.ndarray) -> str:
    return "one number" if array.size == 1 else f"an array of shape {array.squeeze().shape}"
