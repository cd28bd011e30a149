"""The shape of the built lessons. That they run, and print what they show, is nbval's job."""

import re
from pathlib import Path

import nbformat
import pytest

from kqlib.course._exercise import Exercise
from kqlib.course._exercises import all_exercises

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("lessons/*.ipynb"))
SLIDES = {
    "00": "A2 B1",
    "01": "A3 A4 A5 A6",
    "02": "A8 A9 A10 A11",
    "03": "A7 A12 A13 A14",
    "04": "A15 A16 A17 A18 B2",
    "05": "A19 A20 A21",
    "06": "A22 A30 A31",
    "07": "A23 A24 A25 A26 B3 B4",
    "08": "A27 A28 A29 A32 A33 A34 A35 A36 A37",
    "09": "A38 A39 A40",
    "10": "B5 B6",
    "11": "B7 B8 B9",
    "12": "B10 B11 B12",
    "13": "B13 B14",
    "14": "B14 B15",
    "15": "B15",
    "16": "A41 A42",
}
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def cells(path):
    return nbformat.read(path, as_version=4).cells


@each_lesson
def test_it_teaches_its_slides(path):
    taught = [slide for cell in cells(path) for slide in cell.metadata.get("slides", [])]
    assert sorted(taught) == sorted(SLIDES[path.name[:2]].split())


@each_lesson
def test_it_has_the_parts_of_a_lesson(path):
    text = "\n".join(cell.source for cell in cells(path))
    assert "**Predict, then move.**" in text
    assert "## Summary" in text
    if "01" <= path.name[:2] <= "15":
        exercises = [all_exercises()[c.id] for c in cells(path) if c.id in all_exercises()]
        coding = sum(isinstance(exercise, Exercise) for exercise in exercises)
        assert coding >= 3
        assert len(exercises) - coding >= 2
        assert "## Where it breaks" in text


@each_lesson
def test_it_gives_no_answer_away_and_needs_no_kernel_to_be_read(path):
    text = path.read_text(encoding="utf-8")
    assert not re.search("SOLUTION|HIDDEN|assert_correct|Correct\\.|widget-view|ipykernel_", text)
    assert len(text) < 450_000
    for output in (output for cell in cells(path) for output in cell.get("outputs", [])):
        if "image/png" in output.get("data", {}):
            assert len(output.metadata["image/png"]["alt"]) > 20


@pytest.mark.parametrize("path", [*LESSONS, ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", path.read_text(encoding="utf-8"))
    assert [link for link in links if not (path.parent / link).exists()] == []
