"""Call a learner's function once, and hold what happened in a form that can be compared."""

import copy
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kqlib.course._borrowing import watch
from kqlib.course.samples import Inputs
from kqlib.course.views import View, WrongFormError, as_numbers

_LONGEST_TEXT = 600  # characters of a learner's value or error


@dataclass(frozen=True)
class Raised:
    """An exception as text, which the grader can take from a hand-in's process without harm."""

    kind: str
    text: str
    blank: str = field(default="", compare=False)
    """For a NotImplementedError, the function that raised it."""
    missing: str = field(default="", compare=False)
    """For a NameError, the name."""

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        blank = missing = ""
        if isinstance(error, NotImplementedError):
            blank = traceback.extract_tb(error.__traceback__)[-1].name
        if isinstance(error, NameError):
            missing = error.name or ""
        return cls(type(error).__name__, str(error)[:_LONGEST_TEXT], blank, missing)


@dataclass(frozen=True)
class Outcome:
    result: Any = None
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    error: Raised | None = None
    problem: str = ""  # why there are no parts
    borrowed: str = ""  # what it used of kqlib, out of the things that it may not

    def agrees(self, other: "Outcome", part: str, tolerance: float) -> bool:
        """Same numbers in this part (a row may be a column), or the same exception."""
        if self.error or other.error:
            return self.error == other.error
        if part not in self.parts or part not in other.parts:
            return False
        a, b = self.parts[part].squeeze(), other.parts[part].squeeze()
        if a.shape != b.shape:
            return False
        return np.allclose(a, b, rtol=tolerance, atol=tolerance, equal_nan=True)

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
            return f"{label}{self.error.kind}: {self.error.text}"[:_LONGEST_TEXT]
        return as_text(label, self.parts.get(part, self.result))


def run(
    function: Callable[..., Any], inputs: Inputs, view: View, forbidden: tuple[str, ...] = ()
) -> Outcome:
    return viewed(call(function, inputs, forbidden), inputs, view)


def call(function: Callable[..., Any], inputs: Inputs, forbidden: tuple[str, ...]) -> Outcome:
    """Call the function on a copy of the inputs, so that it cannot change them."""
    arguments = list(copy.deepcopy(inputs).values())
    # NumPy's warnings would repeat for every input, and the feedback already explains a NaN.
    with warnings.catch_warnings(action="ignore"), watch(forbidden, arguments) as used:
        try:
            result = function(*arguments)
        except (Exception, SystemExit) as error:
            return Outcome(error=Raised.of(error), problem=_locate_error(error, inputs))
    return Outcome(result, borrowed=used[0] if used else "")


def viewed(outcome: Outcome, inputs: Inputs, view: View) -> Outcome:
    """The outcome of a call, with its result split into parts or the reason why it cannot be."""
    if outcome.error:
        return outcome
    if outcome.result is None:
        problem = "Your function returned nothing. Does it end with `return`?"
        return replace(outcome, problem=problem)
    try:
        with np.errstate(all="ignore"):
            parts = view(outcome.result, inputs)
            return replace(outcome, parts={name: _as_array(part) for name, part in parts.items()})
    except WrongFormError as error:
        return replace(outcome, problem=str(error))
    except (TypeError, ValueError, IndexError, OverflowError):
        problem = "The result is not of the type and shape that was asked for."
        return replace(outcome, problem=problem)


def as_text(label: str, value: Any) -> str:
    """A label and a value, with the rows of a matrix lined up."""
    if callable(value):
        return label + getattr(value, "__name__", repr(value))
    if not isinstance(value, np.ndarray):
        return f"{label}{value!r}"[:_LONGEST_TEXT]
    if value.size == 1 and value.dtype == float and value.item().is_integer():
        return f"{label}{value.item() + 0:.15g}"  # adding 0 turns −0 into 0
    style: dict[str, Any] = {"precision": 5, "suppress_small": True, "threshold": 150}
    # Five decimals would show 1e-7 as 0. Some inputs are that small on purpose, such as the
    # multipliers that cvxopt returns. Anything below 1e-11 is taken to be round-off.
    size = np.abs(value)
    if np.any((size > 1e-11) & (size < 1e-5)):
        style["formatter"] = {"float_kind": "{:.5g}".format}
    return label + np.array2string(value.squeeze(), separator=", ", prefix=label, **style)


def _as_array(value: Any) -> np.ndarray:
    """True and False compare as 1 and 0, but are shown as themselves."""
    return np.array(value) if isinstance(value, bool | np.bool) else as_numbers(value)


def _locate_error(error: BaseException, inputs: Inputs) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is `call` itself
    if not frames:
        return f"Your function could not be called. It must take `({', '.join(inputs)})`."
    learners_file = frames[0].filename
    line = [frame.line for frame in frames if frame.filename == learners_file][-1]
    if not line:
        return "Your code stopped with an error."
    return f"Your code stopped with an error at `{line}`."


def _shape(array: np.ndarray) -> str:
    return "one number" if array.size == 1 else f"an array of shape {array.squeeze().shape}"
