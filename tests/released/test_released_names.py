"""A program written against release 0.1.0 finds every name, argument and attribute."""

import dataclasses
import importlib
import inspect
import pkgutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import kqlib as kq
from kqlib import viz

FIXTURES = Path(__file__).parent / "fixtures"
NAMES = {
    module: names.split()
    for module, names in tomllib.loads((FIXTURES / "names.toml").read_text("utf-8")).items()
}
LINES = (FIXTURES / "signatures.txt").read_text("utf-8").splitlines()
PINNED = [line for line in LINES if not line.startswith("#")]
CALLS = dict(line.removesuffix(")").split("(", 1) for line in PINNED if "(" in line)
ATTRIBUTES = dict(line.split(": ") for line in PINNED if "(" not in line)
LOADED_BY_KQLIB = NAMES.keys() - {"kqlib", "kqlib.viz", "kqlib.course", "kqlib.cli"}


def ways_to_import(module):
    """Programs that each reach all the names of a module in one way."""
    names = ", ".join(NAMES[module])
    dotted = ", ".join(f"{module}.{name}" for name in NAMES[module])
    yield f"from {module} import {names}"
    yield f"from {module} import *; {names}"
    yield f"import {module}; {dotted}"
    if module != "kqlib":
        short = module.removeprefix("kqlib.")
        yield f"from kqlib import {short}; {dotted.replace('kqlib.', '')}"
    if module in LOADED_BY_KQLIB:
        yield f"import kqlib; {dotted}"


def test_every_way_of_importing_works_as_a_programs_first_line():
    """kqlib is forgotten before each program, so that none relies on what another has loaded."""
    runner = """
import sys
for program in sys.stdin:
    for name in [name for name in sys.modules if name.split(".")[0] == "kqlib"]:
        del sys.modules[name]
    try:
        exec(program, {})
    except Exception as error:
        print(f"{program[:60]}: {error!r}")
"""
    programs = "\n".join(program for module in NAMES for program in ways_to_import(module))
    failures = subprocess.check_output([sys.executable, "-c", runner], input=programs, text=True)
    assert failures == ""


@pytest.mark.parametrize("module", sorted(LOADED_BY_KQLIB))
def test_a_name_is_one_object_by_every_path(module):
    imported = importlib.import_module(module)
    assert set(NAMES[module]) <= set(dir(imported))
    for name in set(NAMES[module]) & set(NAMES["kqlib"]):
        assert getattr(imported, name) is getattr(kq, name)


def by_position(parameters):
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [name for name, parameter in parameters.items() if parameter.kind in kinds]


@pytest.mark.parametrize("name", CALLS)
def test_arguments_keep_their_names_order_and_defaults(name):
    released = eval(f"lambda {CALLS[name]}: None", {"Linear": kq.Linear})
    old = inspect.signature(released).parameters
    new = inspect.signature(pkgutil.resolve_name(name)).parameters

    assert by_position(new)[: len(by_position(old))] == by_position(old)
    for argument, was in old.items():
        now = new[argument]
        assert now.kind in (was.kind, now.POSITIONAL_OR_KEYWORD)
        if was.default is ...:
            assert now.default is not now.empty
        elif was.default is not was.empty:
            assert now.default == was.default
    for argument in new.keys() - old.keys():
        added = new[argument]
        is_variadic = added.kind in (added.VAR_POSITIONAL, added.VAR_KEYWORD)
        assert is_variadic or added.default is not added.empty


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_classes_keep_their_fields_and_properties(name):
    cls = pkgutil.resolve_name(name)
    present = set(dir(cls))
    if dataclasses.is_dataclass(cls):
        present |= {field.name for field in dataclasses.fields(cls)}
    for attribute in ATTRIBUTES[name].split():
        assert attribute in present
        assert not inspect.isfunction(getattr(cls, attribute, None))


def test_objects_keep_the_attributes_that_they_get_when_made():
    X, y = kq.data.separable()
    fitted = "alpha_ classes_ coef_ intercept_ kkt_residual_ margin_ n_features_in_ slack_ support_"
    svm = kq.SVM().fit(X, y)
    for attribute in [*fitted.split(), "support_vectors_", "kernel", "C", "warm_start"]:
        assert hasattr(svm, attribute), attribute
    picture = viz.points(X, y, alt="Two clouds")
    assert picture.alt == "Two clouds"
    assert picture.figure.axes
    assert isinstance(kq.__version__, str)


def test_the_errors_are_value_errors():
    assert issubclass(kq.NotSeparableError, ValueError)
    assert issubclass(kq.NotPositiveSemidefiniteError, ValueError)
