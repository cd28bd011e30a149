"""From a lesson's text source to its two notebooks, in nbgrader's cell format."""

import copy
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jupytext
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_notebook

from kqlib.course import all_exercises
from kqteach.slides import short_cells

FORMAT = 1
_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION$", re.MULTILINE | re.DOTALL)
_HIDDEN = re.compile(r"\n### BEGIN HIDDEN TESTS\n.*?### END HIDDEN TESTS", re.DOTALL)
# These comments back the numbers in the prose. The tests read them, and learners never see them.
_CLAIM = re.compile(r"^<!-- (holds|given): .* -->\n", re.MULTILINE)
_CHECK = """\
course.check("{0}")
### BEGIN HIDDEN TESTS
course.assert_correct("{0}")
### END HIDDEN TESTS"""


def solution_notebook(source: Path) -> NotebookNode:
    """Read the source, mark each answer cell, and put its check cell after it."""
    cells = []
    seen = Counter[str]()
    for cell in _source_cells(source):
        if cell.cell_type == "code" and re.search("### (BEGIN|END) SOLUTION", cell.source):
            cells += _answer_and_check(cell, source.name)
        else:
            seen[cell.source] += 1
            cell.id = _cell_id(cell.source, seen[cell.source])
            cells.append(cell)
    for name, count in Counter(cell.id for cell in cells).items():
        if count > 1:
            raise ValueError(f"{source.name} has {count} answer cells for {name}. Keep one.")
    about = {"format": FORMAT, "lesson": source.stem, "solutions": True}
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}, "kqlib": about}
    return new_notebook(cells=cells, metadata=from_dict(metadata))


def student_notebook(solution: NotebookNode) -> NotebookNode:
    """Remove the answers and the hidden tests, and lock the check cells."""
    notebook = copy.deepcopy(solution)
    notebook.metadata.kqlib.solutions = False
    for cell in notebook.cells:
        if "nbgrader" in cell.metadata:
            unanswered = _SOLUTION.sub(_blank, cell.source)
            cell.source = _HIDDEN.sub("", unanswered).rstrip()
            cell.metadata.nbgrader.update(cell_type="code", checksum=_checksum(cell))
            cell.metadata.deletable = False
            if cell.metadata.nbgrader.locked:
                cell.metadata.editable = False
    return notebook


def _cell_id(text: str, occurrence: int) -> str:
    """It depends on the cell's own text alone, so editing one cell changes no other's id."""
    return hashlib.sha256(f"{occurrence}{text}".encode()).hexdigest()[:10]


def _source_cells(source: Path) -> Iterator[NotebookNode]:
    text = _CLAIM.sub("", source.read_text(encoding="utf-8"))
    cells = jupytext.reads(text, fmt="md").cells
    for cell, following in zip(cells, [*cells[1:], new_code_cell()]):
        cell.metadata.pop("lines_to_next_cell", None)
        yield from short_cells(cell, before_picture="viz." in following.source)


def _answer_and_check(answer: NotebookNode, lesson: str) -> list[NotebookNode]:
    defined = set(re.findall(r"^(?:def )?(\w+)(?:\(| =)", answer.source, re.MULTILINE))
    names = sorted(defined & all_exercises().keys())
    where = f"{lesson}, in the cell that starts {answer.source.splitlines()[0]!r}"
    if len(names) != 1:
        raise ValueError(
            f"{where}: an answer cell must define the id of exactly one exercise in "
            f"solutions/src/NN_topic.py, and this one defines {len(names)}."
        )
    markers = answer.source.count(" SOLUTION")
    pairs = len(_SOLUTION.findall(answer.source))
    if markers != 2 * pairs:
        raise ValueError(f"{where}: ### BEGIN SOLUTION and ### END SOLUTION must come in pairs.")
    name = names[0]
    check = new_code_cell(_CHECK.format(name))
    _set_nbgrader_role(answer, name, is_check=False)
    _set_nbgrader_role(check, f"{name}-check", is_check=True)
    check.metadata.nbgrader.points = all_exercises()[name].points
    return [answer, check]


def _set_nbgrader_role(cell: NotebookNode, name: str, is_check: bool) -> None:
    cell.id = name
    roles = {"grade": is_check, "locked": is_check, "solution": not is_check, "task": False}
    cell.metadata.nbgrader = from_dict({"grade_id": name, "schema_version": 3, **roles})


def _blank(solution: re.Match[str]) -> str:
    """Outside a function nothing may raise, or the untouched notebook would not run."""
    indent = solution[1]
    if not indent:
        return ""
    return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError()"


def _checksum(cell: NotebookNode) -> str:
    """The digest by which nbgrader notices that a cell was changed."""
    role = cell.metadata.nbgrader
    fields = [cell.source, cell.cell_type, role.grade, role.solution, role.locked, role.grade_id]
    if role.grade:
        fields.append(float(role.points))
    text = "".join(map(str, fields))
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()
