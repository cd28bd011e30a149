"""Find an exercise by its id. A lesson's checks are beside its source, in NN_topic.py."""

import difflib
import functools
import importlib.util
from pathlib import Path

from kqlib.course._exercise import Exercise, Question
from kqlib.course._workspace import notebooks_folder


def check_files() -> list[Path]:
    """The file of checks of each lesson, in the order of the course."""
    return sorted((notebooks_folder() / "solutions" / "src").glob("[0-9][0-9]_*.py"))


@functools.cache
def all_exercises() -> dict[str, Exercise | Question]:
    found: dict[str, Exercise | Question] = {}
    for path in check_files():
        for exercise in _exercises_in(path):
            if exercise.id in found:
                raise ValueError(f"Two exercises are called {exercise.id}. Rename the new one.")
            found[exercise.id] = exercise
    return found


def find(name: str) -> Exercise | Question:
    if not isinstance(name, str):
        raise ValueError('Give the name of the exercise in quotes, as in check("count_mistakes").')
    if name not in all_exercises():
        close = difflib.get_close_matches(name, all_exercises(), n=1)
        guess = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"There is no exercise called {name!r}.{guess}")
    return all_exercises()[name]


def _exercises_in(path: Path) -> list[Exercise | Question]:
    """Load a file by its path, since `import` cannot spell a name that starts with a digit."""
    spec = importlib.util.spec_from_file_location(f"{__package__}.{path.stem}", path)
    assert spec and spec.loader  # a .py file always has both
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, "EXERCISES"):
        raise ValueError(
            f"{path} is named like a lesson's checks, but has no list called EXERCISES. "
            "Add one, or move the file."
        )
    return module.EXERCISES
