"""Small classes whose notebooks are blank, so that grading them needs no kernel."""

import csv
import io
import zipfile

from helpers.grading import as_bytes, bare, load

A, B = "04_hyperplanes", "08_kernels"


def blank(lesson=A):
    """Only the cells to fill in, which are quick to read."""
    notebook = load("lessons", lesson)
    cells = [c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")]
    return as_bytes(bare({"cells": cells}))


NOTEBOOKS = {A: blank(A), B: blank(B)}


def handed_in(*names):
    """A name that ends in * is a notebook of the second lesson. A dict is a zip."""
    files = {}
    for name in names:
        if isinstance(name, dict):
            files |= {
                k: v if isinstance(v, bytes) else zipped(handed_in(*v)) for k, v in name.items()
            }
        elif name.endswith("*"):
            files[name[:-1]] = NOTEBOOKS[B]
        else:
            files[name] = NOTEBOOKS[A] if name.endswith(".ipynb") else b"text"
    return files


def zipped(contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def as_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def canvas_export(*students, assignment="Essay (7)", out_of="10.00"):
    """Each student is a name, an id and the assignment's mark."""
    who = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*who, "Quiz (6)", assignment, "Current Score"],
        ["", "", "", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "", "", "5.00", out_of, "(read only)"],
        *([name, n, f"00{n}9", f"u{n}", "A", "4.00", mark, "80"] for name, n, mark in students),
        ["Student, Test", "999", "", "5f3a", "A", "", "", ""],
    ]
    return as_text(rows).encode("utf-8-sig")


def moodle_worksheet(*students, out_of="100.00"):
    """Each student is a participant's number, a name and an address."""
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed"
    header += ",Last modified (submission),Last modified (grade),Feedback comments"
    rows = [
        [f"Participant {n}", name, email, "Submitted", "", out_of, "Yes", "-", "-", "Well  done"]
        for n, name, email in students
    ]
    return as_text([header.split(","), *rows]).encode("utf-8-sig")


def in_moodle(name, number, file="a.ipynb"):
    return f"{name}_{number}_assignsubmission_file/{file}"
