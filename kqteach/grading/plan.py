"""For each test, the few statements of a hand-in that it needs.

Answers are found by the names that they define, so no metadata is needed. Nothing is run here.
"""

import builtins
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kqteach.grading.masters import Master, Test, checked_by
from kqteach.grading.notebook import Notebook
from kqteach.grading.results import MANUAL, Verdict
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
    verdict: Verdict | None = None
    """Set if it is plain without running anything."""
    note: str = ""


def plan(notebook: Notebook, master: Master) -> list[Task]:
    """One task for each of the master's tests."""
    first = master.statements[0].cell
    is_setup = first not in master.answer_cells | {test.cell for test in master.tests}
    setup = [replace(s, cell=0) for s in master.statements if s.cell == first and is_setup]
    statements = _with_effects(setup + statements_of(notebook))
    return [
        _task(t, statements, master, _ends(t, notebook, statements, master)) for t in master.tests
    ]


def _task(test: Test, statements: list[Statement], master: Master, ends: list[int]) -> Task:
    if test.is_manual:
        return Task(verdict=Verdict(MANUAL, "Your instructor marks this one."))
    script = _script(test, master)
    names = [*test.exercises, *(name for action, name in script if action == "take")]
    answers = {name: _answer(name, statements, max(ends, default=0)) for name in names}
    for name, answer in answers.items():
        is_vital = name in test.exercises or (answer and answer.error)
        if is_vital and (verdict := _without_running(name, answer)):
            return Task(verdict=verdict)
    found = [answer for answer in answers.values() if answer]
    last = max((answer.cell for answer in found), default=0)
    end = min((cell for cell in ends if cell >= last), default=last)

    notes = " ".join(_note(name, answers[name], statements) for name in test.exercises)
    for name in {e for t in master.tests for e in t.exercises}:  # one answer may call another
        answer = answers.get(name) or _answer(name, statements, end)
        statements = [s for s in statements if name not in s.binds or _leads_to(s, answer, name)]
    steps = tuple(s.code for s in _needed(names, statements, end) if s.code)
    return Task(steps, tuple(test.exercises), script, note=notes.strip())


def _leads_to(version: Statement, answer: Statement | None, name: str) -> bool:
    """Whether it is the answer, or what the answer is made from, as in `f = np.vectorize(f)`."""
    if answer is None or version is answer:
        return True
    return answer.kind == "other" and name in answer.reads and version.cell <= answer.cell


def _ends(test: Test, notebook: Notebook, statements: list[Statement], master: Master) -> list[int]:
    """The cells where the student has this test. They only tell where the exercise ends."""
    if test.exercises:
        return [s.cell for s in statements if checked_by(s) in test.exercises]
    cells = list(enumerate(notebook.cells, start=1))
    by_id = [n for n, cell in cells if cell.nbgrader.get("grade_id") == test.name]
    by_code = [
        n
        for n, cell in cells
        if test.visible and cell.is_code and {s.code for s in split(cell.source)} == test.visible
    ]
    later = [cell.source for cell in master.notebook.cells[test.cell :] if cell.source.strip()]
    by_what_follows = [n - 1 for source in later for n, cell in cells if cell.source == source]
    return by_id or by_code or by_what_follows[:1]


def _answer(name: str, statements: list[Statement], end: int) -> Statement | None:
    """The last attempt above the check, or else the last anywhere. One that can run comes first."""
    versions = [s for s in reversed(statements) if name in s.binds]
    return min(versions, key=lambda s: (s.is_blank, bool(s.error), s.cell > end), default=None)


def _without_running(name: str, answer: Statement | None) -> Verdict | None:
    if answer is None:
        return Verdict("not attempted", f"No code cell defines `{name}`. It must keep that name.")
    if answer.error:
        message = f"The cell that defines `{name}` cannot run."
        return Verdict("syntax error", message, evidence=answer.error)
    return Verdict("not attempted") if answer.is_blank else None


def _note(name: str, answer: Statement | None, statements: list[Statement]) -> str:
    versions = {s.code for s in statements if name in s.binds and not s.is_blank}
    if answer is None or len(versions) < 2:
        return ""
    return f"`{name}` has {len(versions)} versions. The one in cell {answer.cell} was graded."


def _script(test: Test, master: Master) -> tuple[tuple[str, str], ...]:
    """The test and the master's statements that it needs, with the student's answers put in."""
    if not test.asserts:
        return ()
    earlier = []
    for s in _with_effects([s for s in master.statements if s.cell < test.cell]):
        if s.cell not in master.answer_cells or s.kind == "import":
            earlier.append(s)
        else:
            made = s.binds if s.kind == "definition" else s.binds | s.changes
            earlier += [Statement(n, Names([n]), kind="take", cell=s.cell) for n in sorted(made)]
    reads = {name for statement in test.asserts for name in statement.reads}
    needed = _needed(reads, earlier, test.cell)
    return (
        *(("take" if s.kind == "take" else "hidden", s.code) for s in needed),
        *(("visible" if s.code in test.visible else "hidden", s.code) for s in test.asserts),
    )


def _with_effects(statements: list[Statement]) -> list[Statement]:
    """Work out what running each statement may change, given what the others define."""
    data = {name for s in statements if s.kind == "other" for name in s.binds}
    data -= {name for s in statements if s.kind == "import" for name in s.binds}
    effects = {
        name: s.changes | (s.passes & data)
        for s in statements
        if s.kind == "definition"
        for name in s.binds
    }

    def changes(s: Statement) -> Names:
        called = (effects.get(name, Names()) for name in s.reads)
        return Names() if s.kind == "definition" else s.changes.union(s.passes & data, *called)

    return [replace(s, changes=changes(s)) for s in statements]


def _needed(names: Iterable[str], statements: list[Statement], end: int) -> list[Statement]:
    """What gives these names their values as of cell `end`, in notebook order.

    A name that has no value by then is looked for further down, since cells get moved.
    """
    waiting, seen = [*names], set()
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
        elif not writers:
            writers = {i: s for i, s in enumerate(statements) if "*" in s.binds}
        chosen |= writers.keys()
        waiting += [read for s in writers.values() for read in s.reads]
    return [statements[i] for i in sorted(chosen)]
