"""Whose each file is, in the layouts that platforms and people make."""

from pathlib import Path

import pytest
from helpers.classes import A, B, handed_in, in_moodle, zipped
from helpers.grading import write
from hypothesis import given, settings
from hypothesis import strategies as st

from kqteach.grading.files import File
from kqteach.grading.handins import collect
from kqteach.grading.layouts import Layout
from kqteach.grading.masters import load_masters

MASTERS = [master for master in load_masters(None) if master.lesson in (A, B)]
WHEN = "attempt_2026-10-01-12-00-00"
METADATA = b"""---
submission_22:
  :submitters:
  - :name: Ann Lee
    :sid: 0012
    :email: ann@example.org
  :created_at: 2026-10-01 12:00:00.000000000 Z
submission_23:
  :submitters:
  - {":name": Bo Kim, ":sid": '13'}
  - {":name": Cy Ng, ":email": cy@example.org}
"""


@pytest.fixture
def intake(tmp_path):
    def find(*names, as_zip=False, **options):
        files = handed_in(*names)
        source = write(tmp_path / "in", {"all.zip": zipped(files)} if as_zip else files)
        source = source / "all.zip" if as_zip else source
        return collect(source, Path("out"), MASTERS, [], **options)

    return find


def students(found):
    return sorted(handin.result.student for handin in found.handins)


def each(pattern, *names):
    return [pattern.format(name) for name in names]


CANVAS = ["ann_12345_678_a.ipynb", "bo_LATE_23456_789_a.ipynb"]
LAYOUTS = {
    "a folder with Canvas's zip": ([{"submissions.zip": CANVAS}], "ann,bo"),
    "and with notes beside it": ([{"x 3.zip": CANVAS}, "notes.txt", "list.csv"], "ann,bo"),
    "a zip of folders": ([{"submissions.zip": ["ann/a.ipynb", "bo/a.ipynb"]}], "ann,bo"),
    "a zip of zips": (
        [{"submissions.zip": [{"ann.zip": ["a.ipynb"], "bo.zip": ["b.ipynb"]}]}],
        "ann,bo",
    ),
    "Canvas's zips": ([{"ann_1_2_a.zip": ["x/a.ipynb"], "bo_3_4_a.zip": ["a.ipynb"]}], "ann,bo"),
    "weeks": (["week1/ann/a.ipynb", "week1/bo/a.ipynb", "week2/ann/a.ipynb*"], "ann,ann,bo"),
    "a term": (
        ["svm/week1/ann/a.ipynb", "svm/week1/bo/a.ipynb", "svm/week2/bo/a.ipynb*"],
        "ann,bo,bo",
    ),
    "weeks with any names": (
        each("{}/a.ipynb", "x/ann", "x/bo") + each("{}/a.ipynb*", "y/ann", "y/bo"),
        "ann,ann,bo,bo",
    ),
    "weeks within students": (
        [*each("{}/a.ipynb", "ann/week1", "bo/week1"), "ann/week2/a.ipynb*"],
        "ann,ann,bo",
    ),
    "a learner's weeks": ([f"week1/{A}.ipynb", f"week2/{B}.ipynb*"], "in,in"),
    "a folder for late work": (each("{}/a.ipynb", "ann", "bo", "late/cy"), "ann,bo,cy"),
    "Moodle's weeks": ([f"x/{in_moodle('Ann', 1)}", f"y/{in_moodle('Ann', 7)}*"], "Ann,Ann"),
    "a shared drive": (each("SVM work/{}.ipynb", "Ann Lee", "Bo Kim"), "Ann Lee,Bo Kim"),
    "dates": (["2026-10-01/ann/a.ipynb", "2026-10-08/ann/a.ipynb*"], "ann,ann"),
    "titles": (["ann/Problem Set One.ipynb", "ann/Support Vectors.ipynb"], "ann,ann"),
    "files that are no one's work": (
        ["ann.ipynb", "ann_report.pdf", "helpers.py", "week1.pdf", "venv/x.py"],
        "ann",
    ),
    "ids and lessons": (each(f"{{}}_{A}.ipynb", "12345", "00123"), "00123,12345"),
    "names and lessons": ([f"ann_12345_{A}.ipynb", f"{A} - Bo Kim (1).ipynb"], "Bo Kim,ann"),
    "anonymous Canvas": (
        ["anon_aB3xZ_55_a.ipynb", "LATE_anon_ab3xz_56_a.ipynb"],
        "anon_aB3xZ,anon_ab3xz",
    ),
    "Blackboard": (each(f"HW_1_{{}}_{WHEN}_file.ipynb", "12345", "23456"), "12345,23456"),
    "Blackboard's user names": (
        each(f"HW 1_{{}}_{WHEN}_a_1.ipynb", "a_lee", "b_lee"),
        "a_lee,b_lee",
    ),
    "Blackboard's receipt": (
        [
            f"HW_a_lee_{WHEN}_x.ipynb",
            {f"HW_a_lee_{WHEN}.txt": b"Name: Ann Lee (a_lee)\nAssignment: HW"},
        ],
        "Ann Lee",
    ),
    "Brightspace": (
        [
            "12-3456 - Ann Lee-Ng - Oct 1, 2026 1159 PM/a.ipynb",
            "12-3456 - Ann Lee-Ng - Oct 2, 2026 900 AM/a.ipynb*",
            "13-3456 - Bo Kim - Oct 1, 2026 1159 PM - a.ipynb",
            "14-3456 - Cy Ng- 1 October 2026 1159/a.ipynb",
            "index.html",
        ],
        "Ann Lee-Ng,Ann Lee-Ng,Bo Kim,Cy Ng",
    ),
    "Gradescope": (
        [
            *each("assignment_1_export/submission_{}/a.ipynb", 22, 23, 24),
            {"assignment_1_export/submission_metadata.yml": METADATA},
        ],
        "Ann Lee,Bo Kim,Cy Ng,submission_24",
    ),
    "Gradescope's folders alone": (
        each("assignment_1_export/submission_{}/a.ipynb", 1, 2),
        "submission_1,submission_2",
    ),
    "one student's drafts": (
        each("ann/{}.ipynb", "draft", "final v2", A, f"{A}-Copy1"),
        "ann,ann,ann,ann",
    ),
    "drafts in a class": (
        [*each("ann/{}.ipynb", "good", "bad", "ugly"), "bo/a.ipynb"],
        "ann,ann,ann,bo",
    ),
    "a user name like a sheet's": (["hw12/svm.ipynb", "bo/svm.ipynb"], "bo,hw12"),
    "Canvas's form by chance": (each("{}/svm_20261001_2_x.ipynb", "ann", "bo"), "ann,bo"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_whose_it_is(intake, layout):
    names, expected = LAYOUTS[layout]
    assert students(intake(*names)) == expected.split(",")


@pytest.mark.parametrize("layout", ["a shared drive", "a term", "Gradescope", "Brightspace"])
def test_a_zip_reads_as_its_folder_does(intake, layout):
    names, expected = LAYOUTS[layout]
    assert students(intake(*names, as_zip=True)) == expected.split(",")


def test_what_was_assumed_is_said(intake):
    (finding,) = intake(*LAYOUTS["a shared drive"][0]).findings
    assert "SVM work is not a student, and holds the work of Ann Lee and Bo Kim" in finding


def test_two_plain_names_are_students_in_a_zip_and_are_asked_about_in_a_folder(intake):
    names = each("Shared/{}.ipynb", "ann", "李明")
    assert "Shared is one student's. If ann and 李明 are students" in intake(*names).findings[0]
    assert students(intake(*names, as_zip=True)) == ["ann", "李明"]


def test_an_id_from_gradescope_stays_text(intake):
    assert intake(*LAYOUTS["Gradescope"][0]).handins[0].result.who.id == "0012"


def test_damaged_metadata_is_reported(intake):
    found = intake("submission_1/a.ipynb", {"submission_metadata.yml": b"- ["})
    assert students(found) == ["submission_1"]
    assert "damaged" in found.findings[0]


FOLDERS = st.sampled_from(["x", "week1", "ann", "My Drive", "2026", "a.zip", "final", "hw1"])
NUMBERED = st.sampled_from(
    ["{}", "{}/a", f"{A} ({{}})", "svm_2026_10_{}", "HW_1_{}_x", "v{}", "s{}/x/y", "work {}"]
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(FOLDERS, max_size=3), NUMBERED, st.integers(5, 30))
def test_no_layout_makes_one_student_of_a_class(folders, pattern, size):
    paths = [(*folders, *f"{pattern.format(n)}.ipynb".split("/")) for n in range(size)]
    layout = Layout({File(path, bytes): A for path in paths}, [A], lambda name: False)
    layout.read_folder("in", is_zip=False)
    found = {(s.student.name, s.student.id) for (s,) in layout.senders.values()}
    assert len(found) == size


def test_the_last_guard_says_so_and_can_be_overruled(intake):
    names = [f"ann/v{n}.ipynb" for n in range(5)]
    assert "ann would have 5 hand-ins" in intake(*names).findings[0]
    assert students(intake(*names, student="Ann")) == ["Ann"] * 5


@pytest.mark.parametrize(
    ("names", "kinds"),
    [
        (["ann/a.ipynb", "ann/a.pdf", "bo/a.html", "bo/b.PDF", "data/x.png"], ".html and .pdf"),
        (["ann.ipynb", "ann.pdf", "bo.pdf", "README.md", "marks.xlsx"], ".pdf"),
        (["ann_1_2_a.ipynb", "bo_3_4_a.py"], ".py"),
        (["ann_1_2_a.ipynb", "bo_3_text.html"], ".html"),
        (["ann_1_2_a.ipynb", {"bo_3_4_a.zip": ["a.pdf"]}], ".zip"),
        ([in_moodle("ann", 1), in_moodle("bo", 2, "a.docx")], ".docx"),
        ([f"HW_ann_{WHEN}_a.ipynb", f"HW_bo_{WHEN}_a.pdf"], ".pdf"),
    ],
)
def test_a_student_with_no_notebook_has_a_row(intake, names, kinds):
    rows = [(h.result.student, h.result.lesson, h.result.problem) for h in intake(*names).handins]
    assert rows == [("ann", A, ""), ("bo", A, f"only {kinds} was handed in, and no notebook")]


@pytest.mark.parametrize(
    "names",
    [
        ["week1/ann/a.ipynb", "week2/ann/a.pdf", "week2/bo/a.ipynb*"],
        [f"ann/{A}.ipynb", f"ann/{A}.html", f"ann/{B}.html", "bo/a.ipynb*"],
    ],
)
def test_a_notebook_for_one_lesson_does_not_hide_a_pdf_for_another(intake, names):
    results = [handin.result for handin in intake(*names).handins]
    assert [(r.student, r.lesson) for r in results if r.problem] == [("ann", B)]
