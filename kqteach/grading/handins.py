"""From the files that were handed in to a result for each, still without marks."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from kqlib._progress import tracked
from kqteach.grading.files import File, list_files, notebooks_in, tidy
from kqteach.grading.masters import Master, recognise, recognise_remains
from kqteach.grading.notebook import decode, read_notebook
from kqteach.grading.plan import Task, plan
from kqteach.grading.results import Result
from kqteach.grading.students import Student, identify

_NO_LESSON = "it holds no exercise of any lesson"
_SOLVED = "made from the solution notebook"
_MARKERS = ("BEGIN SOLUTION", "BEGIN HIDDEN TESTS")


@dataclass
class HandIn:
    result: Result
    master: Master | None = None
    tasks: list[Task] = field(default_factory=list)


def collect(
    source: Path, out: Path, masters: list[Master]
) -> tuple[list[HandIn], list[tuple[str, str]]]:
    """The hand-ins, and each other file with the reason why it is not one."""
    handins, strays, ignored = [], [], []
    with contextlib.ExitStack() as stack:
        files = list_files(source, out, stack)
        inner = {f: notebooks_in(f) if f.is_zip else [f] if f.is_notebook else [] for f in files}
        ignored += [(file.path, "it is not a notebook") for file in files if not inner[file]]
        files = [file for file in files if inner[file]]
        students = identify(files, source, [master.lesson for master in masters])
        for file, student in zip(tracked(files, "Reading"), students):
            for notebook in inner[file]:
                handin = _read(notebook, student, masters)
                is_given = notebook.parts[-2:-1] == ("solutions",)  # as `kqlib start` leaves them
                if is_given and _SOLVED in handin.result.remarks and source.suffix != ".ipynb":
                    ignored.append((notebook.path, "it is one of the course's solutions"))
                elif handin.result.problem == _NO_LESSON:
                    strays.append((handin, student))
                else:
                    handins.append(handin)
    # A scratch notebook makes no row, unless it is all that a student handed in.
    present = {handin.result.student for handin in handins}
    for handin, student in strays:
        if student.name in present or (student.is_guess and present):
            ignored.append((handin.result.file, _NO_LESSON))
        else:
            handins.append(handin)
    if not handins:
        raise ValueError(f"There is no notebook to grade in {source}.")
    return handins, sorted(ignored)


def _read(file: File, student: Student, masters: list[Master]) -> HandIn:
    result = Result(student.name, file.path, remarks=["late"] if student.late else [])
    handin, content, notebook = HandIn(result), b"", None
    try:
        content = file.read()
        notebook = read_notebook(content)
        # nbgrader's release keeps the solution notebook's metadata, but not its markers.
        is_marked = any(m in cell.source for cell in notebook.cells for m in _MARKERS)
        if notebook.about.get("solutions") is True and is_marked:
            result.remarks.append(_SOLVED)
        handin.master = recognise(notebook, masters)
        if handin.master:
            handin.tasks = plan(notebook, handin.master)
        elif (lesson := notebook.about.get("lesson")) and any(c.nbgrader for c in notebook.cells):
            result.problem = f"there is no master for the lesson {tidy(str(lesson))[:60]}"
        else:
            result.problem = _NO_LESSON
    except ValueError as error:
        result.problem = str(error)
        handin.master = None if notebook else recognise_remains(decode(content), masters)
    result.lesson = handin.master.lesson if handin.master else ""
    return handin
