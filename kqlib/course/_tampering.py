"""Notice when an answer replaces a function that the checks rely on, such as `np.allclose`."""

import math
from collections.abc import Callable

import numpy as np

from kqlib.course import _exercise, _outcome, samples, views

_RELIED_ON = (np, np.linalg, math, _exercise, _outcome, samples, views)


def watch_for_tampering() -> Callable[[], str]:
    """Call this before any answer runs.

    The function that it returns gives the name of one that has been replaced since, or "".
    """
    originals = [(module, dict(vars(module))) for module in _RELIED_ON]

    def replaced_function() -> str:
        for module, members in originals:
            for name, original in members.items():
                if callable(original) and vars(module).get(name) is not original:
                    return f"{module.__name__}.{name}"
        return ""

    return replaced_function
