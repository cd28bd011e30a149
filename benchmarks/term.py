"""Run a three-week term from roster to gradebook, and check every mark in it.

    python benchmarks/term.py [STUDENTS [SEED [FOLDER]]]

The class is generated, and so is each hand-in, so its mark is known beforehand. Each week has late,
missing, damaged and corrected work, and the second has a written question. Only the `kqlib` command
is used, once with Canvas's files and once with Moodle's. FOLDER keeps the files and the output.
"""

import contextlib
import csv
import json
import random
import re
import string
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COURSE = Path(__file__).resolve().parents[1]
WEEKS = {"week1": ["04_hyperplanes"], "week2": ["06_soft_margin"], "week3": ["10_kta", "11_csm"]}
ESSAY_LESSON, ESSAY_POINTS = "06_soft_margin", 4
SOLUTION = re.compile(r"### BEGIN SOLUTION.*### END SOLUTION", re.DOTALL)

Json = dict[str, Any]
Cell = tuple[str, str, float | None]  # its place, its text, and the mark that it should hold
Marks = dict[tuple[int, str], float]  # by a student's number and a lesson; none if there is no work


@dataclass(frozen=True)
class Learner:
    number: int
    given: str
    family: str

    @property
    def email(self) -> str:
        return f"s{self.number:03}@example.org"


@dataclass(frozen=True)
class Work:
    lesson: str
    content: bytes
    automatic: float
    essay: float  # what the written answer deserves


def make_learners(size: int) -> list[Learner]:
    """The last two are namesakes, and every fifth has an accent."""
    learners = []
    for number in range(size):
        first, second = divmod(min(number, size - 2), 26)
        tag = string.ascii_lowercase[first] + string.ascii_lowercase[second]
        given = "Givén" if min(number, size - 2) % 5 == 0 else "Given"
        learners.append(Learner(number, given, f"Family{tag}"))
    return learners


def load(kind: str, lesson: str, essay: str) -> Json:
    notebook: Json = json.loads((COURSE / kind / f"{lesson}.ipynb").read_bytes())
    if lesson == ESSAY_LESSON:
        manual = {"grade_id": "essay", "grade": True, "solution": True, "points": ESSAY_POINTS}
        for name, source, metadata in [
            ("prompt", "Why does a larger C narrow the margin?", {}),
            ("essay", essay, {"nbgrader": manual}),
        ]:
            cell = {"cell_type": "markdown", "id": name, "source": source, "metadata": metadata}
            notebook["cells"].append(cell)
    return notebook


def points_of(lesson: str) -> dict[str, float]:
    cells = load("solutions", lesson, "")["cells"]
    about = [cell["metadata"].get("nbgrader", {}) for cell in cells]
    return {a["grade_id"].removesuffix("-check"): a["points"] for a in about if a.get("grade")}


def make_work(lesson: str, skill: float, rng: random.Random) -> Work:
    """Each answer is right with the chance `skill`, and otherwise wrong or left blank."""
    essay = rng.randrange(2 * ESSAY_POINTS + 1) / 2 if lesson == ESSAY_LESSON else 0
    notebook = load("lessons", lesson, f"Answer {rng.random()}, which deserves {essay}.")
    points = points_of(lesson)
    earned = 0.0
    for cell, solved in zip(notebook["cells"], load("solutions", lesson, "")["cells"]):
        right = "".join(solved["source"])
        if not SOLUTION.search(right):
            continue
        if rng.random() < skill:
            # No two hand-ins have the same code, so that each is really run.
            cell["source"] = right.replace("### BEGIN SOLUTION", f"_ = {rng.random()}")
            earned += points[cell["id"]]
        elif rng.random() < 0.5:
            wrong = "return 12345" if "def " in right else f'{cell["id"]} = "z"'
            cell["source"] = SOLUTION.sub(wrong, right)
    return Work(lesson, json.dumps(notebook).encode(), earned, essay)


def write_table(path: Path, rows: list[list[Any]], encoding: str, separator: str = ",") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def read_table(path: Path, encoding: str = "utf-8-sig") -> list[dict[str, str]]:
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file))


class Term:
    """What an instructor does, whatever the platform."""

    def __init__(self, folder: Path, size: int, seed: int) -> None:
        self.folder = folder
        self.learners = make_learners(size)
        self.rng = random.Random(seed)
        self.expected: Marks = {}
        self.unreadable: set[Learner] = set()  # they have no total until that is settled
        self.events: Counter[str] = Counter()
        self.seconds = 0.0

    def roster(self, week: str) -> str:
        raise NotImplementedError

    def platform_id(self, learner: Learner, week: str) -> int:
        raise NotImplementedError

    def path_in_download(self, learner: Learner, week: str, name: str, is_late: bool) -> str:
        raise NotImplementedError

    def gradebook_cells(self) -> list[Cell]:
        """Write the gradebook, and read it back."""
        raise NotImplementedError

    def kqlib(self, *arguments: str) -> str:
        start = time.perf_counter()
        command = [sys.executable, "-X", "utf8", "-m", "kqlib", *arguments]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False
        )
        self.seconds += time.perf_counter() - start
        self.events["commands"] += 1
        with (self.folder / "log.txt").open("a", encoding="utf-8") as log:
            print("$ kqlib", *arguments, f"\n{done.stdout}", file=log)
        if done.returncode:
            sys.exit(f"kqlib {' '.join(arguments)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def grade(self, source: str, week: str, *, saying: str = "") -> None:
        options = ["--out", week, "--roster", self.roster(week)]
        if ESSAY_LESSON in WEEKS[week]:
            options += ["--masters", "edition"]
        printed = self.kqlib("grade", source, *options)
        if saying not in printed:
            sys.exit(f"Grading {source} should have said '{saying}':\n{printed}")

    def download(self, name: str, files: dict[str, bytes]) -> str:
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        return name

    def expect(self, learner: Learner, work: Work) -> None:
        self.expected[learner.number, work.lesson] = work.automatic + work.essay
        self.events["notebooks"] += 1

    def run_week(self, week: str) -> None:
        lessons = WEEKS[week]
        *others, namesake, _ = self.learners
        chosen = self.rng.sample(others, 9)
        missing, late, (only_pdf, damaged, worse) = chosen[:3], chosen[3:6], chosen[6:]
        self.unreadable.add(only_pdf)
        self.events.update(missing=len(missing) + 1, late=len(late), corrected=3)

        on_time, afterwards, handed_in = {}, {}, {}
        for learner in self.learners:
            for lesson in [] if learner in missing else lessons:
                work = make_work(lesson, 1 if learner == worse else 0.7, self.rng)
                name, content = f"{lesson}.ipynb", work.content
                if learner == only_pdf:
                    name, content = f"{lesson}.pdf", b"%PDF-1.4"
                elif learner == damaged and lesson == lessons[0]:
                    content = content[:300]
                else:
                    self.expect(learner, work)
                    handed_in[learner] = work
                path = self.path_in_download(learner, week, name, learner in late)
                (afterwards if learner in late else on_time)[path] = content
        stranger = Learner(900, "Not", "Enrolled")
        path = self.path_in_download(stranger, week, "work.ipynb", is_late=False)
        on_time[path] = make_work(lessons[0], 1, self.rng).content

        first = self.download(f"{week}.zip", on_time)
        self.grade(first, week, saying="not on the roster")
        self.grade(self.download(f"{week} (1).zip", on_time | afterwards), week, saying="Added")
        if ESSAY_LESSON in lessons:
            self.mark_by_hand(week, handed_in)

        # Corrections come by mail, one at a time. One of them is worse than the original.
        for learner, skill in (damaged, 0.7), (worse, 0.2), (namesake, 1):
            handed_in[learner] = work = make_work(lessons[0], skill, self.rng)
            mail = Path("mail", week, learner.email, "corrected.ipynb")
            (self.folder / mail).parent.mkdir(parents=True)
            (self.folder / mail).write_bytes(work.content)
            self.grade(str(mail), week, saying="Kept")
            self.expect(learner, work)
        self.grade(first, week, saying="Kept the correction")
        if ESSAY_LESSON in lessons:
            self.grade(first, week, saying="the answer changed after it was marked")
            self.mark_by_hand(week, handed_in, override=worse)  # and no run after it

    def mark_by_hand(
        self, week: str, handed_in: dict[Learner, Work], override: Learner | None = None
    ) -> None:
        """Save by_hand.csv as a German Excel would, sorted backwards and with a column added."""
        path = self.folder / week / "by_hand.csv"
        content = path.read_bytes()
        text = content.decode("utf-8-sig" if content.startswith(b"\xef") else "cp1252")
        lines = text.splitlines()
        rows = list(csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ","))
        for row in list(rows):
            learner = self.learner_called(row["student"], week)
            if learner in handed_in:
                row["score"] = str(handed_in[learner].essay).replace(".", ",")
                row["comment"] = "Geprüft; zweimal." if override else "Geprüft."
                self.events["marks by hand"] += not override
            if learner and learner == override:
                work = handed_in[learner]
                self.expected[learner.number, work.lesson] = 5.5
                total = {"exercise": "", "score": "5,5", "max_score": "", "comment": "Agreed."}
                rows.append(row | total)
        columns = ["student", "lesson", "exercise", "marker", "score", "max_score", "comment"]
        table = [[row.get(column, "TA") for column in columns] for row in reversed(rows)]
        write_table(path, [columns, *table], "cp1252", ";")

    def learner_called(self, name: str, week: str) -> Learner | None:
        alike = [one for one in self.learners if one.family.lower() in name.lower()]
        if len(alike) > 1:
            alike = [one for one in alike if f"({self.platform_id(one, week)})" in name]
        return alike[0] if alike else None

    def total(self, learner: Learner, lessons: list[str]) -> float | None:
        keys = [(learner.number, lesson) for lesson in lessons]
        marks = [self.expected[key] for key in keys if key in self.expected]
        return sum(marks) if marks else None

    def lesson_cells(self, learner: Learner, lessons: list[str], row: dict[str, str]) -> list[Cell]:
        return [
            (f"{learner.email}, {lesson}", row[lesson], self.total(learner, [lesson]))
            for lesson in lessons
        ]

    def run(self) -> list[Cell]:
        (self.folder / "edition").mkdir(parents=True)
        master = load("solutions", ESSAY_LESSON, "Slack costs more.")
        (self.folder / "edition" / f"{ESSAY_LESSON}.ipynb").write_text(json.dumps(master))
        for week in WEEKS:
            self.run_week(week)
        return self.gradebook_cells()


class CanvasTerm(Term):
    def roster(self, week: str) -> str:
        rows: list[list[Any]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]]
        rows.append(["    Points Possible", "", "", "", ""])
        for one in self.learners:
            name = f"{one.family}, {one.given}"
            rows.append([name, self.platform_id(one, week), f"{one.number:07}", one.email, "A"])
        write_table(self.folder / "canvas.csv", rows, "utf-8")
        return "canvas.csv"

    def platform_id(self, learner: Learner, week: str) -> int:
        return 51000 + learner.number

    def path_in_download(self, learner: Learner, week: str, name: str, is_late: bool) -> str:
        who = f"{learner.family}{learner.given}".lower() + ("_LATE" if is_late else "")
        return f"{who}_{self.platform_id(learner, week)}_{self.rng.randrange(10**6, 10**7)}_{name}"

    def gradebook_cells(self) -> list[Cell]:
        self.kqlib("gradebook", *WEEKS, "--roster", "canvas.csv", "--out", "upload.csv")
        rows = {row["ID"]: row for row in read_table(self.folder / "upload.csv")}
        lessons = [lesson for week in WEEKS.values() for lesson in week]
        cells = []
        for learner in self.learners:
            row = rows[str(self.platform_id(learner, ""))]
            cells += self.lesson_cells(learner, lessons, row)
            known = None if learner in self.unreadable else self.total(learner, lessons)
            cells.append((f"{learner.email}, total", row["Total (Final Points)"], known))
        return cells


class MoodleTerm(Term):
    """Each week is an assignment, with a worksheet and participants' numbers of its own."""

    def roster(self, week: str) -> str:
        header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        rows: list[list[Any]] = [[*header, "Feedback comments"]]
        most = sum(sum(points_of(lesson).values()) for lesson in WEEKS[week])
        for one in self.learners:
            who = [f"Participant {self.platform_id(one, week)}", f"{one.given} {one.family}"]
            rows.append([*who, one.email, "Submitted", "", f"{most:.2f}", "Yes", "-", "-", ""])
        write_table(self.folder / f"{week}-worksheet.csv", rows, "utf-8-sig")
        return f"{week}-worksheet.csv"

    def platform_id(self, learner: Learner, week: str) -> int:
        return 7000 + 1000 * list(WEEKS).index(week) + learner.number

    def path_in_download(self, learner: Learner, week: str, name: str, is_late: bool) -> str:
        who = f"{learner.given} {learner.family}_{self.platform_id(learner, week)}"
        return f"{who}_assignsubmission_file/{name}"

    def gradebook_cells(self) -> list[Cell]:
        cells = []
        for week, lessons in WEEKS.items():
            upload = f"{week}-upload.csv"
            self.kqlib("gradebook", week, "--roster", self.roster(week), "--out", upload)
            rows = {row["Identifier"]: row for row in read_table(self.folder / upload)}
            for learner in self.learners:
                row = rows[f"Participant {self.platform_id(learner, week)}"]
                cells += self.lesson_cells(learner, lessons, row)
                known = self.total(learner, lessons)
                cells.append((f"{learner.email}, {week}", row["Grade"], known))
        return cells


def main(size: int = 40, seed: int = 0, keep: str = "") -> None:
    lines, wrong = [], []
    with contextlib.nullcontext(keep) if keep else tempfile.TemporaryDirectory() as folder:
        for platform, kind in ("Canvas", CanvasTerm), ("Moodle", MoodleTerm):
            term = kind(Path(folder, platform), size, seed)
            cells = term.run()
            right = 0
            for place, text, known in cells:
                if (float(text) if text else None) == known:
                    right += 1
                else:
                    wrong.append(f"{platform}, {place}: '{text}' should be {known}.")
            counts = ["notebooks", "late", "missing", "corrected", "marks by hand", "commands"]
            numbers = " | ".join(str(term.events[name]) for name in counts)
            lines.append(
                f"| {platform} | {numbers} | {term.seconds:.0f} | {right} of {len(cells)} |"
            )
    print(
        "| Platform | Notebooks | Late | Missing | Corrected | Marks by hand | Commands | Seconds "
        "| Gradebook cells right |"
    )
    print("|---|" + "--:|" * 8)
    print("\n".join(lines))
    if wrong:
        sys.exit("\n".join(wrong))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])  # type: ignore[arg-type]
