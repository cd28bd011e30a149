"""The class list: Canvas's gradebook export, Moodle's offline worksheet, or names and ids."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from kqlib.tables import Row, fold, read_rows
from kqteach.grading.results import Result
from kqteach.grading.students import CANVAS, MOODLE, Student

# The headings of a plain list, without their spaces and punctuation. The first that fits counts.
_HEADINGS = {
    "first": r"(student|preferred|legal)?(first|given|fore)(names?)?",
    "last": r"(student|legal)?(last|family|sur)(names?)?",
    "email": r".*mail(address|adresse)?",
    "id": r"(student|user|sis|sisuser|sislogin|net|login|canvas|orgdefined|university|campus|s|u)?"
    r"(id|identifier)(number|no)?|(student|matriculation|matric|candidate|registration|roll)?"
    r"(number|no|nr)|matrikel(nummer|nr)|username|login|user",
    "name": r".*names?|students?|learner",
}
_TEST_STUDENT = ("Student, Test", "Test Student")  # whom Canvas adds for its Student View


@dataclass(frozen=True, eq=False)
class Person:
    """One student, as the roster or an earlier run knows them."""

    student: Student
    ids: tuple[str, ...]  # that a path or another platform may know them by
    row: Row | None = None


@dataclass(frozen=True)
class Roster:
    path: Path
    platform: str
    people: list[Person]
    header: Row
    points: Row | None = None  # Canvas's row of points possible

    def column(self, heading: str) -> int | None:
        return _column(self.header, heading)

    def cell(self, person: Person, heading: str) -> str:
        return _cell(person.row, self.header, heading) if person.row else ""

    def __str__(self) -> str:
        kinds = {CANVAS: "Canvas's gradebook", MOODLE: "Moodle's worksheet", "": "a plain list"}
        return f"Read {self.path.name} as {kinds[self.platform]}. Students: {len(self.people)}."


def lessons_set(results: list[Result]) -> list[str]:
    """The lessons that the class was to hand in, and not one that a few sent by mistake."""
    handed_in = {(r.lesson, r.student) for r in results if r.file and r.lesson}
    counts = Counter(lesson for lesson, _ in handed_in)
    return sorted(lesson for lesson, count in counts.items() if 4 * count >= max(counts.values()))


def read_roster(path: Path) -> Roster:
    rows = read_rows(path)
    roster = _canvas(path, rows) or _moodle(path, rows) or _plain(path, rows)
    if not roster.people:
        raise ValueError(f"{path} lists no students.")
    return replace(roster, people=_once_each(roster))


def _canvas(path: Path, rows: list[Row]) -> Roster | None:
    has_points = any("points possible" in map(fold, row.cells) for row in rows[1:10])
    for header in rows[:10]:
        headings = [fold(cell) for cell in header.cells]
        starts_so = headings[:2] == ["student", "id"]
        starts_so |= headings[:3] == ["lastname", "firstname", "id"]
        if starts_so and "section" in headings and (has_points or "sis login id" in headings):
            break
    else:
        if has_points:
            raise ValueError(
                f"{path} is like Canvas's gradebook, but its columns do not run from Student and "
                "ID to Section. Export the file again."
            )
        return None
    people, points = [], None
    name_columns = headings.index("id")
    for row in _below(header, rows):
        name = ", ".join(filter(None, map(_as_typed, row.cells[:name_columns])))
        canvas_id, sis_id, login = (
            _id(_cell(row, header, heading), row, path)
            for heading in ("ID", "SIS User ID", "SIS Login ID")
        )
        if "points possible" in fold(name):
            points = row
        elif canvas_id and (sis_id or name not in _TEST_STUDENT):
            student = Student(name or canvas_id, CANVAS, canvas_id, name, canvas_id)
            people.append(Person(student, _filled(canvas_id, sis_id, login), row))
        elif name and not canvas_id:
            raise ValueError(f"{path}, row {row.number}: {name} has no ID. Export the file again.")
    return Roster(path, CANVAS, people, header, points)


def _moodle(path: Path, rows: list[Row]) -> Roster | None:
    for header, first in itertools.pairwise(rows[:10]):
        if re.fullmatch(r"participant ?\d+", fold(_cell(first, header, "Identifier"))):
            break
    else:
        return None
    people = []
    for row in _below(header, rows):
        identifier, name, email, id_number, user = (
            _cell(row, header, heading)
            for heading in ("Identifier", "Full name", "Email address", "ID number", "Username")
        )
        number = re.search(r"\d+$", identifier)
        if not number:
            raise ValueError(
                f"{path}, row {row.number}: the Identifier is not like Participant 123. "
                "Download the worksheet again."
            )
        # The participant's number is another in each assignment, so it is no lasting id.
        lasting = _filled(email, _id(id_number, row, path), user)
        roster_id = lasting[0] if lasting else ""
        student = Student(name or identifier, MOODLE, number[0], name, roster_id, email=email)
        people.append(Person(student, (*lasting, identifier), row))
    return Roster(path, MOODLE, people, header)


def _plain(path: Path, rows: list[Row]) -> Roster:
    header, roles = _plain_columns(path, rows)
    people = []
    for row in _below(header, rows):
        cells: dict[str, list[str]] = {role: [] for role in _HEADINGS}
        for role, cell in zip(roles, row.cells):
            if role and cell:
                cells[role].append(_as_typed(cell))
        name = " ".join(cells["first"][:1] + cells["last"][:1])
        if cells["name"] and not (cells["first"] and cells["last"]):
            name = " ".join(cells["first"][:1] + cells["name"][:1] + cells["last"][:1])
        if "," not in name and len(roles) == 1:  # one column, of Lee, Ann with no quotes
            name = ", ".join(filter(None, [name, *row.cells[1:]]))
        ids = tuple(_id(cell, row, path) for cell in cells["id"] + cells["email"])
        if name or ids:
            roster_id = ids[0] if ids else ""
            email = "".join(cells["email"][:1])
            student = Student(name or roster_id, full_name=name, roster_id=roster_id, email=email)
            people.append(Person(student, ids, row))
    return Roster(path, "", people, header)


def _plain_columns(path: Path, rows: list[Row]) -> tuple[Row, list[str]]:
    """The row of headings, which may be below a title or missing, and what each column holds."""
    candidates = [(row, list(map(_role_of_heading, row.cells))) for row in rows[:10]]
    header, roles = max(candidates, key=lambda found: sum(map(bool, found[1])), default=(None, []))
    if header and any(roles):
        body = _below(header, rows)
        for column, heading in enumerate(header.cells):
            is_counter = [row.at(column) for row in body] == [str(n + 1) for n in range(len(body))]
            if is_counter and fold(heading).strip(".") in ("no", "nr", "number"):
                roles[column] = ""
        if len(roles) == 2 and "" in roles:  # the other of two columns, whatever its heading
            other = roles.index("")
            guess = _role_of_cells([row.at(other) for row in body])
            if guess == "name" and "id" in roles:
                roles[other] = guess
        return header, roles
    width = max((len(row.cells) for row in rows), default=0)
    roles = [_role_of_cells([row.at(column) for row in rows]) for column in range(width)]
    if roles.count("name") > 1 or roles.count("id") > 1 or "mixed" in roles:
        raise ValueError(
            f"Cannot tell which columns of {path} hold the names and the ids. Head them name and "
            "id. Download a platform's file with its language set to English."
        )
    return Row(0, []), roles


def _role_of_heading(heading: str) -> str:
    letters = re.sub(r"\(.*\)|[\W_]", "", fold(heading))
    if "@" in heading or re.match(r"course|section|group|teacher|instructor|middle", letters):
        return ""
    return next((role for role, words in _HEADINGS.items() if re.fullmatch(words, letters)), "")


def _role_of_cells(cells: list[str]) -> str:
    roles = set()
    for cell in filter(None, cells):
        if "@" in cell:
            roles.add("email")
        elif re.fullmatch(r"\S*\d\S*", cell):
            roles.add("id")
        else:
            roles.add("name")
    return "mixed" if len(roles) > 1 else "".join(roles)


def _once_each(roster: Roster) -> list[Person]:
    """A student who is in two sections may be listed twice. Two students cannot share an id."""
    first: dict[str, Person] = {}
    for person in roster.people:
        student = person.student
        key = student.id or student.roster_id or student.name
        earlier = first.setdefault(key, person)
        is_certain = bool(person.ids) and earlier.student.name == student.name
        if earlier is not person and not is_certain and earlier.row and person.row:
            raise ValueError(
                f"{roster.path}, rows {earlier.row.number} and {person.row.number}: both are "
                f"{key}. Give each student an id of their own."
            )
    return list(first.values())


def _id(cell: str, row: Row, path: Path) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell, re.IGNORECASE):
        raise ValueError(
            f"{path}, row {row.number}: a spreadsheet has rounded an id to {cell}. Use the file "
            "as it was downloaded, or format that column as text."
        )
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", _as_typed(cell))


def _as_typed(cell: str) -> str:
    """Without the ="007" or '007 that keeps a spreadsheet from changing it, and on one line."""
    return re.sub(r"^=\"(.*)\"$|^'(?=[\d=+@-])", r"\1", " ".join(cell.split()))


def _below(header: Row, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.number > header.number and row.cells != header.cells]


def _column(header: Row, heading: str) -> int | None:
    headings = [fold(cell) for cell in header.cells]
    return headings.index(fold(heading)) if fold(heading) in headings else None


def _cell(row: Row, header: Row, heading: str) -> str:
    column = _column(header, heading)
    return "" if column is None else row.at(column)


def _filled(*cells: str) -> tuple[str, ...]:
    return tuple(filter(None, cells))
