"""The cell for Google Colab. tests/platforms/colab.py runs it, and the lessons, at Colab's pins."""

import os
import subprocess
import sys
from importlib import import_module, metadata
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from helpers.lessons import code_cells

from kqlib.course import is_colab_cell

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted([*ROOT.glob("lessons/*.ipynb"), *ROOT.glob("solutions/*.ipynb")])
CELL = code_cells(NOTEBOOKS[0])[0]
(CHARDET,) = (need for need in metadata.requires("kqlib") if need.startswith("chardet"))


@pytest.fixture
def colab(monkeypatch, tmp_path):
    """A runtime without kqlib, in which pip installs any wheel and nothing else."""
    colab = SimpleNamespace(commands=[], uploaded={"up/kqlib.whl": b""})
    colab.files = SimpleNamespace(upload=lambda folder: colab.uploaded)
    colab.folder = tmp_path / "kqlib-packages"

    def pip(command, **options):
        colab.commands.append(command[3:])
        if any(str(word).endswith(".whl") for word in command):
            (colab.folder / "kqlib").mkdir(parents=True)
        return SimpleNamespace(stderr="what pip said")

    def distributions(name):
        return [name] if str(colab.folder) in sys.path else []

    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr(subprocess, "run", pip)
    monkeypatch.setattr(metadata, "distributions", distributions)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    with patch.dict(sys.modules), patch.dict(os.environ):
        yield colab


def run(address=""):
    exec(CELL.source.replace('ADDRESS = ""', f"ADDRESS = {address!r}"), {})


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_is_folded_above_all_other_code(path):
    first, *others = code_cells(path)
    assert first == CELL and is_colab_cell(first.source)
    assert first.metadata.cellView == "form" and first.metadata.jupyter.source_hidden
    assert not any(is_colab_cell(cell.source) for cell in others)


def test_it_does_nothing_outside_colab(colab, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "google.colab")
    run("there/kqlib.whl")
    assert (colab.commands, *capsys.readouterr()) == ([], "", "")


@pytest.mark.parametrize(
    ("address", "source"),
    [(" there/kqlib.whl ", "there/kqlib.whl"), ("", "up/kqlib.whl"), ("kqlib", "up/kqlib.whl")],
)
def test_it_installs_kqlib_once_and_never_by_name(colab, capsys, address, source):
    run(address)
    run(address)
    options = ["--no-deps", "--target", colab.folder]
    assert colab.commands == [["install", *options, source, CHARDET]]
    assert capsys.readouterr().out == "kqlib is ready.\n"


def test_after_a_restart_it_asks_for_nothing_and_puts_our_chardet_first(colab):
    (colab.folder / "kqlib").mkdir(parents=True)
    (colab.folder / "chardet.py").write_text("whose = 'ours'")
    sys.modules["chardet"] = SimpleNamespace(whose="Colab's")
    run()
    assert colab.commands == []
    assert import_module("chardet").whose == "ours"


def test_another_file_is_an_error_that_says_what_to_give(colab):
    colab.uploaded = {"up/notes.txt": b""}
    with pytest.raises(RuntimeError, match=r"Give kqlib's wheel.*\nwhat pip said"):
        run()
