"""A grade folder that version 0.1.0 wrote still opens, and grading carries on in it.

fixtures/grading/week1 is what 0.1.0 made of fixtures/grading/handins. The instructor changed a
score in grades.csv and graded again, which left grades.edited-1.csv. Then they added a sentence to
bo's feedback page, and wrote notes.txt. Never make these files again with a later version.
"""

import contextlib
import csv
import io
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from kqlib.cli import main
from kqteach.grading import load_results
from kqteach.grading.store import Store

RELEASED = Path(__file__).parent / "fixtures" / "grading"
EDITED_PAGE = "feedback/bo/00_start_here.html"
KEPT_PAGE = "feedback/bo/00_start_here.edited-1.html"


def grade(folder, *options, source="handins"):
    """Return what the command prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["grade", str(folder / source), "--out", str(folder / "week1"), *options]) == 0
    return printed.getvalue()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def stored_marks(out):
    return {path.name for path in out.glob(".kqlib/*.json")} - {"written.json"}


def edited_files(out):
    return {path.relative_to(out).as_posix() for path in out.rglob("*.edited-*")}


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    folder = shutil.copytree(RELEASED, tmp_path_factory.mktemp("released") / "grading")
    printed = grade(folder)
    return SimpleNamespace(folder=folder, out=folder / "week1", printed=printed)


@pytest.mark.parametrize("table", ["grades.csv", "exercises.csv"])
def test_a_table_keeps_its_columns_and_its_marks(resumed, table):
    assert (resumed.out / table).read_bytes() == (RELEASED / "week1" / table).read_bytes()


def test_nothing_of_the_instructors_is_lost(resumed):
    now_called = {"notes.txt": "notes.txt", "grades.edited-1.csv": "grades.edited-1.csv"}
    now_called[EDITED_PAGE] = KEPT_PAGE
    for old, new in now_called.items():
        assert (resumed.out / new).read_bytes() == (RELEASED / "week1" / old).read_bytes()


def test_only_the_edited_file_is_taken_for_edited(resumed):
    assert edited_files(resumed.out) == {"grades.edited-1.csv", KEPT_PAGE}
    reported = re.findall(r"edited is kept as (.*)\.", resumed.printed)
    assert reported == [str(resumed.out / KEPT_PAGE)]


def test_it_claims_an_earlier_run_only_for_marks_that_it_reused(resumed):
    worked_out = len(stored_marks(resumed.out) - stored_marks(RELEASED / "week1"))
    claim = re.search(r"Graded 3 of 4 hand-ins(?: \((\d) in an earlier run\))?\.", resumed.printed)
    assert int(claim[1] or 0) == 3 - worked_out


def test_the_released_marks_can_be_read_but_are_stale(resumed):
    store = Store(RELEASED / "week1")
    keys = [Path(name).stem for name in stored_marks(RELEASED / "week1")]
    statuses = sorted(store.recall(key)[0].status for key in keys)
    assert statuses == ["correct", "not attempted", "wrong"]
    assert "earlier run" not in resumed.printed  # other code worked them out


def test_the_next_run_reuses_every_mark(resumed, tmp_path):
    printed = grade(shutil.copytree(resumed.folder, tmp_path / "again"))
    assert "Graded 3 of 4 hand-ins (3 in an earlier run)." in printed
    assert "edited" not in printed


def test_a_changed_class_gets_new_marks_and_replaces_the_released_output(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "grading")
    handins, out = folder / "handins", folder / "week1"
    shutil.copyfile(handins / "di" / "work.ipynb", handins / "ann" / "work.ipynb")
    for student in "bo", "di":
        shutil.rmtree(handins / student)
    # 0.1.0 kept nothing by which a smaller class could be told from a few corrections.
    assert "Kept 2 earlier hand-ins, of bo and di." in grade(folder)
    grade(folder, "--forget", "bo", "--forget", "di")
    scores = [(student, score) for student, _, score, *_ in rows(out / "grades.csv")[1:]]
    assert scores == [("ann", "0"), ("cy", "")]
    assert edited_files(out) == {"grades.edited-1.csv"}
    assert not (out / "feedback" / "di").exists()
    assert (out / EDITED_PAGE).read_bytes() == (RELEASED / "week1" / EDITED_PAGE).read_bytes()


def marks_in(out):
    return {result.student: result.score for result in load_results(out)}


def test_the_released_folder_is_read_whole():
    ann, bo, cy, _ = load_results(RELEASED / "week1")
    assert marks_in(RELEASED / "week1") == {"ann": 2, "bo": 1, "cy": None, "di": 0}
    assert (ann.file, ann.max_score, ann.origin.seed) == ("ann/work.ipynb", 2, 1)
    assert cy.status == "not graded: the file is cut short or damaged (not valid JSON)"
    verdict = bo.marks[0].verdict
    assert verdict.mistake == "This counts the right answers"
    assert verdict.message.endswith("where the two arrays differ.")
    assert verdict.evidence.endswith("got:      2")


@pytest.mark.parametrize("missing", ["summary.html", "grades.csv", "exercises.csv", "feedback"])
def test_it_is_read_with_any_one_part_missing(tmp_path, missing):
    out = shutil.copytree(RELEASED / "week1", tmp_path / "out", ignore=lambda *_: [missing])
    assert marks_in(out) == marks_in(RELEASED / "week1")


def test_a_correction_keeps_the_rest_of_the_released_folder(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "grading")
    out = folder / "week1"
    shutil.copytree(folder / "handins" / "ann", folder / "fix" / "di")
    assert "Kept 3 earlier hand-ins" in grade(folder, source="fix")
    assert rows(out / "grades.csv")[:4] == rows(RELEASED / "week1" / "grades.csv")[:4]
    assert rows(out / "exercises.csv")[:5] == rows(RELEASED / "week1" / "exercises.csv")[:5]
    for page in EDITED_PAGE, "feedback/ann/00_start_here.html", "feedback/cy/unknown.html":
        assert (out / page).read_bytes() == (RELEASED / "week1" / page).read_bytes()

    with (out / "by_hand.csv").open("a") as sheet:
        sheet.write("bo,00_start_here,count_mistakes,0.5,1,Nearly\n")
    printed = grade(folder)
    assert "Kept the correction of di" in printed
    assert "changed after" not in printed
    assert marks_in(out) == {"ann": 2, "bo": 1.5, "cy": None, "di": 2}


def test_a_kept_page_no_longer_passes_an_unfinished_mark_for_finished(tmp_path):
    """The two lines added here are as 0.1.0 wrote them for a written answer and a stray file."""
    folder = shutil.copytree(RELEASED, tmp_path / "grading")
    out = folder / "week1"
    with (out / "exercises.csv").open("a") as table:
        table.write("ann,00_start_here,essay,,4,mark by hand,\n")
    with (out / "summary.html").open("a") as summary:
        summary.write('<tr><td class="file">bo/notes.txt</td><td>it is not a notebook</td></tr>')
    shutil.copytree(folder / "handins" / "di", folder / "fix" / "di")
    grade(folder, source="fix")
    status = "partly graded: 2 points so far, 4 to mark by hand"
    assert rows(out / "grades.csv")[1] == ["ann", "00_start_here", "", "6", status]
    assert "Not yet fully marked" in (out / "feedback/ann/00_start_here.html").read_text("utf-8")
    assert "bo/notes.txt" in (out / "summary.html").read_text("utf-8")
