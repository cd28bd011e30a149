"""Reading a class list, finding the hand-ins on it, and one name for a student from run to run."""

import openpyxl
import pytest
from helpers.classes import A, B, as_text, canvas_export, handed_in, in_moodle, moodle_worksheet
from helpers.grading import table, write

from kqlib.cli import main
from kqteach.grading.roster import read_roster

ABSENT, STRANGER = "not graded: nothing handed in", "graded; not on the roster"
CLASS = [["Zoë Lee", "007"], ["Bo Kim", "12"]]
CANVAS = canvas_export(("Lee, Ann", 101, ""), ("Lee, Ann", 102, ""), ("Kim, Bo", 103, ""))
MOODLE = moodle_worksheet((1, "Ann Lee", "a@x.org"), (2, "Ann Lee", "b@x.org"), (3, "Bo Kim", ""))


def people(path):
    return [[p.student.name, p.student.roster_id] for p in read_roster(path).people]


@pytest.mark.parametrize(
    "content",
    [
        as_text([["name", "id"], *CLASS]).encode(),
        as_text([["Class of 2026"], [], ["Full Name", "Student No."], *CLASS], ";").encode(
            "cp1252"
        ),
        as_text(CLASS, "\t").encode("utf-16"),
        as_text([row[::-1] for row in CLASS]).encode(),
        'No.,Surname,Forename,ID,Course name\n1,Lee,Zoë,="007",ML\n2,Kim,Bo,12.0,ML'.encode(),
        as_text([["name", "id"], *CLASS, CLASS[0]]).encode(),
    ],
    ids=range(6),
)
def test_a_plain_list_as_people_save_it(tmp_path, content):
    assert people(write(tmp_path, {"a.csv": content}) / "a.csv") == CLASS


def test_headings_alone_do_not_make_it_a_canvas_export(tmp_path):
    path = write(tmp_path, {"a.csv": b"Student,ID,Section\nAnn,1,A"}) / "a.csv"
    assert read_roster(path).platform == ""


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Name", "ID"], CLASS[0], ["Bo Kim", 12]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert people(tmp_path / "a.xlsx") == CLASS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,id\nAnn,1\nBo,1", "rows 2 and 3: both are 1"),
        ("name\nAnn\nAnn", "rows 2 and 3: both are Ann"),
        ("name,id\nAnn,1.23457E+11", "row 2: a spreadsheet has rounded"),
        ("name,id", "no students"),
        ("ID,Student,Section\n,Points Possible,\n1,Ann,A", "like Canvas's gradebook"),
        ("wer,was\nAnn,1", "Cannot tell which columns"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read_roster(write(tmp_path, {"a.csv": text.encode()}) / "a.csv")


@pytest.fixture
def grade(tmp_path, shared_masters):
    """Each call grades another source into the same folder."""

    def run(roster, *names, only=None, options=()):
        source = write(tmp_path / f"in{len(list(tmp_path.iterdir()))}", handed_in(*names))
        if roster:
            options = [*options, "--roster", str(write(tmp_path, {"r.csv": roster}) / "r.csv")]
        source = source / only if only else source
        assert main(["grade", str(source), "--out", str(tmp_path / "out"), *options]) == 0
        return {row["student"]: row["status"] for row in table(tmp_path / "out" / "grades.csv")}

    return run


def test_canvas_is_matched_by_id_and_never_by_name(grade, capsys, tmp_path):
    assert grade(CANVAS, "married_102_5_a.ipynb", "kimbo_555_6_a.ipynb") == {
        "Kim, Bo": ABSENT,
        "kimbo": STRANGER,
        "Lee, Ann (101)": ABSENT,
        "Lee, Ann (102)": "graded",
    }
    report = "kimbo (555) is not on the roster. It might be Kim, Bo (103)"
    assert report in capsys.readouterr().out
    assert report in (tmp_path / "out" / "summary.html").read_text("utf-8")


def test_moodles_own_worksheet_tells_namesakes_apart(grade):
    assert grade(MOODLE, in_moodle("Ann Lee", 2), in_moodle("Bo Kim", 9)) == {
        "Ann Lee (1)": ABSENT,
        "Ann Lee (2)": "graded",
        "Bo Kim": ABSENT,
        "Bo Kim (9)": STRANGER,
    }


def test_another_assignments_worksheet_matches_only_a_name_that_is_unique(grade, capsys):
    assert grade(MOODLE, in_moodle("Ann Lee", 3), in_moodle("Bo Kim", 1)) == {
        "Ann Lee (1)": ABSENT,
        "Ann Lee (2)": ABSENT,
        "Ann Lee (3)": STRANGER,
        "Bo Kim": "graded",
    }
    assert "Matched by their exact names" in capsys.readouterr().out


def test_ids_in_plain_names(grade, capsys):
    roster = b"name,id\nAnn,123\nBo,0045\nCy,45\nDi Ng,20261\nZo\xc3\xab Lee,9\nEd Roy,8"
    names = [f"00123_{A}.ipynb", "0045/a.ipynb", "20216.ipynb", "Zoe Lee.ipynb", "roy_ed.ipynb"]
    found = grade(roster, *names)
    assert [name for name in found if found[name] == "graded"] == ["Ann", "Bo", "Ed Roy"]
    assert [name for name in found if found[name] == STRANGER] == ["20216", "Zoe Lee"]
    printed = capsys.readouterr().out
    assert "might be Di Ng (20261)" in printed
    assert "might be Zoë Lee (9)" in printed


def test_a_lesson_sent_by_mistake_is_not_missing_for_the_others(grade, tmp_path):
    roster = "\n".join(["id", *map(str, range(100, 106))]).encode()
    grade(roster, *(f"{n}.ipynb" for n in range(100, 105)), "105.ipynb*")
    rows = table(tmp_path / "out" / "grades.csv")
    assert [(row["student"], row["lesson"]) for row in rows if row["status"] == ABSENT] == [
        ("105", A)
    ]
    assert sum(row["lesson"] == B for row in rows) == 1


@pytest.mark.parametrize("rosters", [(CANVAS, None), (None, CANVAS)], ids=["first", "later"])
def test_a_student_keeps_their_name_with_or_without_the_roster(grade, rosters):
    first = grade(rosters[0], "leeann_101_5_a.ipynb", "kimbo_103_6_a.ipynb")
    later = grade(rosters[1], "leeann_101_7_a.ipynb", "leeann_LATE_102_8_a.ipynb")
    assert set(first) <= set(later)
    assert sorted(later.values()) == ["graded", "graded", "graded; late"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Downloads/kimbo_103_9_b.ipynb", []),
        ("Downloads/Bo Kim.ipynb", []),
        (f"Downloads/103_{A}.ipynb", []),
        ("Bo Kim/fixed.ipynb", []),
        ("Downloads/fixed.ipynb", ["--student", "103"]),
    ],
)
def test_a_single_notebook_finds_its_student_without_the_roster(grade, name, options):
    before = grade(CANVAS, "leeann_101_5_a.ipynb")
    assert grade(None, name, only=name, options=options) == before | {"Kim, Bo": "graded"}
