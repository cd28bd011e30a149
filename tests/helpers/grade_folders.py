"""A small homework with a written question, and a class's folders to grade it in."""

import contextlib
import csv
import io

from helpers.grading import code, table, write
from kqlib.cli import main
from kqteach.grading import batch
from kqteach.grading.results import ExerciseVerdict


def text(source, **nbgrader):
    metadata = {"nbgrader": nbgrader} if nbgrader else {}
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


def homework(a=1, b=2, essay=None, points=3):
    """Right answers earn 1 and `points`. With an essay, 4 more are marked by hand."""
    cells = [
        code(f"a = {a}", grade_id="a", solution=True),
        code("assert a == 1", grade_id="one", grade=True, points=1),
        code(f"b = {b}", grade_id="b", solution=True),
        code("assert b == 2", grade_id="two", grade=True, points=points),
    ]
    if essay is not None:
        cells.append(text("Why is the margin wide?"))
        cells.append(text(essay, grade_id="essay", grade=True, solution=True, points=4))
        cells.append(text("The end."))
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def judge_without_a_kernel(monkeypatch):
    """What happens to marks afterwards does not depend on the process that ran `a = 1`."""

    def mark(key, alike, context, store):
        found = [task.verdict or verdict(task) for task in alike[0].tasks]
        store.remember(key, found)
        for handin in alike:
            batch._add_marks(handin, found)
        return len(alike)

    def verdict(task):
        is_right = {"a = 1", "b = 2"} & set(task.answer_code)
        return ExerciseVerdict("correct" if is_right else "wrong")

    monkeypatch.setattr(batch, "_mark", mark)
    monkeypatch.setattr(batch, "Launcher", io.StringIO)
    monkeypatch.setattr(batch, "Watchdog", io.StringIO)


class Week:
    def __init__(self, folder, master):
        self.folder = write(folder, {"masters/hw.ipynb": master})
        self.out = folder / "out"
        self.sheet = self.out / "by_hand.csv"

    def grade(self, source="class", files=None, *options, status=0):
        """Add these files to the source, grade it, and return what is printed."""
        write(self.folder / source, files or {})
        arguments = [self.folder / source, "--out", self.out, "--masters", self.folder / "masters"]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert main(["grade", *map(str, [*arguments, *options])]) == status
        return printed.getvalue()

    def column(self, name):
        rows = table(self.out / "grades.csv")
        assert len(rows) == len({row["student"] for row in rows})
        return {row["student"]: row[name] for row in rows}

    def page(self, name):
        return (self.out / name).read_text("utf-8")

    def enter(self, *rows):
        """Replace the rows of by_hand.csv."""
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            header = ["student", "lesson", "exercise", "score", "max_score", "comment"]
            csv.writer(file).writerows([header, *rows])
