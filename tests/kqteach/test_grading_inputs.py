"""Finding hand-ins, and writing the output. Blank notebooks need no kernel, so these are quick."""

import codecs
import io
import json
import sys
import unicodedata

import pytest
from helpers.classes import zipped
from helpers.grading import LESSON, as_bytes, bare, code, load, solved, table, with_cells, write
from IPython.core import inputtransformer2

from kqlib.cli import main
from kqlib.course._workspace import copy_course
from kqteach.grading import files
from kqteach.grading.masters import load_masters, recognise
from kqteach.grading.notebook import read_notebook
from kqteach.grading.plan import plan
from kqteach.grading.statements import split

BLANK, OTHER = load("lessons"), load("lessons", "08_kernels")
SCRATCH = bare({"cells": [code("1 + 1")]})
MASTERS = {master.lesson: master for master in load_masters(None)}
SIZES = 1_500_000, 2_000_000
JUNK = {
    "__MACOSX/ann/._work.ipynb": b"\0\5\26\7",
    "ann/.ipynb_checkpoints/work-checkpoint.ipynb": BLANK,
    ".DS_Store": b"",
    "notes.txt": b"",
    "ann/reading.ipynb": SCRATCH | {"metadata": {"kqlib": {"lesson": "99_no_exercises"}}},
    "Untitled.ipynb": SCRATCH,
}
FOLDERS = {"ann/work.ipynb": BLANK, "ann/Untitled.ipynb": SCRATCH, "bo/ps1/x.IPYNB.txt": BLANK}
CANVAS = {"ann_12345_678_hw_1_2_a.ipynb": BLANK, "bo_LATE_23456_789_hw-1.ipynb": BLANK}
MOODLE = {
    "ann_12_assignsubmission_file_/a_1_2_b.ipynb": BLANK,
    "bo_3_assignsubmission_file/hw.ipynb": BLANK,
    "cy_4_assignsubmission_onlinetext_/onlinetext.html": b"",
}


@pytest.fixture
def grade(tmp_path):
    def rows(source, *columns):
        if isinstance(source, dict):
            source = write(tmp_path / "in", source)
        assert main(["grade", str(source), "--out", str(tmp_path / "out")]) == 0
        found = table(tmp_path / "out" / "grades.csv")
        return [" ".join(row[name] for name in columns or ["student"]) for row in found]

    return rows


@pytest.fixture
def refusal(tmp_path, capsys):
    def message(*arguments):
        assert main(["grade", "--out", str(tmp_path / "out"), *map(str, arguments)]) == 1
        assert not (tmp_path / "out").exists()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return message


@pytest.mark.parametrize("layout", [FOLDERS, CANVAS, MOODLE], ids=["folders", "Canvas", "Moodle"])
@pytest.mark.parametrize("packing", ["folder", "zip", "zip of a folder"])
def test_layouts(grade, tmp_path, layout, packing):
    source = layout | JUNK
    if packing != "folder":
        source = source if packing == "zip" else {f"week 1/{k}": v for k, v in layout.items()}
        source = write(tmp_path, {"all.zip": zipped(source)}) / "all.zip"
    late = "; late" if layout is CANVAS else ""
    expected = [f"ann {LESSON} graded", f"bo {LESSON} graded{late}"]
    if layout is MOODLE:
        expected.append(f"cy {LESSON} not graded: only .html was handed in, and no notebook")
    assert grade(source, "student", "lesson", "status") == expected


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["ann/hw_2024_10_final.ipynb"], ["ann"]),
        (["ann.ipynb", "bo.ipynb", "bo (1).ipynb"], ["ann", "bo"]),
        (["in/ann/a.ipynb", "in/bo/a.ipynb"], ["ann", "bo"]),
        (["all/ann_1_2_a.ipynb", "all/bo_3_4_a.ipynb"], ["ann", "bo"]),
        (["Ann Lee_7_assignsubmission_file_hw.ipynb"], ["Ann Lee"]),
        (["lee_1_5_a.ipynb", "lee_2_6_a.ipynb", "lee_2_7_a.ipynb"], ["lee (1)", "lee (2)"]),
        ([f"Lee_{n}_assignsubmission_file/a.ipynb" for n in (1, 2)], ["Lee (1)", "Lee (2)"]),
        ([unicodedata.normalize("NFD", "Zoë/a.ipynb")], ["Zoë"]),
    ],
)
def test_whose_it_is(grade, names, students):
    assert grade(dict.fromkeys(names, BLANK)) == students


def test_one_notebook(grade, tmp_path):
    write(tmp_path, {"ann/x.ipynb": BLANK, "bo_LATE_12345_6_x.ipynb": BLANK})
    assert grade(tmp_path / "ann" / "x.ipynb") == ["ann"]
    both = grade(tmp_path / "bo_LATE_12345_6_x.ipynb", "student", "status")
    assert both == ["ann graded", "bo graded; late"]


def test_a_learners_own_folder(tmp_path, monkeypatch, capsys):
    copy_course(tmp_path / "my-course")
    monkeypatch.chdir(write(tmp_path / "my-course", {"Untitled.ipynb": SCRATCH}))
    for _ in range(2):
        assert main(["grade", ".", "--out", "progress"]) == 0
    rows = table(tmp_path / "my-course" / "progress" / "grades.csv")
    assert [(r["student"], r["lesson"], r["score"]) for r in rows] == [
        ("my-course", lesson, "0") for lesson in MASTERS
    ]
    assert f"0/{rows[-1]['max_score']}" in capsys.readouterr().out


def test_a_students_own_zip(grade):
    handins = {"ann/a.zip": zipped({"x/a.ipynb": BLANK, "b.ipynb": OTHER}), "bo/a.zip": b"PK"}
    assert grade(handins, "student", "lesson", "status") == [
        f"ann {LESSON} graded",
        "ann 08_kernels graded",
        "bo  not graded: the zip is damaged or incomplete",
    ]


def test_a_zip_from_macos_keeps_its_accents(grade, tmp_path):
    content = zipped({"Zoxx/a.ipynb": BLANK}).replace(b"Zoxx", "Zoë".encode())
    assert grade(write(tmp_path, {"a.zip": content}) / "a.zip") == ["Zoë"]


@pytest.mark.parametrize("name", ["../x.ipynb", "a/../../x", "/x.ipynb", "C:/x", "..\\x.ipynb"])
def test_a_zip_with_a_path_outside_is_refused(refusal, tmp_path, name):
    write(tmp_path, {"a.zip": zipped({"ann/a.ipynb": BLANK, name: BLANK})})
    assert "a path outside itself" in refusal(tmp_path / "a.zip")


def test_size_limits(refusal, grade, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_ZIP_MB", 2)
    monkeypatch.setattr(files, "MAX_FILE_MB", 1)
    small = with_cells(BLANK, lambda cells: [c | {"outputs": []} for c in cells])
    write(
        tmp_path, {f"{n}.zip": zipped({"a/a.ipynb": small, "b/b.ipynb": b" " * n}) for n in SIZES}
    )
    assert "more than 2 MB" in refusal(tmp_path / f"{SIZES[1]}.zip")
    assert "over 1 MB" in grade(tmp_path / f"{SIZES[0]}.zip", "status")[1]


def test_bad_arguments(refusal, tmp_path):
    write(tmp_path, {"a.txt": b"", "a.zip": b"PK", "none/a.txt": b"", "in/a/a.ipynb": BLANK})
    assert "There is no" in refusal(tmp_path / "missing")
    assert "not a notebook" in refusal(tmp_path / "a.txt")
    assert "damaged" in refusal(tmp_path / "a.zip")
    assert "no notebook to grade" in refusal(tmp_path / "none")
    assert "needs a folder" in refusal(tmp_path / "in", "--out", tmp_path / "a.txt")
    assert "needs a folder" in refusal(tmp_path / "in", "--masters", tmp_path / "missing")
    assert "no notebook with test" in refusal(tmp_path / "in", "--masters", tmp_path / "none")
    assert "students' version" in refusal(tmp_path / "in", "--masters", tmp_path / "in")
    with pytest.raises(SystemExit, match="2"):
        refusal(tmp_path / "in", "--seed", 0)  # the visible checks' seed


def test_it_fails_if_nothing_could_be_graded(tmp_path):
    write(tmp_path, {"ann/a.ipynb": b"{"})
    assert main(["grade", str(tmp_path), "--out", str(tmp_path / "out")]) == 1
    assert table(tmp_path / "out" / "grades.csv")[0]["score"] == ""


def test_names_stay_text(grade, tmp_path):
    names = ["+1", "-1", "<img src=x>", "=1+1", "@A1", "a;=1", "Ann", "ann", "CON", 'x",y']
    write(tmp_path, {"a.zip": zipped({f"{name}/<b>.ipynb": BLANK for name in names})})
    safe = ["'+1", "'-1", "<img src=x>", "'=1+1", "'@A1", "a;'=1", "Ann", "ann", "CON", 'x",y']
    assert grade(tmp_path / "a.zip") == safe
    folders = {path.name.lower() for path in (tmp_path / "out" / "feedback").iterdir()}
    assert {"ann", "ann-2", "_con", "_img src=x_"} < folders
    pages = "".join(path.read_text("utf-8") for path in (tmp_path / "out").rglob("*.html"))
    assert "&lt;img src=x&gt;" in pages
    assert "<img" not in pages
    assert "<b>.ipynb" not in pages


def test_a_second_run_replaces_its_own_output_and_keeps_edits(grade, tmp_path, capsys):
    out = tmp_path / "out"
    grade({"ann/a.ipynb": BLANK, "bo/a.ipynb": BLANK})
    (out / "grades.csv").write_text("adjusted by hand")
    (tmp_path / "in" / "bo" / "a.ipynb").unlink()
    assert grade(tmp_path / "in") == ["ann"]
    assert [path.read_text() for path in out.rglob("*.edited-*")] == ["adjusted by hand"]
    assert "grades.edited-1.csv" in capsys.readouterr().out
    assert [path.name for path in (out / "feedback").iterdir()] == ["ann"]


def test_stored_marks_are_versioned(grade, tmp_path, capsys):
    grade({"ann/a.ipynb": BLANK, "bo/a.ipynb": OTHER})
    record, *marks = sorted((tmp_path / "out" / ".kqlib").iterdir(), reverse=True)
    marks[0].write_text("{")
    marks[1].write_text(json.dumps(json.loads(marks[1].read_text()) | {"format": 2}))
    assert grade(tmp_path / "in", "score") == ["0", "0"]
    assert "earlier run" not in capsys.readouterr().out
    record.write_text('{"format": 2}')
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 1
    assert "A later kqlib" in capsys.readouterr().err


@pytest.mark.parametrize("lesson", MASTERS)
def test_the_lesson_is_known_by_its_content(lesson):
    mislabelled = load("lessons", lesson) | {"metadata": OTHER["metadata"]}
    for notebook in bare(load("lessons", lesson)), mislabelled:
        assert recognise(read_notebook(as_bytes(notebook)), [*MASTERS.values()]).lesson == lesson


@pytest.mark.parametrize(
    "junk", ["%x\n" * 30, "(" * 5000, "1+" * 9999 + "1", "\0", "\ud800"], ids=range(5)
)
def test_a_cell_that_defeats_the_parser_changes_nothing(junk, monkeypatch):
    # IPython gives up after this many magics. Reaching its own limit, 500, takes it ten seconds.
    monkeypatch.setattr(inputtransformer2, "TRANSFORM_LOOP_LIMIT", 20)
    assert split(junk)[0].error
    plain, spoilt = solved(), with_cells(solved(), lambda cells: [*cells, code(junk)])
    plans = [plan(read_notebook(as_bytes(nb)), MASTERS[LESSON]) for nb in (plain, spoilt)]
    assert plans[0] == plans[1]


def test_the_students_code_is_run_and_only_the_demonstrations_that_it_can_see():
    answer = "def classify(w, b, X):\n    return np.sign(X @ w + b) * one"
    notebook = solved(classify=["one = 1\nprint(three)", answer])
    task = plan(read_notebook(as_bytes(notebook)), MASTERS[LESSON])[0]
    three = "three = np.array([[2, -4], [1, -1], [-1, 2]])"
    run = {step.code for step in task.steps[: task.stops[0]]}
    assert run == {"import numpy as np", three, "one = 1", "print(three)", answer}


def saved(source):
    return json.dumps({"cells": [code(source)]}, ensure_ascii=False)


def source_in(content):
    return read_notebook(content).cells[0].source


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["plain", "byte order mark"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_notebook_in_any_form_of_unicode_reads_the_same(encoding, mark):
    text = mark + saved("α = 1  # café")
    assert source_in(text.encode(encoding)) == "α = 1  # café"


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "cp850", "gbk"])
def test_a_notebook_in_a_code_page_keeps_its_code(encoding):
    assert source_in(saved("x = 1  # café\ny = 2").encode(encoding)).split("\n")[1] == "y = 2"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_one_stray_byte_spoils_no_other_letter(mark):
    content = mark + saved("α = 1  # café").encode().replace("é".encode(), b"\xe9")
    assert source_in(content) == "α = 1  # caf\ufffd"


def test_the_printed_rows_line_up_and_are_whole(grade, capsys):
    long_name = "Maria " * 12 + "Lee"
    grade({"a/a.ipynb": BLANK, "a/b.ipynb": BLANK, "a/c.ipynb": b"", f"{long_name}/d.ipynb": b""})
    rows = capsys.readouterr().out.splitlines()[:3]
    assert [row.split()[0] for row in rows] == ["a", "a", "Maria"]
    assert f"{long_name}/d.ipynb" in rows[2]
    assert rows[0].index("not graded") == rows[1].index("best of 2") == rows[2].index("not graded")


def test_a_name_that_the_console_cannot_show_stops_nothing(grade, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    assert grade({"Zoë 李/a.ipynb": BLANK}) == ["Zoë 李"]
    assert console.buffer.getvalue().startswith("Zoë ".encode("cp1252"))
