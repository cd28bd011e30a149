"""Find a student's written answers, for the instructor to read."""

from kqteach.grading.masters import Master, Test
from kqteach.grading.notebook import Cell, Notebook


def question_of(test: Test, master: Master) -> str:
    """An nbgrader task states its own question. An answer cell has it in the text above."""
    cells = master.notebook.cells
    own = cells[test.cell - 1]
    if own.nbgrader.get("task"):
        return own.source.strip()
    above = cells[max(test.cell - 2, 0)]
    return "" if above.is_code or above.nbgrader.get("solution") else above.source.strip()


def written_answers(notebook: Notebook, master: Master) -> dict[str, str]:
    manual = [test for test in master.tests if test.is_manual]
    return {test.name: _answer_to(test, master, notebook) for test in manual}


def _answer_to(test: Test, master: Master, notebook: Notebook) -> str:
    """The answer cell, and any cells that the student added beside it.

    That is all that lies between the nearest cells of the master, before and after, that are
    still in the hand-in. So an answer is found even if its metadata has been stripped.
    """
    given, cells = master.notebook.cells, notebook.cells
    own = given[test.cell - 1]
    place = _place_of(own, cells)
    if place is None:
        places_before = (_place_of(cell, cells) for cell in reversed(given[: test.cell - 1]))
        start = next((found + 1 for found in places_before if found is not None), 0)
    else:
        start = place + 1 if own.nbgrader.get("task") else place
    others = [cell for cell in given if cell is not own]
    texts = []
    for cell in cells[start:]:
        if any(_is_copy(cell, other) for other in others):
            break
        texts.append(cell.source.strip())
    return "\n\n".join(text for text in texts if text)


def _place_of(given: Cell, cells: list[Cell]) -> int | None:
    return next((i for i, cell in enumerate(cells) if _is_copy(cell, given)), None)


def _is_copy(cell: Cell, given: Cell) -> bool:
    if cell.nbgrader.get("grade_id") and given.nbgrader.get("grade_id"):
        return bool(cell.nbgrader["grade_id"] == given.nbgrader["grade_id"])
    # A test cell is given out without its hidden part.
    visible = given.source.partition("### BEGIN HIDDEN TESTS")[0].strip()
    return bool(visible) and cell.source.strip() in (visible, given.source.strip())
