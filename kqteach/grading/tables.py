"""The CSV files. Their columns are permanent."""

import csv
import io
import re
from collections.abc import Iterator

from kqteach.grading.results import Report, number

_FORMULA = re.compile(r"(^|;)(?=\s*[=+\-@＝＋－＠])")  # some locales split at ";"


def tables(report: Report) -> Iterator[tuple[str, bytes]]:
    grades = [
        [r.student, r.lesson, number(r.score), number(r.max_score), r.status]
        for r in report.counted
    ]
    yield "grades.csv", _csv("student,lesson,score,max_score,status", grades)
    exercises = [
        [r.student, r.lesson, m.exercise, *scores, m.verdict.status, m.verdict.mistake]
        for r in report.counted
        for m in r.marks
        for scores in [(number(m.score), number(m.max_score))]
    ]
    yield "exercises.csv", _csv("student,lesson,exercise,score,max_score,status,mistake", exercises)


def _csv(header: str, rows: list[list[str]]) -> bytes:
    """Excel needs the byte order mark to read UTF-8, and an apostrophe to keep text as text."""
    text = io.StringIO()
    safe = [[_FORMULA.sub(r"\1'", value) for value in row] for row in rows]
    csv.writer(text).writerows([header.split(","), *safe])
    return text.getvalue().encode("utf-8-sig")
