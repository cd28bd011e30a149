"""Generated hand-ins, and the marks that a plain Jupyter kernel gives them, run from the top.

For a larger comparison than the tests make, from the folder tests/:

    python -m helpers.from_the_top HANDINS [SEED [LESSON ...]]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from helpers.grading import LESSON, as_bytes, code, load, solved, table, write
from kqlib.cli import main

# Ways to make an answer NAME out of a right function, `work_NAME`. A list is several cells.
ANSWER = "def NAME(*a):\n    return "
RIGHT_WAYS = {
    "plain": ["NAME = work_NAME"],
    "annotations": [
        "from __future__ import annotations\nfrom typing import TYPE_CHECKING\n"
        "if TYPE_CHECKING:\n    from elsewhere import Thing",
        "def NAME(*a: Thing) -> Thing:\n    return work_NAME(*a)",
    ],
    "method attached later": [
        "class Box: pass",
        "Box.go = lambda self, a: work_NAME(*a)",
        ANSWER + "Box().go(a)",
    ],
    "class attribute set later": [
        "class Options: f = None\n" + ANSWER + "Options.f(*a)",
        "Options.f = work_NAME",
    ],
    "registered by a decorator": [
        "jobs = {}\ndef register(f): jobs['NAME'] = f",
        "@register\ndef job(*a): return work_NAME(*a)",
        ANSWER + "jobs['NAME'](*a)",
    ],
    "alias": ["fs_NAME = []\nalias = fs_NAME", "alias += [work_NAME]", ANSWER + "fs_NAME[0](*a)"],
    "pylab": ["%pylab inline", ANSWER + "(work_NAME, None)[int(zeros(1)[0])](*a)"],
    "pylab without %": ["pylab inline", ANSWER + "(work_NAME, None)[int(zeros(1)[0])](*a)"],
    "await": [
        "import asyncio\nasync def get():\n    await asyncio.sleep(0)\n    return work_NAME",
        "NAME = await get()",
    ],
    "time inside": ["def NAME(*a):\n    %time found = work_NAME(*a)\n    return work_NAME(*a)"],
    "time as a value": ["def NAME(*a):\n    found = %time work_NAME(*a)\n    return found"],
    "cell magic": ["%%capture\nNAME = work_NAME"],
    "cell magic with a name": ["%%capture shown\nf_NAME = work_NAME", "shown()\nNAME = f_NAME"],
    "exec": ["exec('NAME = work_' + 'NAME')"],
    "globals": ["globals()['NAME'] = work_NAME"],
    "own module": [
        "%%writefile own_NAME.py\ndef same(f): return f",
        "import own_NAME\nNAME = own_NAME.same(work_NAME)",
    ],
    "harm after an error": [
        "fs_NAME = [work_NAME]\n" + ANSWER + "fs_NAME[0](*a)",
        "assert False\nfs_NAME.clear()",
    ],
}
WRONG_WAYS = {
    "constant": [ANSWER + "0.123"],
    "blank": ["def NAME(*a):\n    raise NotImplementedError()"],
    "spoilt through an alias": [
        "fs_NAME = [work_NAME]\nalias = fs_NAME\n" + ANSWER + "fs_NAME[0](*a)",
        "_ = alias.pop()",
    ],
    "attribute spoilt later": [
        "class Options_NAME: f = work_NAME\n" + ANSWER + "Options_NAME.f(*a)",
        "Options_NAME.f = None",
    ],
    "replaced by exec": ["NAME = work_NAME", "exec('NAME = lambda *a: 0.123')"],
    "below an error": ["1 / 0\nNAME = work_NAME"],
    "helper deleted": [ANSWER + "work_NAME(*a)", "del work_NAME"],
    "syntax error": ["NAME = work_NAME\ndef ("],
}
UNRELATED = [
    "1 / 0",
    "print(undefined)",
    "def (:",
    "print('x' * 10**5)",
    "X = w = None",
    "%no_such",
]
UNRELATED += ["import not_installed", "input()", "course.hint('classify')", "[1, 2]"]


def made(name, way, lesson=LESSON):
    """The cells of an answer that is made in this way."""
    right = next(cell for cell in load("solutions", lesson)["cells"] if cell["id"] == name)
    work = "".join(right["source"]).replace(f"def {name}(", f"def work_{name}(")
    return [work, *(cell.replace("NAME", name) for cell in (RIGHT_WAYS | WRONG_WAYS)[way])]


def generated(rng, lesson):
    """A hand-in whose answers are made in random ways, with unrelated cells among them."""
    sources = {}
    for cell in load("solutions", lesson)["cells"]:
        if f"def {cell['id']}(" in "".join(cell["source"]):
            way = rng.choice([*RIGHT_WAYS, *WRONG_WAYS])
            sources[cell["id"]] = made(cell["id"], way, lesson)
    notebook = solved(lesson, **sources)
    for source in rng.sample(UNRELATED, 2):
        notebook["cells"].insert(rng.randrange(4, len(notebook["cells"])), code(source))
    return notebook


def passed_in_jupyter(notebook, lesson, folder):
    """Run every cell, whatever fails, with the master's own checks in place of the student's."""
    masters = {cell["id"]: cell for cell in load("solutions", lesson)["cells"]}
    checks = {name for name in masters if name.endswith("-check")}
    cells = [masters[c["id"]] if c["id"] in checks else c for c in notebook["cells"]]
    whole = nbformat.reads(as_bytes(notebook | {"cells": cells}).decode(), as_version=4)
    NotebookClient(whole, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    passed = {}
    for cell in whole.cells:
        if cell.id in checks:
            is_shown_correct = "Correct." in str(cell.outputs)
            has_error = any(output.output_type == "error" for output in cell.outputs)
            passed[cell.id.removesuffix("-check")] = is_shown_correct and not has_error
    return passed


def compare(folder, size, seed, lessons):
    """For each hand-in and exercise, whether it passed in Jupyter and whether it earned marks."""
    rng = random.Random(seed)
    expected = {}
    for n in range(size):
        lesson = lessons[n % len(lessons)]
        notebook = generated(rng, lesson)
        write(folder, {f"in/student{n}/work.ipynb": notebook, f"jupyter{n}/empty": b""})
        for name, passed in passed_in_jupyter(notebook, lesson, folder / f"jupyter{n}").items():
            expected[f"student{n}", name] = passed
    assert main(["grade", str(folder / "in"), "--out", str(folder / "out")]) == 0
    rows = table(folder / "out" / "exercises.csv")
    earned = {(row["student"], row["exercise"]): row["status"] == "correct" for row in rows}
    return {key: (passed, earned[key]) for key, passed in expected.items()}


if __name__ == "__main__":
    size, seed, *lessons = *sys.argv[1:2], *(sys.argv[2:] or [0])
    kept = Path(tempfile.mkdtemp())
    found = compare(kept, int(size), int(seed), lessons or [LESSON])
    print(f"(passed in Jupyter, earned marks): {Counter(found.values())}. The files are in {kept}.")
    print("They differ on:", [key for key, (passed, earned) in found.items() if passed != earned])
