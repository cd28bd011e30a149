"""The checks of every exercise: one module per lesson, each with a list called EXERCISES."""

import difflib
import functools
import importlib
import pkgutil

from kqlib.course._exercise import Exercise
from kqlib.course._question import Question


@functools.cache
def all_exercises() -> dict[str, Exercise | Question]:
    found: dict[str, Exercise | Question] = {}
    for module in pkgutil.iter_modules(__path__):
        if module.name.startswith("lesson"):
            for exercise in importlib.import_module(f"{__name__}.{module.name}").EXERCISES:
                if found.setdefault(exercise.id, exercise) is not exercise:
                    raise ValueError(f"Two exercises are called {exercise.id}. Rename the new one.")
    return found


def find(name: str) -> Exercise | Question:
    if not isinstance(name, str):
        raise ValueError('Give the name of the exercise in quotes, as in check("count_mistakes").')
    if name not in all_exercises():
        close = difflib.get_close_matches(name, all_exercises(), n=1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"There is no exercise called {name!r}.{guess}")
    return all_exercises()[name]
