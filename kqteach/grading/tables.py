"""The marks as tables: the two CSV files, and what the command prints."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from kqteach.grading.results import Report, Result, number

# Instructors' spreadsheets and scripts depend on these columns, so they never change.
_GRADES_COLUMNS = ["student", "lesson", "score", "max_score", "status"]
_EXERCISES_COLUMNS = ["student", "lesson", "exercise", "score", "max_score", "status", "mistake"]

# Where a spreadsheet would see a formula begin. In some locales it starts a new cell at each ";".
_FORMULA_START = re.compile(r"(^|;)(?=\s*[=+\-@＝＋－＠])")


def tables(report: Report) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each CSV file."""
    grades, exercises = [], []
    for result in report.counted:
        who = [result.student, result.lesson]
        grades.append([*who, number(result.score), number(result.max_score), result.status])
        for mark in result.marks:
            scores = [number(mark.score), number(mark.max_score)]
            verdict = mark.verdict
            exercises.append([*who, mark.exercise, *scores, verdict.status, verdict.mistake])
    yield "grades.csv", _csv(_GRADES_COLUMNS, grades)
    yield "exercises.csv", _csv(_EXERCISES_COLUMNS, exercises)


def describe(report: Report, out: Path) -> str:
    """One student sees every lesson. For a class, only the rows that need a look are shown."""
    shown = report.counted
    if len({result.student for result in shown}) > 1:
        shown = [result for result in shown if result.status not in ("graded", "graded; late")]
    lines = _aligned(shown) if shown else []

    graded = sum(result.score is not None for result in report.results)
    resumed = f" ({report.resumed} in an earlier run)" if report.resumed else ""
    lines.append(f"Graded {graded} of {len(report.results)} hand-ins{resumed}.")
    if report.ignored:
        lines.append(f"Other files, which the summary lists: {len(report.ignored)}.")
    for name in report.set_aside:
        lines.append(f"A file that was edited is kept as {out / name}.")
    lines.append(f"See {out / 'grades.csv'} and {out / 'summary.html'}.")
    return "\n".join(lines)


def _csv(columns: list[str], rows: list[list[str]]) -> bytes:
    """Excel needs the byte order mark to read UTF-8, and an apostrophe to keep text as text."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_FORMULA_START.sub(r"\1'", value) for value in row)
    return text.getvalue().encode("utf-8-sig")


def _aligned(results: list[Result]) -> list[str]:
    """A line for each result. The names are the index, which pandas aligns to the left."""
    names = [(result.student, result.lesson or result.file) for result in results]
    scores = [_score_text(result) for result in results]
    table = pd.DataFrame(scores, index=pd.MultiIndex.from_tuples(names))
    rows = table.to_string(header=False, sparsify=False).split("\n")
    lines = []
    for row, result in zip(rows, results):
        remarks = result.status.removeprefix("graded").removeprefix("; ")
        lines.append(f"{row}  {remarks}".rstrip())
    return lines


def _score_text(result: Result) -> str:
    if result.score is None:
        return ""
    return f"{number(result.score)}/{number(result.max_score)}"
