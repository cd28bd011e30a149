"""Stock nbgrader accepts the notebooks, and gives the same marks.

It is kept out of this environment. Set KQLIB_NBGRADER to its executable in another one.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from helpers.grading import COURSE, FLIPPED, LESSON, code, load, points, solved, table, write

from kqlib.cli import main


@pytest.fixture
def nbgrader(tmp_path):
    """Runs it in a course folder, with this Python as its kernel."""
    found = shutil.which(os.environ.get("KQLIB_NBGRADER") or "nbgrader")
    if not found:
        give_up = pytest.fail if "KQLIB_NBGRADER" in os.environ else pytest.skip
        give_up("nbgrader was not found. Set KQLIB_NBGRADER to the path of its executable.")
    program = Path(found).absolute()
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = {"argv": argv, "display_name": "kqlib", "language": "python"}
    config = b'c.CourseDirectory.course_id = "kqlib"'
    write(tmp_path, {"jupyter/kernels/python3/kernel.json": kernel, "nbgrader_config.py": config})
    path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"  # it calls alembic
    environment = os.environ | {"JUPYTER_PATH": str(tmp_path / "jupyter"), "PATH": path}

    def run(*arguments):
        subprocess.run([program, *arguments], cwd=tmp_path, env=environment, check=True)

    return run


def test_the_same_marks(nbgrader, tmp_path, capsys):
    partly = solved(classify=FLIPPED, answer_xor="answer_xor = None")
    handins = {"right": solved(), "partly": partly}
    write(tmp_path / "submitted", {f"{s}/week/{LESSON}.ipynb": nb for s, nb in handins.items()})
    write(tmp_path, {f"source/week/{LESSON}.ipynb": load("solutions")})
    nbgrader("generate_assignment", "week")
    shutil.copytree(tmp_path / "release", tmp_path / "submitted" / "blank")
    nbgrader("autograde", "week")
    nbgrader("export")
    out = tmp_path / "out"
    options = ["--out", str(out), "--masters", str(tmp_path)]
    assert main(["grade", str(tmp_path / "submitted"), *options]) == 0
    assert {row["status"] for row in table(out / "grades.csv")} == {"graded"}
    assert "Graded 3 of 3 hand-ins.\n" in capsys.readouterr().out

    def marks(path, key):
        return {row[key]: (float(row["score"]), float(row["max_score"])) for row in table(path)}

    total = sum(points().values())
    part = total - points()["classify"] - points()["answer_xor"]
    expected = {"right": (total, total), "partly": (part, total), "blank": (0, total)}
    assert marks(out / "grades.csv", "student") == expected
    assert marks(tmp_path / "grades.csv", "student_id") == expected


@pytest.mark.usefixtures("shared_launcher")
def test_the_same_partial_credit(nbgrader, tmp_path):
    endings = ["f(3)", "f(1)", "f(0)", "f(2.5)", "f(5)", "f(3);", "f(3)\npass", "print(f(3))"]
    endings += ["f(-1)", "f(False)", "str(f(3))", "[f(3)]", "np.float64(f(3))", "f(np.nan)"]
    endings += ["assert f(1) == 5\n3", "f(4)\n### BEGIN HIDDEN TESTS\nf(2)\n### END HIDDEN TESTS"]

    def homework(answer, tests):
        role = {"solution": False, "grade": False, "locked": False}
        cells = [
            code("import numpy as np"),
            code(answer, grade_id="f", **role | {"solution": True}),
        ]
        for n, test in enumerate(tests):
            cells.append(code(test, grade_id=f"t{n}", points=5, **role | {"grade": True}))
        about = {"kernelspec": {"name": "python3", "display_name": "", "language": "python"}}
        return {"cells": cells, "metadata": about, "nbformat": 4, "nbformat_minor": 5}

    # The master must earn something on each test, and the hand-in gives back what it is given.
    master = homework("f = lambda x: 5", endings)
    write(tmp_path, {"source/week/hw.ipynb": master})
    nbgrader("generate_assignment", "week")
    handin = json.loads((tmp_path / "release/week/hw.ipynb").read_bytes())
    handin["cells"][1]["source"] = "f = lambda x: x"
    write(tmp_path, {"submitted/ann/week/hw.ipynb": handin})
    nbgrader("autograde", "week")
    query = "select name, auto_score from grade join base_cell on cell_id = base_cell.id"
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as gradebook:
        theirs = dict(gradebook.execute(query))
    options = ["--out", str(tmp_path / "out"), "--masters", str(tmp_path)]
    assert main(["grade", str(tmp_path / "submitted"), *options]) == 0
    ours = {row["exercise"]: float(row["score"]) for row in table(tmp_path / "out/exercises.csv")}
    assert ours == theirs
    assert list(ours.values()) == [3, 1, 0, 2.5, *[5] * 10, 0, 2]


def test_it_releases_the_same_cells(nbgrader, tmp_path):
    """Questions differ by design: nbgrader's stub raises, and ours must run untouched."""
    shutil.copytree(COURSE / "solutions", tmp_path / "source" / "all")
    nbgrader("generate_assignment", "all", "--no-db")
    for path in COURSE.glob("lessons/*.ipynb"):
        theirs = json.loads((tmp_path / "release" / "all" / path.name).read_bytes())["cells"]
        for ours, their in zip(load("lessons", path.stem)["cells"], theirs, strict=True):
            source, their_source = "".join(ours["source"]), "".join(their["source"])
            if their_source == f"{source}\n# YOUR CODE HERE\nraise NotImplementedError()":
                del ours["metadata"]["nbgrader"]["checksum"]
                del their["metadata"]["nbgrader"]["checksum"]
            else:
                assert source == their_source
            assert ours["metadata"] == their["metadata"]
