"""For each test, the few statements of a hand-in that it needs.

Answers are found by the names that they define, so no metadata is needed. Nothing is run here.
"""

import builtins
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kqteach.grading.masters import Master, Test, checked_by
from kqteach.grading.notebook import Notebook
from kqteach.grading.results import MANUAL, ExerciseVerdict
from kqteach.grading.statements import Names, Statement, split, statements_of


@dataclass(frozen=True)
class Task:
    """All that the verdict of one test depends on, besides the settings."""

    steps: tuple[str, ...] = ()
    """The student's statements. They run in a namespace of their own."""
    exercises: tuple[str, ...] = ()
    """The kqlib exercises to judge."""
    script: tuple[tuple[str, str], ...] = ()
    """The master's part: "take" a name from the student, or run "hidden" or "visible" code."""
    verdict: ExerciseVerdict | None = None
    """Set if it is plain without running anything."""
    note: str = ""


def plan(notebook: Notebook, master: Master) -> list[Task]:
    """One task for each of the master's tests."""
    statements = _with_effects(_setup(master) + statements_of(notebook))
    tasks = []
    for test in master.tests:
        test_cells = _test_cells(test, notebook, statements, master)
        tasks.append(_task(test, statements, master, test_cells))
    return tasks


def _setup(master: Master) -> list[Statement]:
    """The master's first code cell, as a cell 0. Answers may rely on it even if it was deleted."""
    first = master.statements[0].cell
    if first in master.answer_cells or any(test.cell == first for test in master.tests):
        return []
    return [replace(s, cell=0) for s in master.statements if s.cell == first]


def _task(test: Test, statements: list[Statement], master: Master, test_cells: list[int]) -> Task:
    if test.is_manual:
        return Task(verdict=ExerciseVerdict(MANUAL, "Your instructor marks this one."))
    script = _script(test, master)
    taken = [name for action, name in script if action == "take"]
    names = [*test.exercises, *taken]
    last_test_cell = max(test_cells, default=0)
    answers = {name: _answer(name, statements, last_test_cell) for name in names}
    for name, answer in answers.items():
        # A plain test may pass without one of the names that it takes, so it is run regardless.
        if name in test.exercises or (answer and answer.error):
            verdict = _without_running(name, answer)
            if verdict:
                return Task(verdict=verdict)

    # The exercise ends at the first copy of its test that comes after all of its answers.
    last_answer_cell = max((answer.cell for answer in answers.values() if answer), default=0)
    end = min((cell for cell in test_cells if cell >= last_answer_cell), default=last_answer_cell)

    notes = " ".join(_note(name, answers[name], statements) for name in test.exercises)
    # One answer may call another, so the other attempts at every exercise are left out.
    for name in {exercise for other in master.tests for exercise in other.exercises}:
        answer = answers.get(name) or _answer(name, statements, end)
        statements = [s for s in statements if name not in s.binds or _leads_to(s, answer, name)]
    steps = tuple(s.code for s in _needed(names, statements, end) if s.code)
    return Task(steps, tuple(test.exercises), script, note=notes.strip())


def _leads_to(version: Statement, answer: Statement | None, name: str) -> bool:
    """Whether it is the answer, or what the answer is made from, as in `f = np.vectorize(f)`."""
    if answer is None or version is answer:
        return True
    return answer.kind == "other" and name in answer.reads and version.cell <= answer.cell


def _test_cells(
    test: Test, notebook: Notebook, statements: list[Statement], master: Master
) -> list[int]:
    """The cells where the student has this test. They only tell where the exercise ends."""
    if test.exercises:
        return [s.cell for s in statements if checked_by(s) in test.exercises]
    cells = list(enumerate(notebook.cells, start=1))

    by_id = [number for number, cell in cells if cell.nbgrader.get("grade_id") == test.name]
    if by_id:
        return by_id

    by_code = []
    for number, cell in cells:
        if test.visible and cell.is_code and {s.code for s in split(cell.source)} == test.visible:
            by_code.append(number)
    if by_code:
        return by_code

    # The test was deleted. It stood just above whatever follows it in the master.
    for following in master.notebook.cells[test.cell :]:
        for number, cell in cells:
            if following.source.strip() and cell.source == following.source:
                return [number - 1]
    return []


def _answer(name: str, statements: list[Statement], end: int) -> Statement | None:
    """The last attempt above the check, or else the last anywhere. One that can run comes first."""

    def drawbacks(version: Statement) -> tuple[bool, bool, bool]:
        return version.is_blank, bool(version.error), version.cell > end

    last_first = [s for s in reversed(statements) if name in s.binds]
    return min(last_first, key=drawbacks, default=None)


def _without_running(name: str, answer: Statement | None) -> ExerciseVerdict | None:
    if answer is None:
        return ExerciseVerdict(
            "not attempted", f"No code cell defines `{name}`. It must keep that name."
        )
    if answer.error:
        message = f"The cell that defines `{name}` cannot run."
        return ExerciseVerdict("syntax error", message, evidence=answer.error)
    return ExerciseVerdict("not attempted") if answer.is_blank else None


def _note(name: str, answer: Statement | None, statements: list[Statement]) -> str:
    versions = {s.code for s in statements if name in s.binds and not s.is_blank}
    if answer is None or len(versions) < 2:
        return ""
    return f"`{name}` has {len(versions)} versions. The one in cell {answer.cell} was graded."


def _script(test: Test, master: Master) -> tuple[tuple[str, str], ...]:
    """The test and the master's statements that it needs, with the student's answers put in."""
    if not test.asserts:
        return ()
    above_the_test = [s for s in master.statements if s.cell < test.cell]
    earlier = []
    for s in _with_effects(above_the_test):
        if s.cell not in master.answer_cells or s.kind == "import":
            earlier.append(s)
            continue
        # What the master's answer makes is taken from the student instead.
        made = s.binds if s.kind == "definition" else s.binds | s.changes
        for name in sorted(made):
            earlier.append(Statement(name, Names([name]), kind="take", cell=s.cell))

    reads = {name for statement in test.asserts for name in statement.reads}
    script = []
    for s in _needed(reads, earlier, test.cell):
        action = "take" if s.kind == "take" else "hidden"
        script.append((action, s.code))
    for s in test.asserts:
        action = "visible" if s.code in test.visible else "hidden"
        script.append((action, s.code))
    return tuple(script)


def _with_effects(statements: list[Statement]) -> list[Statement]:
    """Work out what running each statement may change, given what the others define."""
    assigned = {name for s in statements if s.kind == "other" for name in s.binds}
    imported = {name for s in statements if s.kind == "import" for name in s.binds}
    variables = assigned - imported

    def changed_directly(s: Statement) -> Names:
        return s.changes | (s.passes & variables)

    changed_by_calling = {}
    for s in statements:
        if s.kind == "definition":
            for name in s.binds:
                changed_by_calling[name] = changed_directly(s)

    def changed_by_running(s: Statement) -> Names:
        if s.kind == "definition":  # defining a function does not run its body
            return Names()
        changes = changed_directly(s)
        for name in s.reads:
            changes |= changed_by_calling.get(name, Names())
        return changes

    return [replace(s, changes=changed_by_running(s)) for s in statements]


def _needed(names: Iterable[str], statements: list[Statement], end: int) -> list[Statement]:
    """What gives these names their values as of cell `end`, in notebook order.

    A name that has no value by then is looked for further down, since cells get moved.
    """
    waiting = list(names)
    seen = set()
    chosen = {i for i, s in enumerate(statements) if "*" in s.binds and s.cell <= end}
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        writers = {i: s for i, s in enumerate(statements) if name in s.binds | s.changes}
        above = {i: s for i, s in writers.items() if s.cell <= end}
        if hasattr(builtins, name) or any(name in s.binds for s in above.values()):
            writers = above
        elif not writers:  # nothing defines it by name, so it may come from an `import *`
            writers = {i: s for i, s in enumerate(statements) if "*" in s.binds}
        chosen |= writers.keys()
        waiting += [read for s in writers.values() for read in s.reads]
    return [statements[i] for i in sorted(chosen)]
