"""The table of old import paths, which old pickles rely on."""

import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import kqlib as kq
from kqlib import _released
from kqlib._released import LEFT, MOVED

ROOT = Path(kq.__file__).parents[1]


def reference(module, name):
    """The pickle of a class or function, which holds no more than where to find it."""
    return f"c{module}\n{name}\n.".encode()


@pytest.mark.parametrize("module", MOVED | LEFT)
def test_a_pickle_finds_each_name_at_its_present_place(module):
    for name, place in (MOVED | LEFT)[module].items():
        assert pickle.loads(reference(module, name)) is pkgutil.resolve_name(place)
    assert not hasattr(sys.modules[module], "no_such_name")


def test_no_row_hides_a_module_that_still_exists():
    paths = [ROOT.joinpath(*module.split(".")) for module in MOVED]
    files = [file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py")]
    assert [file for file in files if file.exists()] == []


def test_each_old_path_can_be_a_programs_first_import():
    runner = """
import sys
for module in sys.argv[1:]:
    for name in [name for name in sys.modules if name.split(".")[0] == "kqlib"]:
        del sys.modules[name]
    __import__(module)
"""
    assert subprocess.call([sys.executable, "-c", runner, *MOVED]) == 0


def test_a_renamed_class_is_found_in_a_package_that_became_one_module(monkeypatch):
    old = "kqlib.roc._study"
    monkeypatch.setattr(_released, "MOVED", {old: {"Study": "kqlib.roc:RocStudy"}})
    monkeypatch.setitem(sys.modules, old, None)  # so that it is removed afterwards
    _released.register_moved_modules()
    assert pickle.loads(reference(old, "Study")) is kq.RocStudy
