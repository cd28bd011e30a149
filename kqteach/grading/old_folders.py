"""Read the results back from a folder of version 0.1.0, which kept no record of whose they were.

The tables hold the marks. The summary adds the files and the seed, and the feedback pages add the
messages. The patterns here follow that version's templates, which no longer change.
"""

import html
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from kqlib.tables import read_rows, value_of
from kqteach.grading.results import MANUAL, PARTIAL, ExerciseVerdict, Mark, Origin, Result
from kqteach.grading.students import Student
from kqteach.grading.tables import EXERCISES_COLUMNS, GRADES_COLUMNS, as_retyped, unguarded

_HANDIN = re.compile(
    r'<tr(?P<other> class="quiet")?><td>(?P<student>[^<]*)</td>'
    r'<td><a href="(?P<page>feedback/[^"]*)">(?P<lesson>[^<]*)</a></td>\s*'
    r'<td class="number">[^<]*</td>\s*'
    r'<td>(?P<status>[^<]*)</td><td class="file">(?P<file>[^<]*)</td></tr>'
)
_EXERCISE = re.compile(
    r"<h2><span>(?P<exercise>[^<]*)</span> "
    r"<span>(?P<status>[^<]*) · \S+ / (?P<max_score>[\d.]+)</span></h2>\s*"
    r"(?:<p>(?P<message>.*?)</p>)?\s*"
    r"(?:<pre>(?P<evidence>.*?)</pre>)?\s*"
    r'(?:<p class="quiet">(?P<note>.*?)</p>)?',
    re.DOTALL,
)
_OTHER_FILE = re.compile(r'<tr><td class="file">([^<]*)</td><td>([^<]*)</td></tr>')
_FROM_CHOOSING_THE_BEST = re.compile(r"best of \d+ hand-ins.*|another hand-in of this lesson .*")


def read_old_folder(out: Path) -> list[Result]:
    marks = defaultdict(list)
    for row in _rows(out / "exercises.csv", EXERCISES_COLUMNS):
        marks[row["student"], row["lesson"]].append(_mark(row))
    summary = _text(out / "summary.html")
    seed = re.search(r"· seed (\d+) ·", summary)
    origin = Origin(seed=int(seed[1]) if seed else None)

    # The summary comes first, since it has every hand-in, and no spreadsheet has saved it.
    results = []
    for match in _HANDIN.finditer(summary):
        row = {name: html.unescape(text) for name, text in match.groupdict("").items()}
        result = _result(row, origin)
        on_page = _marks_on_page(out / unquote(row["page"]))
        if row["other"]:
            result.marks = list(on_page.values())
        else:
            in_table = _marks_of(result, marks) or list(on_page.values())
            result.marks = [_with_words(mark, on_page.get(mark.exercise)) for mark in in_table]
        results.append(result)
    if not results:
        for row in _rows(out / "grades.csv", GRADES_COLUMNS):
            result = _result(row, origin)
            result.marks = _marks_of(result, marks)
            results.append(result)
    for result in results:
        if not result.marks and not result.problem:
            result.problem = "its marks are missing from exercises.csv"
    return results


def old_other_files(out: Path) -> list[tuple[str, str]]:
    """Each file that made no row, and why."""
    found = _OTHER_FILE.findall(_text(out / "summary.html"))
    return [(html.unescape(file), html.unescape(why)) for file, why in found]


def _rows(path: Path, columns: list[str]) -> list[dict[str, str]]:
    """No rows if the file is missing, or is not the grader's table."""
    try:
        header, *rows = read_rows(path)
        places = {name: header.cells.index(name) for name in columns}
    except ValueError:
        return []
    return [{name: unguarded(row.at(i)) for name, i in places.items()} for row in rows]


def _result(row: dict[str, str], origin: Origin) -> Result:
    first, *remarks = row["status"].split("; ")
    return Result(
        Student(row["student"]),
        file=row.get("file", "(not recorded)"),
        lesson="" if row["lesson"] == "unknown" else row["lesson"],
        problem=first.removeprefix("not graded: ") if first.startswith("not graded") else "",
        remarks=[remark for remark in remarks if not _FROM_CHOOSING_THE_BEST.fullmatch(remark)],
        origin=origin,
    )


def _mark(row: dict[str, str]) -> Mark:
    """A score that the instructor typed into the table goes on counting."""
    max_score = value_of(row["max_score"]) or 0
    mark = Mark(row["exercise"], max_score, ExerciseVerdict(row["status"], mistake=row["mistake"]))
    score = value_of(row["score"])
    if score is None or score == mark.score or not 0 <= score <= max_score or not max_score:
        return mark
    status = {0: "wrong", max_score: "correct"}.get(score, PARTIAL)
    return replace(mark, verdict=ExerciseVerdict(status, share=score / max_score))


def _marks_of(result: Result, marks: dict[tuple[str, str], list[Mark]]) -> list[Mark]:
    if (result.student, result.lesson) in marks:
        return marks[result.student, result.lesson]
    wanted = [as_retyped(result.student), as_retyped(result.lesson)]
    alike = [found for names, found in marks.items() if list(map(as_retyped, names)) == wanted]
    return alike[0] if len(alike) == 1 else []


def _marks_on_page(path: Path) -> dict[str, Mark]:
    marks = {}
    for match in _EXERCISE.finditer(_text(path)):
        found = {name: _plain(markup) for name, markup in match.groupdict("").items()}
        verdict = ExerciseVerdict(found["status"].lower(), found["message"], "", found["evidence"])
        name = found["exercise"]
        marks[name] = Mark(name, float(found["max_score"]), verdict, found["note"])
    return marks


def _with_words(mark: Mark, on_page: Mark | None) -> Mark:
    if mark.status == MANUAL:
        mark = replace(mark, answer="(Not recorded. Grade this hand-in again to see it here.)")
    if on_page is None or on_page.status != mark.status:
        return mark
    verdict = replace(on_page.verdict, mistake=mark.verdict.mistake, share=mark.verdict.share)
    return replace(mark, verdict=verdict, note=on_page.note)


def _plain(markup: str) -> str:
    return html.unescape(re.sub("</?code>", "`", markup).replace("<br>", "\n"))


def _text(path: Path) -> str:
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""
