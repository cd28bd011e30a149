"""The gradebook and the feedback zip, read by the rules of the platforms' importers.

The rules are those of Canvas's gradebook_importer.rb and abstract_assignment.rb, and of Moodle's
importgradeslib.php, its offline locallib.php and importziplib.php.
"""

import csv
import io
import re
import zipfile

import nbformat
import pytest
from helpers.classes import A, B, as_text, canvas_export, handed_in, in_moodle, moodle_worksheet
from helpers.grading import points, table, write

from kqlib.cli import main

MOST_A, MOST_B = sum(points(A).values()), sum(points(B).values())
PLAIN = b"name,id\nAnn,001\nBo,2\n=Cy,3"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def week(tmp_path, shared_masters):
    def grade(name, files, *by_hand, roster=None):
        """Each mark by hand is a student, a lesson and its total."""
        write(tmp_path / f"{name}-in", handed_in(*files))
        options = ["--roster", str(write(tmp_path, {"r.csv": roster}) / "r.csv")] if roster else []
        assert main(["grade", f"{name}-in", "--out", name, *options]) == 0
        with (tmp_path / name / "by_hand.csv").open("a", encoding="utf-8", newline="") as file:
            file.write(as_text([who, lesson, "", score] for who, lesson, score in by_hand))
        return tmp_path / name

    return grade


@pytest.fixture
def gradebook(tmp_path, capsys):
    def run(roster, *arguments, out="book.csv", status=0):
        capsys.readouterr()
        write(tmp_path, {"roster.csv": roster})
        assert main(["gradebook", *arguments, "--roster", "roster.csv", "--out", out]) == status
        return "".join(capsys.readouterr())

    return run


def as_canvas_imports(path):
    """For each assignment, its points and the cell of each student's id."""
    header, *rows = csv.reader(io.StringIO(path.read_text("utf-8")))
    assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert {len(row) for row in rows} == {len(header)}
    (possible,) = [row for row in rows if "Points Possible" in row[0]]
    totals = "(Current|Final) (Score|Points|Grade)|Override (Score|Grade)"
    return {
        name: (float(possible[i]), {row[1]: row[i] for row in rows if row is not possible})
        for i, name in enumerate(header)
        if i >= 5 and not re.search(totals, name)
    }


def as_moodle_imports(path, out_of):
    rows = table(path)
    assert {"Identifier", "Grade", "Last modified (grade)"} <= rows[0].keys()
    assert "Feedback comments" not in rows[0]  # which would replace those in Moodle
    assert {row["Last modified (grade)"] for row in rows} == {"-"}
    grades = {int(row["Identifier"][len("Participant ") :]): row["Grade"] for row in rows}
    return {n: float(grade) for n, grade in grades.items() if grade and 0 <= float(grade) <= out_of}


def cells(path, *columns):
    return [[row[name] for name in columns] for row in table(path)]


def test_a_plain_gradebook(week, gradebook, tmp_path):
    week("w1", ["1/a.ipynb", "Bo/a.ipynb", "Di/a.ipynb"], ("1", A, 2.5), ("Bo", A, 1))
    week("w2", ["Ann/a.ipynb*"], ("Ann", B, 3))
    printed = gradebook(PLAIN, "w1", "w2", "w2/")
    assert cells(tmp_path / "book.csv", "student", "id", A, B, "total") == [
        ["Ann", "001", "2.5", "3", "5.5"],
        ["Bo", "2", "1", "", "1"],
        ["'=Cy", "3", "", "", ""],
    ]
    assert "Di is not on the roster" in printed
    assert f"{B}: no mark for Bo; =Cy (nothing handed in)" in printed
    gradebook(PLAIN, "w1", "w2", "--missing-as-zero", "--lesson", "08")
    assert cells(tmp_path / "book.csv", B, "total") == [["3", "3"], ["0", "0"], ["0", "0"]]
    assert cells(tmp_path / "book.earlier-1.csv", "total") == [["5.5"], ["1"], [""]]


@pytest.mark.parametrize(
    ("files", "by_hand", "reason"),
    [
        (["Bo/a.pdf"], [], "only .pdf"),
        ([{"Bo/a.ipynb": b"{"}], [], "damaged"),
        (["Bo/a.ipynb"], [("Bo", A, 1000)], "still to mark by hand"),
        (["Bo Kim/a.ipynb"], [], "might be the hand-in of Bo Kim"),
        (["anon_aB3xZ_5_a.ipynb"], [], "might be the hand-in of anon_aB3xZ"),
    ],
)
def test_an_open_mark_is_never_a_zero(week, gradebook, tmp_path, files, by_hand, reason):
    week("w1", ["Ann/a.ipynb", *files], *by_hand)
    week("w2", ["Bo/a.ipynb*"], ("Bo", B, 3))
    assert reason in gradebook(PLAIN, "w1", "w2", "--missing-as-zero")
    assert cells(tmp_path / "book.csv", A, B, "total")[1] == ["", "3", ""]


def test_one_lesson_in_two_folders(week, gradebook, tmp_path):
    week("w1", ["Ann/a.ipynb", "Bo/a.ipynb"], ("Ann", A, 4), ("Bo", A, 1), roster=PLAIN)
    week("late", ["Ann/a.ipynb", "3/a.ipynb"], ("Ann", A, 2), ("=Cy", A, 3), roster=PLAIN)
    assert "has 4 in w1 and 2 in late" in gradebook(PLAIN, "w1", "late")
    assert cells(tmp_path / "book.csv", "total") == [["4"], ["1"], ["3"]]


def test_nothing_of_the_instructors_is_written_over(week, gradebook, tmp_path):
    week("w1", ["Ann/a.ipynb"])
    before = {path: path.read_bytes() for path in (tmp_path / "w1").glob("*.csv")}
    for out in "w1/../roster.csv", "w1/by_hand.csv", "w1/grades.csv", "w1", "book.xlsx":
        assert "--out" in gradebook(PLAIN, "w1", out=out, status=1)
    assert "holds no grades" in gradebook(PLAIN, "w1-in", status=1)
    assert "No hand-in is from anyone" in gradebook(b"name\nDi", "w1", status=1)
    assert {path: path.read_bytes() for path in before} == before


def test_canvas_imports_it(week, gradebook, tmp_path):
    names = [f"lee_{n}_5_a.ipynb" for n in (101, 102, 103)]
    week("w1", names, ("lee (101)", A, MOST_A / 2), ("lee (102)", A, MOST_A))
    week("w2", ["lee_102_6_a.ipynb*"], ("lee", B, 1.5))
    marks = {101: "", 102: "1.00", 103: "EX", 104: "7,50", 105: ""}
    students = [("Lee, Ann", n, mark) for n, mark in marks.items()]
    export = canvas_export(*students, assignment="04 Hyperplanes (7)", out_of="100.00")
    printed = gradebook(export, "w1", "w2", "--missing-as-zero")
    assert as_canvas_imports(tmp_path / "book.csv") == {
        "04 Hyperplanes (7)": (
            100,
            {"101": "50", "102": "100", "103": "EX", "104": "7.5", "105": "0"},
        ),
        B: (MOST_B, {"101": "0", "102": "1.5", "103": "0", "104": "0", "105": "0"}),
    }
    totals = cells(tmp_path / "book.csv", "Total (Final Points)")
    assert totals[1:] == [["50"], ["101.5"], ["0"], ["7.5"], ["0"]]
    assert "100 takes the place of Canvas's 1.00 for Lee, Ann (102)" in printed
    assert f"{A}: 0 for Lee, Ann (104); Lee, Ann (105)" in printed
    assert f"Scaled {A}" in printed


def test_moodle_imports_it_though_its_numbers_change(week, gradebook, tmp_path):
    def worksheet(start):
        people = [("Ann Lee", "a@x.org"), ("Ann Lee", "b@x.org"), ("Bo Kim", "c@x.org")]
        return moodle_worksheet(*((n, *person) for n, person in enumerate(people, start)))

    files = [in_moodle("Ann Lee", 1), in_moodle("Ann Lee", 2)]
    week("w1", files, ("Ann Lee (2)", A, MOST_A), roster=worksheet(1))
    week("w2", [in_moodle("Bo Kim", 13) + "*"], ("Bo Kim", B, MOST_B))
    gradebook(worksheet(21), "w1", "w2")
    share = round(100 * MOST_A / (MOST_A + MOST_B), 2)
    expected = {21: 0, 22: share, 23: pytest.approx(100 - share)}
    assert as_moodle_imports(tmp_path / "book.csv", 100) == expected
    on_a_scale = worksheet(21).replace(b"Maximum Grade", b"Scale")
    assert "on a scale" in gradebook(on_a_scale, "w1", status=1)


def members(folder):
    with zipfile.ZipFile(folder / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_canvas_gets_each_file_back_under_its_name_and_of_its_kind(week):
    names = ["LATE_anon_aB3xZ_9_a.ipynb", "ann_1_5_my work.ipynb", "bo_2_6_a.zip"]
    found = members(week("w1", [*names[:2], {names[2]: ["a.ipynb", "b.ipynb*"]}]))
    assert list(found) == names
    notebook = nbformat.reads(found[names[1]].decode(), 4)
    nbformat.validate(notebook)
    assert "ann · ann_1_5_my work.ipynb" in notebook.cells[0].outputs[0].data["text/html"]
    assert zipfile.ZipFile(io.BytesIO(found[names[2]])).namelist() == [f"{A}.html", f"{B}.html"]


def test_those_whom_the_upload_will_not_reach_are_named(week, capsys):
    export = canvas_export(("Ann", 1, ""), ("Bo", 2, ""), ("Cy", 3, ""), ("Di", 4, ""))
    week("w1", ["ann_1_5_a.ipynb", "bo_2_6_a.pdf"], ("Cy", A, 1), roster=export)
    assert "The upload will not reach Bo. " in capsys.readouterr().out
    week("w1", [], roster=export)
    assert "The upload will not reach Bo; Cy. " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        (in_moodle("Ann", 7), "Ann_7_assignsubmission_file"),
        ("Ann_7_assignsubmission_file_a.ipynb", "Ann_7_assignsubmission_file"),
        ("1-234 - Ann - Oct 1, 2026 900 AM/a.ipynb", "1-234 - Ann - Oct 1, 2026 900 AM"),
        ("Ann/a.ipynb", "Ann"),
    ],
)
def test_the_others_get_a_folder_for_each_student_who_handed_in(week, name, folder):
    out = week("w1", [name], roster=PLAIN)
    page = (out / "feedback" / "Ann" / f"{A}.html").read_bytes()
    assert members(out) == {f"{folder}/{A}.html": page}


def test_the_zip_is_the_same_until_a_correction_which_goes_to_the_same_place(week):
    out = week("w1", [in_moodle("Ann", 7), in_moodle("Bo", 8)])
    before = members(out), (out / "feedback.zip").read_bytes()
    assert (week("w1", []) / "feedback.zip").read_bytes() == before[1]
    write(out.parent, handed_in("Ann/fixed.ipynb"))
    assert main(["grade", "Ann/fixed.ipynb", "--out", "w1"]) == 0
    assert list(members(out)) == list(before[0])
    assert b"fixed.ipynb" in members(out)[in_moodle("Ann", 7, f"{A}.html")]
