"""Time `kqlib grade` beside `nbgrader autograde`, and watch its memory as the class grows.

    python benchmarks/grading.py [HANDINS [MANY]]

nbgrader is looked for in KQLIB_NBGRADER, then on the PATH. MANY=0 skips the large class. Where
bubblewrap is installed, the first class is also graded with --sandbox.
"""

import contextlib
import csv
import itertools
import json
import os
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import nbformat
import psutil
from nbformat.v4 import new_code_cell

COURSE = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    own_mb: float
    total_mb: float


def make_class(folder: Path, size: int) -> None:
    """Each student hands in one lesson. No two have the same code.

    Three fifths of the answers are right, one fifth wrong and one fifth blank. One student in
    three has added a cell that tries an answer out, and fails.
    """
    rng, lessons = random.Random(0), sorted((COURSE / "lessons").glob("*.ipynb"))
    for student in range(size):
        lesson = lessons[student % len(lessons)]
        notebook = nbformat.read(lesson, as_version=4)
        solved = nbformat.read(COURSE / "solutions" / lesson.name, as_version=4)
        pairs = [(a, b) for a, b in zip(notebook.cells, solved.cells) if "BEGIN SOL" in b.source]
        coding = next((cell for cell, _ in pairs if "def " in cell.source), None)
        for cell, solution in pairs:
            state = rng.choice(["right", "right", "right", "wrong", "blank"])
            if state != "blank" or cell is coding:
                cell.source = solution.source.replace("### BEGIN SOLUTION", f"_ = {student}")
            if state == "wrong":
                cell.source = made_wrong(cell.source, cell.id)
        if coding and student % 3 == 0:
            trial = f"points = kq.data.xor()\nprint({coding.id}(points))"
            notebook.cells.insert(notebook.cells.index(coding) + 1, new_code_cell(trial))
        path = folder / f"student{student:03}" / "course" / lesson.name
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)


def made_wrong(source: str, name: str) -> str:
    """A question gets another letter. A function does its work, and returns the result twice."""
    if f"def {name}(" in source:
        return f"{source}\n{name} = lambda *inputs, f={name}: [f(*inputs)] * 2"
    return f'{source}\n{name} = "b" if {name} == "a" else "a"'


def measure(command: list[str], folder: Path) -> Cost:
    """Wall time, and the peak memory of the command alone and with all that it starts."""
    path = os.pathsep.join([str(Path(command[0]).parent), os.environ["PATH"]])  # for alembic
    environment = os.environ | {"JUPYTER_PATH": str(folder / "jupyter"), "PATH": path}
    start, own, total = time.perf_counter(), 0, 0
    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                sizes = [p.memory_info().rss for p in [process, *process.children(recursive=True)]]
                own, total = max(own, sizes[0]), max(total, sum(sizes))
            time.sleep(0.2)
    if process.returncode:
        sys.exit(f"{command} failed:\n{(folder / 'log').read_text()[-2000:]}")
    return Cost(time.perf_counter() - start, own / 2**20, total / 2**20)


def with_kqlib(folder: Path, *options: str) -> tuple[Cost, dict[str, float]]:
    out = Path(tempfile.mkdtemp(dir=folder))
    command = [sys.executable, "-m", "kqlib", "grade", "submitted", "--out", str(out), *options]
    cost = measure(command, folder)
    marks: dict[str, float] = defaultdict(float)
    with (out / "exercises.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["status"] != "mark by hand":  # nbgrader, too, adds nothing for it
                marks[row["student"]] += float(row["score"])
    return cost, marks


def with_nbgrader(folder: Path, nbgrader: str) -> tuple[Cost, dict[str, float]]:
    """Only `autograde` is timed. Its kernels are this Python, which has kqlib."""
    shutil.copytree(COURSE / "solutions", folder / "source" / "course", ignore=lambda *_: ["src"])
    (folder / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "kqlib"\n')
    kernel = folder / "jupyter" / "kernels" / "python3" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel.write_text(json.dumps({"argv": argv, "display_name": "kqlib", "language": "python"}))
    measure([nbgrader, "generate_assignment", "course"], folder)
    cost = measure([nbgrader, "autograde", "course"], folder)
    measure([nbgrader, "export"], folder)
    with (folder / "grades.csv").open() as file:
        return cost, {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def main(size: int = 30, many: int = 300) -> None:
    nbgrader = os.environ.get("KQLIB_NBGRADER") or shutil.which("nbgrader")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_class(folder / "submitted", size)
        runs = {"kqlib grade": with_kqlib(folder)}
        if shutil.which("bwrap"):
            runs["kqlib grade --sandbox"] = with_kqlib(folder, "--sandbox")
        if nbgrader:
            runs["nbgrader autograde"] = with_nbgrader(folder, str(Path(nbgrader).absolute()))
    rows = [(name, size, cost) for name, (cost, _) in runs.items()]
    if many:
        with tempfile.TemporaryDirectory() as scratch:
            make_class(Path(scratch, "submitted"), many)
            rows.append(("kqlib grade", many, with_kqlib(Path(scratch))[0]))
    print("| Grader | Hand-ins | Seconds | Per minute | Peak MB | Peak MB with kernels |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, n, (seconds, own, total) in rows:
        print(
            f"| {name} | {n} | {seconds:.0f} | {60 * n / seconds:.1f} | {own:.0f} | {total:.0f} |"
        )
    print(f"\nOn {os.cpu_count()} cores:")
    for first, second in itertools.combinations(runs, 2):
        (cost, marks), (other_cost, other_marks) = runs[first], runs[second]
        ratio = other_cost.seconds / cost.seconds
        same = sum(marks[student] == other_marks[student] for student in marks)
        print(
            f"{first} has {ratio:.1f} times the throughput of {second}. "
            f"The marks agree on {same} of {size} hand-ins."
        )
    if not nbgrader:
        print("nbgrader was not found. Set KQLIB_NBGRADER.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
