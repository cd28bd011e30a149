"""Seeds, an instructor's own masters, and batches that are cut short."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from helpers.grading import (
    DIE,
    RIGHT,
    as_bytes,
    bare,
    classify,
    code,
    command,
    load,
    solved,
    table,
    with_cells,
    write,
)

from kqlib.cli import main
from kqlib.course import all_exercises, find
from kqteach.grading import launcher, load_results
from kqteach.grading.masters import load_masters
from kqteach.grading.notebook import read_notebook
from kqteach.grading.plan import plan

pytestmark = pytest.mark.slow


def answer(name, source):
    return code(source, grade_id=name, solution=True, grade=False, locked=False)


def graded(name, points, source, solution=False):
    return code(source, grade_id=name, solution=solution, grade=True, locked=True, points=points)


def homework(scale="def scale(x):\n    return x * factor", total="total = sum(data)", data="3"):
    cells = [
        code("import json\nfrom given import factor"),
        code(f"data = json.load(open('data.json')) + [{data}]"),
        answer("a", scale),
        graded("scale", 1.5, "assert scale(1) == 2\n" + HIDDEN.format("scale(21) == 42, 'is 42'")),
        answer("b", total),
        graded("total", 2, HIDDEN.format("total == sum(data) == 6")),
        graded("essay", 5, "# Explain.", solution=True),
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


HIDDEN = "### BEGIN HIDDEN TESTS\nassert {}\n### END HIDDEN TESTS"
GIVEN = {"source/hw/data.json": b"[1, 2]", "source/hw/given.py": b"factor = 2"}


def grade(folder, *options):
    return main(["grade", str(folder / "in"), "--out", str(folder / "out"), *map(str, options)])


def scores(folder):
    return {row["student"]: row["score"] for row in table(folder / "out" / "grades.csv")}


@pytest.mark.usefixtures("shared_launcher")
def test_an_edited_course_with_plain_tests(tmp_path):
    edited = with_cells(
        load("solutions"),
        lambda cells: [
            graded("classify-check", 10, f"course.assert_correct('classify')\n{extra}")
            if cell["id"] == "classify-check"
            else cell
            for cell in cells
            for extra in ["assert type(classify(np.ones(1), 0, np.ones((1, 1)))) is np.ndarray"]
            if cell["id"] in ("classify", "classify-check") or "nbgrader" not in cell["metadata"]
        ],
    )
    write(tmp_path / "course", GIVEN | {"source/hw/hw.ipynb": homework(), "source/a.ipynb": edited})
    handins = {
        "right": homework(),
        "half": homework(scale="def scale(x):\n    return 2"),
        "wrong": homework(scale="def scale(x):\n    return 0", total="total = 0"),
        "own data": homework(data="4"),
        "blank": homework(
            "def scale(x):\n    raise NotImplementedError()", "raise NotImplementedError"
        ),
        "lesson": solved(),
        "as list": solved(classify=classify(RIGHT + ".tolist()")),
        "not set": solved("08_kernels"),
    }
    write(tmp_path / "in", {f"{name}/x.ipynb": notebook for name, notebook in handins.items()})
    assert grade(tmp_path, "--masters", tmp_path / "course") == 0
    so_far = {result.student: result.points_so_far for result in load_results(tmp_path / "out")}
    assert so_far == dict(zip(handins, [3.5, 2, 0, 1.5, 0, 10, 0, 0]))
    assert scores(tmp_path) == dict.fromkeys(handins, "") | {"lesson": "10", "as list": "0"}
    rows = [r for r in table(tmp_path / "out" / "exercises.csv") if r["student"] == "blank"]
    assert [(row["score"], row["status"]) for row in rows] == [
        *[("0", "not attempted")] * 2,
        ("", "mark by hand"),
    ]
    half, wrong = (
        (tmp_path / f"out/feedback/{s}/hw.html").read_text("utf-8") for s in ("half", "wrong")
    )
    assert "A hidden test failed" in half
    assert "42" not in half
    assert "assert scale(1) == 2" in wrong


@pytest.mark.parametrize("damage", ["none", "no metadata", "no tests"])
def test_plain_exercises_may_share_a_name(tmp_path, damage):
    heading = {"cell_type": "markdown", "source": "Part 2", "metadata": {}}
    cells = [answer("a", "x = 1"), graded("one", 1, "assert x == 1"), heading]
    cells += [answer("b", "x = 2"), graded("two", 1, "assert x == 2")]
    masters = load_masters(write(tmp_path, {"hw.ipynb": {"cells": cells}}))
    handin = {"cells": [c for c in cells if damage != "no tests" or "assert" not in c["source"]]}
    notebook = read_notebook(as_bytes(handin if damage == "none" else bare(handin)))
    tasks = plan(notebook, masters[0])
    assert [task.steps[task.stops[-1] - 1].code for task in tasks] == ["x = 1", "x = 2"]


@pytest.mark.usefixtures("shared_launcher")
def test_a_master_that_fails_its_own_test_stops_the_batch(tmp_path, capsys):
    write(tmp_path, GIVEN | {"source/hw/hw.ipynb": homework(data="4"), "in/a/a.ipynb": homework()})
    assert grade(tmp_path, "--masters", tmp_path) == 1
    assert "fails its own test total" in capsys.readouterr().err
    assert not (tmp_path / "out" / "grades.csv").exists()


@pytest.mark.usefixtures("shared_launcher")
def test_every_student_gets_the_inputs_of_the_recorded_seed(tmp_path):
    for name in "ann", "bo":
        spy = classify(f"print(X.tolist(), file=open({str(tmp_path / name)!r}, 'a'))", RIGHT)
        write(tmp_path, {f"in/{name}/a.ipynb": solved(classify=spy)})
    assert grade(tmp_path, "--seed", 77) == 0
    visible, hidden = ([str(c["X"].tolist()) for c in find("classify").cases(s)] for s in (0, 77))
    assert not set(visible) & set(hidden)
    for name in "ann", "bo":
        assert (tmp_path / name).read_text().splitlines() == visible + hidden
    assert "seed 77" in (tmp_path / "out" / "summary.html").read_text("utf-8")


@pytest.mark.parametrize("name", [n for n, e in all_exercises().items() if hasattr(e, "cases")])
def test_grading_draws_inputs_that_the_visible_check_did_not(name):
    visible = set(map(repr, find(name).cases(0)))
    assert sum(repr(case) not in visible for case in find(name).cases(1)) >= find(name).n_cases


def test_kernels_that_start_afresh_as_on_windows_and_macos(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    write(tmp_path, {"in/ann/a.ipynb": solved(classify=classify(DIE))})
    assert grade(tmp_path) == 0
    statuses = [row["status"] for row in table(tmp_path / "out" / "exercises.csv")]
    assert (statuses[0], set(statuses[1:])) == ("crashed", {"correct"})


@pytest.mark.parametrize("can_fork", [launcher.CAN_FORK, False])
def test_loading_kqlib_is_not_charged_to_the_student(tmp_path, monkeypatch, can_fork):
    monkeypatch.setattr(launcher, "CAN_FORK", can_fork)
    answer = classify("assert {'cvxopt', 'sklearn'} <= set(__import__('sys').modules)", RIGHT)
    write(tmp_path, {"in/ann/a.ipynb": solved(classify=answer)})
    assert grade(tmp_path) == 0
    assert {row["status"] for row in table(tmp_path / "out" / "exercises.csv")} == {"correct"}


def test_a_kernel_that_cannot_start_gives_no_zero_and_is_not_remembered(tmp_path, monkeypatch):
    write(tmp_path, {"in/ann/a.ipynb": solved()})
    monkeypatch.setattr(launcher, "_SAME_PACKAGES", "raise SystemExit")
    assert grade(tmp_path) == 1
    (row,) = table(tmp_path / "out" / "grades.csv")
    assert (row["score"], "could not be started" in row["status"]) == ("", True)
    assert [path.name for path in (tmp_path / "out" / ".kqlib").iterdir()] == ["written.json"]


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("It never happened.")


def start_as_from_a_terminal(arguments):
    """Start a command that answers Ctrl-C, even if the tests were started in the background.

    A shell makes a background job ignore SIGINT, and its children inherit that. A child of a
    process that handles the signal gets the default instead.
    """
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return psutil.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8")
    finally:
        signal.signal(signal.SIGINT, before)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", ["Ctrl-C", "killed"])
@pytest.mark.usefixtures("shared_launcher")
def test_an_interrupted_batch_leaves_nothing_behind_and_resumes(tmp_path, how):
    if how == "Ctrl-C" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process.")
    calls, stuck = tmp_path / "calls", tmp_path / "stuck"
    counted = classify(f"open({str(calls)!r}, 'a').write('.')", RIGHT)
    hangs_once = classify(
        "import os, subprocess, sys",
        f"if not os.path.exists({str(stuck)!r}):",
        "    subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])",
        f"    print(os.getcwd(), file=open({str(stuck)!r}, 'w'), flush=True)",
        "    sum(range(10**10))",  # holds the interpreter, so the kernel cannot end itself
        RIGHT,
    )
    write(tmp_path / "in", {"a/a.ipynb": solved(classify=counted)})
    write(tmp_path / "in", {"b/b.ipynb": solved(classify=hangs_once)})
    arguments = command(tmp_path / "in", "--out", tmp_path / "out", "--jobs", 1)
    process = start_as_from_a_terminal(arguments)
    started = []
    try:
        wait_until(lambda: stuck.exists() and stuck.read_text())
        started = process.children(recursive=True)
        if how == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.kill()
        errors = process.communicate(timeout=60)[1]
        psutil.wait_procs(started, timeout=2)
        assert len(started) >= 3
        assert not any(map(is_alive, started))
    finally:
        for leftover in filter(is_alive, [process, *started]):
            leftover.kill()
    assert "Traceback" not in errors
    if how == "Ctrl-C":
        assert process.returncode == 130
        assert "carry on" in errors
    assert not Path(stuck.read_text().strip()).exists()
    before = calls.read_text()
    assert grade(tmp_path) == 0
    assert calls.read_text() == before
    assert all(row["score"] == row["max_score"] for row in table(tmp_path / "out" / "grades.csv"))
