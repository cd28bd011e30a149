"""by_hand.csv, where the instructor enters marks and comments.

The file is the instructor's. The grader adds open rows to it, and never changes or drops a row.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from kqlib._words import listed, plural
from kqlib.tables import Row, fold, read_rows, value_of
from kqteach.grading.record import Marked, Record
from kqteach.grading.results import MANUAL, HandMark, Result, digest_of, number
from kqteach.grading.tables import as_csv, as_retyped, unguarded

NAME = "by_hand.csv"
COLUMNS = ["student", "lesson", "exercise", "score", "max_score", "comment"]

Target = tuple[str, str, str]  # a student, a lesson, and an exercise or "" for the whole lesson


@dataclass(frozen=True)
class Entry:
    """One row, as it was typed."""

    row: int
    student: str
    lesson: str
    exercise: str
    score: str
    max_score: str
    comment: str

    @property
    def is_open(self) -> bool:
        return not self.score and not self.comment


class Sheet:
    """The file as it is now."""

    def __init__(self, out: Path) -> None:
        self.path = out / NAME
        self._content = self.path.read_bytes() if self.path.is_file() else b""
        self._rows = read_rows(self.path) if self._content.strip() else [Row(1, COLUMNS)]
        self._header = self._find_header()
        headings = [_heading(cell) for cell in self._header.cells]
        self._places = {name: headings.index(name) for name in COLUMNS if name in headings}
        below = [row for row in self._rows if row.number > self._header.number]
        self.entries = [self._entry(row) for row in below if row.cells != self._header.cells]

    def with_rows(self, new: list[dict[str, str]]) -> bytes:
        """Every row keeps its number and its cells, and the file keeps its separator."""
        table: list[list[str]] = [[] for _ in range(self._rows[-1].number)]
        for row in self._rows:
            missing = len(self._header.cells) - len(row.cells)
            table[row.number - 1] = row.cells + [""] * missing
        for cells in new:
            table.append([cells.get(_heading(heading), "") for heading in self._header.cells])
        uses_semicolons = re.search(rb'student"?\s*;|;\s*"?student', self._content, re.IGNORECASE)
        return as_csv(table, ";" if uses_semicolons else ",")

    def newer_workbooks(self) -> list[Path]:
        """A spreadsheet offers to save in its own format, which leaves the CSV file as it was."""
        saved = [self.path.with_suffix(ending) for ending in (".xlsx", ".xls", ".ods", ".numbers")]
        since = self.path.stat().st_mtime if self.path.exists() else 0
        is_blank = all(entry.is_open for entry in self.entries)
        return [p for p in saved if p.exists() and (is_blank or p.stat().st_mtime > since)]

    def _find_header(self) -> Row:
        needed = ["student", "lesson", "exercise", "score"]
        for row in self._rows:
            headings = [_heading(cell) for cell in row.cells]
            if set(needed) <= set(headings):
                for name in COLUMNS:
                    if headings.count(name) > 1:
                        raise ValueError(f"{self.path} has two columns called {name}. Rename one.")
                return row
        raise ValueError(
            f"{self.path} needs a row that names the columns {listed(needed)}. Put it back."
        )

    def _entry(self, row: Row) -> Entry:
        cells = dict.fromkeys(COLUMNS, "")
        for name, place in self._places.items():
            cells[name] = unguarded(row.at(place))
        last = len(self._header.cells) - 1
        if self._places.get("comment") == last:  # typed in an editor, with commas and no quotes
            cells["comment"] = unguarded(", ".join(filter(None, row.cells[last:])))
        return Entry(row.number, **cells)


def apply(
    sheet: Sheet, results: list[Result], record: Record, seen: dict[Target, str]
) -> list[str]:
    """Put the entries on the results that count, and return what the instructor must look at.

    `seen` has the digests of the answers as the last summary showed them. A new entry is for
    that answer, even if this very run has brought another. `record.marked` is brought up to date.
    """
    counted = {(result.student, result.lesson): result for result in results if result.counts}
    notes = [f"{path.name} is not read. Save it as {NAME}." for path in sheet.newer_workbooks()]
    finder = _TargetFinder(results, record.renamed)
    entries_of: dict[Target, list[Entry]] = defaultdict(list)
    for entry in sheet.entries:
        if entry.is_open:
            continue
        try:
            entries_of[finder.target_of(entry)].append(entry)
        except ValueError as error:
            notes.append(f"{NAME}, row {entry.row}: {error}. The row is kept, and not counted.")

    answers = answer_digests(results)
    corrected = {(old.student, old.lesson) for old in record.replaced}
    marked = {(old.student, old.lesson, old.exercise): old for old in record.marked}
    for key in sorted((marked.keys() & answers.keys()) - entries_of.keys()):
        notes.append(_about_removed(marked.pop(key)))
    for key, entries in entries_of.items():
        student, lesson, exercise = key
        result = counted[student, lesson]
        where = f"{NAME}, {plural('row', [entry.row for entry in entries])} ({_label(key)})"
        try:
            hand_mark = _hand_mark(entries, _max_score(result, exercise, results))
        except ValueError as error:
            notes.append(f"{where}: {error}. Until then this mark is outstanding.")
            _put(HandMark(None, is_unusable=True), result, exercise)
            continue
        if key not in marked or not _is_as_before(hand_mark, marked[key]):
            answer = seen.get(key, answers[key])
            marked[key] = Marked(*key, hand_mark.score, hand_mark.comment, answer)
        if not marked[key].answer and (student, lesson) not in corrected:
            marked[key].answer = answers[key]  # version 0.1.0 graded this same hand-in
        if marked[key].answer != answers[key]:
            hand_mark = replace(hand_mark, answer_changed=True)
            notes.append(
                f"{where}: the answer changed after it was marked. The row still counts. Look "
                "again, and then change its score, add a word to its comment, or delete it."
            )
        _put(hand_mark, result, exercise)
    record.marked = list(marked.values())
    for result in counted.values():
        result.remarks += _remarks(result)
    return notes


def answer_digests(results: list[Result]) -> dict[Target, str]:
    """Of everything that can be marked. Empty where version 0.1.0 did not record the answer."""
    digests = {}
    for result in results:
        if result.counts:
            for mark in result.marks:
                digests[result.student, result.lesson, mark.exercise] = mark.digest
            parts = [mark.digest for mark in result.marks]
            digests[result.student, result.lesson, ""] = digest_of(parts) if all(parts) else ""
    return digests


def open_rows(sheet: Sheet, results: list[Result], renamed: dict[str, str]) -> list[dict[str, str]]:
    """What is to be marked by hand and has no row yet, question by question."""
    counted = [result for result in results if result.counts]
    finder = _TargetFinder(results, renamed)
    have_rows = set()
    for entry in sheet.entries:
        try:
            have_rows.add(finder.target_of(entry))
        except ValueError:
            continue
    rows = []
    for result in counted:
        for place, mark in enumerate(result.marks):
            key = (result.student, result.lesson, mark.exercise)
            if mark.status == MANUAL and not result.problem and key not in have_rows:
                cells = dict(zip(COLUMNS, [*key, "", number(mark.max_score), ""]))
                rows.append((result.lesson, place, cells))
    return [cells for *_, cells in sorted(rows, key=lambda row: row[:2])]


class _TargetFinder:
    def __init__(self, results: list[Result], renamed: dict[str, str]) -> None:
        self._names = renamed | {result.student: result.student for result in results}
        self._lessons_of: dict[str, dict[str, Result]] = defaultdict(dict)
        self._with_id: dict[str, set[str]] = defaultdict(set)
        for result in results:
            for known in filter(None, [result.who.id, result.who.roster_id, result.who.email]):
                self._with_id[as_retyped(known)].add(result.student)
            if result.counts:
                self._lessons_of[result.student][result.lesson] = result

    def target_of(self, entry: Entry) -> Target:
        """What the entry is for. Raises ValueError, with the reason, if that is not certain."""
        owners = self._with_id[as_retyped(entry.student)]
        student = self._names[_match(entry.student, self._names, "student", owners)]
        lessons = self._lessons_of[student]
        lesson = _match(entry.lesson, lessons, f"lesson of {student}")
        exercises = [mark.exercise for mark in lessons[lesson].marks]
        if entry.exercise and not exercises:
            raise ValueError(
                f"{student} has no exercises to mark. Leave the exercise empty to give the "
                "lesson's total"
            )
        return student, lesson, _match(entry.exercise, ["", *exercises], f"exercise of {lesson}")


def _match(typed: str, names: Collection[str], kind: str, likely: Collection[str] = ()) -> str:
    """The one name that was meant, allowing for what a spreadsheet does to it.

    Failing that, the error suggests the `likely` names, or else the nearest. None is assumed.
    """
    if typed in names:
        return typed
    # A spreadsheet saves a ? for each letter that its encoding lacks.
    pattern = re.escape(as_retyped(typed)).replace(r"\?", r"[^\x00-\x7f]")
    alike = [name for name in names if re.fullmatch(pattern, as_retyped(name))]
    if len(alike) > 1:
        raise ValueError(f'"{typed}" could be {listed(alike, word="or")}')
    if not alike:
        near = [f'"{name}"' for name in sorted(likely) or _nearest(typed, names)]
        advice = f". If you mean {listed(near, word='or')}, write that" if near else ""
        raise ValueError(f'there is no {kind} called "{typed}"{advice}')
    return alike[0]


def _nearest(typed: str, names: Collection[str]) -> list[str]:
    """Up to three names that contain what was typed, or else that are spelt much like it."""
    longer = [name for name in sorted(names) if name and fold(typed) in fold(name)]
    return longer[:3] or difflib.get_close_matches(typed, sorted(names))


def _max_score(result: Result, exercise: str, results: list[Result]) -> float | None:
    if exercise:
        return next(mark.max_score for mark in result.marks if mark.exercise == exercise)
    of_the_lesson = (other.max_score for other in results if other.lesson == result.lesson)
    return result.max_score or next(filter(None, of_the_lesson), None)


def _hand_mark(entries: list[Entry], max_score: float | None) -> HandMark:
    """Raises ValueError, with what to do, if the score cannot be used."""
    scores = {_score(entry, max_score) for entry in entries if entry.score}
    if len(scores) > 1:
        raise ValueError("they give different scores. Delete all but one")
    comments = dict.fromkeys(entry.comment for entry in entries if entry.comment)
    return HandMark(next(iter(scores), None), "\n".join(comments), max_score=max_score)


def _score(entry: Entry, max_score: float | None) -> float:
    if max_score is None:
        raise ValueError("this hand-in has no lesson, so it has no points. Name the lesson")
    # No mark is in the thousands, so a comma is always a decimal comma.
    score = value_of(entry.score.replace(",", "."))
    if score is None or not 0 <= score <= round(max_score, 10):
        raise ValueError(
            f'the score "{entry.score}" is impossible. Give a number from 0 to {number(max_score)}'
        )
    if entry.max_score and number(value_of(entry.max_score.replace(",", "."))) != number(max_score):
        raise ValueError(
            f'its max_score is "{entry.max_score}", but the master gives {number(max_score)}. '
            "Correct that, and check the score"
        )
    return abs(score)  # -0 is 0


def _is_as_before(now: HandMark, before: Marked) -> bool:
    """Saving the file in another encoding may change a comment's accents and punctuation."""
    letters_now, letters_before = (re.findall("[0-9A-Za-z]", m.comment) for m in (now, before))
    has_grown = len(now.comment.split()) != len(before.comment.split())
    return now.score == before.score and letters_now == letters_before and not has_grown


def _put(hand_mark: HandMark, result: Result, exercise: str) -> None:
    if not exercise:
        result.by_hand = hand_mark
    result.marks = [
        replace(mark, by_hand=hand_mark) if mark.exercise == exercise else mark
        for mark in result.marks
    ]


def _remarks(result: Result) -> list[str]:
    remarks = []
    if result.by_hand and result.by_hand.score is not None:
        remarks.append("total set by hand")
    changed = [m.exercise for m in result.marks if m.by_hand and m.by_hand.answer_changed]
    if changed:
        remarks.append(f"{listed(changed)} changed after marking by hand")
    if result.by_hand and result.by_hand.answer_changed:
        remarks.append("the hand-in changed after marking by hand")
    return remarks


def _about_removed(old: Marked) -> str:
    what = f"the score {number(old.score)}" if old.score is not None else "a comment"
    return (
        f"{NAME} no longer gives {what} for {_label((old.student, old.lesson, old.exercise))}. "
        "If that is a mistake, its earlier versions are in the folder .kqlib."
    )


def _label(key: Target) -> str:
    return ", ".join(filter(None, key))


def _heading(cell: str) -> str:
    """`Max score` is max_score, and `Comments` is comment."""
    return fold(cell).replace(" ", "_").removesuffix("s")
