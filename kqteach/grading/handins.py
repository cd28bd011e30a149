"""From the files that were handed in to a result for each, still without marks."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from kqlib._progress import tracked
from kqteach.grading.files import File, clean_name, list_files, notebooks_in
from kqteach.grading.masters import Master, recognise, recognise_damaged
from kqteach.grading.notebook import Notebook, decode, read_notebook
from kqteach.grading.plan import Task, plan
from kqteach.grading.results import Result, digest_of
from kqteach.grading.students import Sender, Student, identify
from kqteach.grading.written import written_answers

_NO_LESSON = "it holds no exercise of any lesson"
_SOLVED = "made from the solution notebook"
_MARKERS = ("BEGIN SOLUTION", "BEGIN HIDDEN TESTS")


@dataclass
class HandIn:
    """A notebook on its way through the grader. With no tasks, it cannot be graded."""

    result: Result
    master: Master | None = None
    tasks: list[Task] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)  # the answers to mark by hand


def collect(
    source: Path, out: Path, masters: list[Master]
) -> tuple[list[HandIn], list[tuple[str, str]]]:
    """The hand-ins, and each other file with the reason why it is not one."""
    handins, scratch_notebooks, ignored = [], [], []
    with contextlib.ExitStack() as stack:
        notebooks_of = {}
        for file in list_files(source, out, stack):
            notebooks = _notebooks(file)
            if notebooks:
                notebooks_of[file] = notebooks
            else:
                ignored.append((file.path, "it is not a notebook"))
        files = list(notebooks_of)
        students = identify(files, source, [master.lesson for master in masters])
        for file, student in zip(tracked(files, "Reading"), students):
            for notebook in notebooks_of[file]:
                handin = _read(notebook, student, masters)
                if _is_course_solution(notebook, handin) and source.suffix != ".ipynb":
                    ignored.append((notebook.path, "it is one of the course's solutions"))
                elif handin.result.problem == _NO_LESSON:
                    scratch_notebooks.append((handin, student))
                else:
                    handins.append(handin)
    # A scratch notebook makes no row, unless it is all that a student handed in.
    present = {handin.result.student for handin in handins}
    for handin, student in scratch_notebooks:
        if student.name in present or (student.is_guess and present):
            ignored.append((handin.result.file, _NO_LESSON))
        else:
            handins.append(handin)
    if not handins:
        raise ValueError(f"There is no notebook to grade in {source}.")
    return handins, sorted(ignored)


def _notebooks(file: File) -> list[File]:
    if file.is_zip:
        return notebooks_in(file)
    return [file] if file.is_notebook else []


def _is_course_solution(file: File, handin: HandIn) -> bool:
    """`kqlib start` leaves the solutions in a folder of that name, inside a learner's own."""
    folders = file.parts[:-1]
    return folders[-1:] == ("solutions",) and _SOLVED in handin.result.remarks


def _read(file: File, student: Sender, masters: list[Master]) -> HandIn:
    result = Result(Student(student.name, id=student.id), file.path)
    if student.late:
        result.remarks.append("late")
    handin = HandIn(result)
    content = b""
    notebook = None
    try:
        content = file.read()
        result.digest = digest_of(content)
        notebook = read_notebook(content)
        if _is_solution_notebook(notebook):
            result.remarks.append(_SOLVED)
        handin.master = recognise(notebook, masters)
        if handin.master:
            handin.tasks = plan(notebook, handin.master)
            handin.written = written_answers(notebook, handin.master)
        else:
            result.problem = _why_no_master(notebook)
    except ValueError as error:
        result.problem = str(error)
        handin.master = None if notebook else recognise_damaged(decode(content), masters)
    if handin.master:
        result.lesson = handin.master.lesson
    return handin


def _is_solution_notebook(notebook: Notebook) -> bool:
    """nbgrader's release keeps the solution notebook's metadata, so the markers must show too."""
    has_markers = any(marker in cell.source for cell in notebook.cells for marker in _MARKERS)
    return notebook.about.get("solutions") is True and has_markers


def _why_no_master(notebook: Notebook) -> str:
    lesson = notebook.about.get("lesson")
    if lesson and any(cell.nbgrader for cell in notebook.cells):
        return f"there is no master for the lesson {clean_name(str(lesson))[:60]}"
    return _NO_LESSON
