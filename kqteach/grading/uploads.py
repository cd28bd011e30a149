"""Write the gradebook: as Canvas or Moodle imports it, or as a plain table."""

import codecs
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from kqlib._words import counted, listed
from kqlib.tables import fold, value_of
from kqteach.grading.gradebook import Gradebook, join_folders
from kqteach.grading.results import number
from kqteach.grading.roster import Roster, read_roster
from kqteach.grading.store import write
from kqteach.grading.students import CANVAS, MOODLE
from kqteach.grading.tables import as_csv

# Canvas makes an assignment of each column that it does not know, which would count every mark
# twice. It passes over a column whose heading contains "Final Points".
_CANVAS_TOTAL = "Total (Final Points)"
_MOODLE_MODIFIED = "Last modified (grade)"


def write_gradebook(
    folders: Sequence[Path],
    roster_path: Path,
    out: Path,
    lessons: Sequence[str] = (),
    missing_as_zero: bool = False,
) -> list[str]:
    """Return what the instructor should read."""
    roster = read_roster(roster_path)
    _require_free(out, roster_path)
    notes = [str(roster)]
    book = join_folders(folders, roster, lessons, missing_as_zero, notes)
    table = {CANVAS: _for_canvas, MOODLE: _for_moodle, "": _plain}[roster.platform]
    content = as_csv(table(book, roster, notes))
    if roster.platform == CANVAS:  # its importer would read the mark as part of the first heading
        content = content.removeprefix(codecs.BOM_UTF8)

    if out.exists() and out.read_bytes() != content:
        names = (out.with_stem(f"{out.stem}.earlier-{n}") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        write(kept, out.read_bytes())
        notes.append(f"What {out} held before is kept as {kept}.")
    write(out, content)
    size = f"{counted(len(book.rows), 'student')} and {counted(len(book.points), 'lesson')}"
    purpose = f", to upload to {roster.platform}" if roster.platform else ""
    return [*notes, f"Wrote {size} to {out}{purpose}."]


def _require_free(out: Path, roster: Path) -> None:
    if out.exists() and out.samefile(roster):
        raise ValueError(f"{out} is the roster. Give --out another name.")
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise ValueError(f"--out needs the name of a file that ends in .csv, and not {out}.")
    is_in_grade_folder = (out.resolve().parent / ".kqlib").is_dir()
    if is_in_grade_folder and out.name.lower() in ("grades.csv", "exercises.csv", "by_hand.csv"):
        raise ValueError(f"{out} belongs to a grade folder. Give --out another name.")


def _plain(book: Gradebook, roster: Roster, notes: list[str]) -> list[list[str]]:
    most = number(sum(book.points.values()))
    table = [["student", "id", *book.points, "total", "max_total", "notes"]]
    for person, standings in book.rows.items():
        scores = [number(standing.score) for standing in standings.values()]
        reasons = [f"{lesson}: {s.reason}" for lesson, s in standings.items() if s.reason]
        who = [person.student.name, person.student.roster_id]
        table.append([*who, *scores, number(book.total(person)), most, "; ".join(reasons)])
    return table


def _for_canvas(book: Gradebook, roster: Roster, notes: list[str]) -> list[list[str]]:
    """The columns that say who a student is, and the lessons. Other assignments are left out."""
    width = [fold(heading) for heading in roster.header.cells].index("section") + 1
    header = roster.header.cells[:width]
    points = ["    Points Possible", *[""] * (width - 1)]
    rows = {
        person: [person.row.at(i) if person.row else "" for i in range(width)]
        for person in book.rows
    }
    new = []
    for lesson, most in book.points.items():
        column = _canvas_column(roster, lesson, width)
        out_of = most
        if column is None:
            new.append(lesson)
        elif roster.points:
            out_of = value_of(roster.points.at(column)) or most
        heading = lesson if column is None else roster.header.cells[column]
        if number(out_of) != number(most):
            notes.append(
                f"Scaled {lesson} from {number(most)} points to Canvas's {number(out_of)}."
            )
        header.append(heading)
        points.append(number(out_of))
        for person, cells in rows.items():
            now = "" if column is None else roster.cell(person, heading)
            cell = _scaled(book.rows[person][lesson].score, most, out_of)
            is_given = not book.rows[person][lesson].reason
            cells.append(_over_canvas_cell(cell, now, is_given, book.name(person), lesson, notes))
    if new:
        notes.append(
            f"No assignment in {roster.path.name} is called {listed(new, word='or')}. On import, "
            "Canvas asks whether each is a new assignment or one that it has."
        )
    header.append(_CANVAS_TOTAL)
    points.append("(read only)")
    for person, cells in rows.items():
        total = sum(value_of(cell) or 0 for cell in cells[width:])  # in Canvas's points
        cells.append("" if book.total(person) is None else number(total))
    return [header, points, *rows.values()]


def _canvas_column(roster: Roster, lesson: str, start: int) -> int | None:
    """That of the one assignment called after the lesson, as in "04 Hyperplanes (123)"."""
    found = []
    for column, heading in enumerate(roster.header.cells[start:], start):
        assignment = re.fullmatch(r"(.*) \(\d+\)", heading)
        if assignment and _letters(assignment[1]) == _letters(lesson):
            found.append(column)
    return found[0] if len(found) == 1 else None


def _over_canvas_cell(
    cell: str, now: str, is_given: bool, name: str, lesson: str, notes: list[str]
) -> str:
    """An empty cell would erase Canvas's mark, and a mark would end a student's excusal."""
    old = value_of(now)
    if now == "" or (now == "N/A" and is_given):
        return cell
    if now.upper() == "EX" or not is_given:
        if now != "N/A":
            notes.append(f"{lesson}: kept Canvas's {now} for {name}.")
        return now if old is None else number(old)
    if old != value_of(cell):
        notes.append(f"{lesson}: {cell} takes the place of Canvas's {now} for {name}.")
    return cell


def _for_moodle(book: Gradebook, roster: Roster, notes: list[str]) -> list[list[str]]:
    """A worksheet is for one assignment, so its grade is the total. Moodle ignores the lessons."""
    if roster.column("Scale") is not None:
        raise ValueError(f"{roster.path} is graded on a scale. Set the assignment to use points.")
    grade, modified = roster.column("Grade"), roster.column(_MOODLE_MODIFIED)
    if grade is None or modified is None:
        raise ValueError(
            f"Moodle needs the columns Grade and {_MOODLE_MODIFIED}, and {roster.path} lacks one. "
            "Download the worksheet again."
        )
    most = sum(book.points.values())
    out_of = value_of(roster.cell(roster.people[0], "Maximum Grade")) or most
    note = f"Moodle's grade is the total of {listed(book.points)}"
    if number(out_of) != number(most):
        note += f", scaled from {number(most)} points to its {number(out_of)}"
    notes.append(f"{note}.")

    # Moodle would replace its comments with those in the file, so their column is left out.
    columns = [i for i, name in enumerate(roster.header.cells) if name != "Feedback comments"]
    table = [[*(roster.header.cells[i] for i in columns), *book.points, "Total"]]
    for person, standings in book.rows.items():
        cells = {i: person.row.at(i) if person.row else "" for i in columns}
        now, name = cells[grade], book.name(person)
        cells[grade] = _scaled(book.total(person), most, out_of)
        is_missing = all(standing.reason for standing in standings.values())
        if now and is_missing:
            cells[grade] = ""  # which Moodle passes over
        if now and not cells[grade]:
            notes.append(f"Moodle's {now} stays for {name}.")
        elif now and value_of(now) != value_of(cells[grade]):
            notes.append(f"{cells[grade]} takes the place of Moodle's {now} for {name}.")
        if roster.cell(person, "Grade can be changed") == "No":
            notes.append(f"Moodle will pass over {name}, whose grade is locked.")
        scores = [number(standing.score) for standing in standings.values()]
        table.append([*cells.values(), *scores, number(book.total(person))])
    return table


def _scaled(score: float | None, most: float, out_of: float) -> str:
    """To two places, as both platforms show it. They refuse or flag more than full marks."""
    if score is None or number(most) == number(out_of) or not most:
        return number(score)
    return number(min(round(score / most * out_of, 2), out_of))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))
