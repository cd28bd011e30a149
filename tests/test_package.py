"""The package as its maintainers promise to keep it."""

import ast
import graphlib
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import kqlib as kq

ROOT = Path(__file__).parents[1]
LAYERS = [  # a part may import those before it
    *("_released", "_words", "_progress", "_inputs", "_numerics", "kernels", "data", "svm"),
    *("capacity", "quality", "uncertainty", "roc", "tables", "compare", "viz", "course"),
    *("cli", "__main__"),
]
FUNCTIONS = {
    name: getattr(module, name)
    for module in (kq, kq.data)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}


def imports():
    """Each module, with the modules of ours that it imports when it runs."""
    found = {}
    for path in ROOT.glob("kqlib/**/*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        tree = ast.parse(path.read_text(encoding="utf-8"))
        tree.body = [s for s in tree.body if not ast.unparse(s).startswith("if TYPE_CHECKING")]
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        found[name] = {f"{node.module}.{alias.name}" for node in nodes for alias in node.names}
    return {
        name: {n if n in found else n.rpartition(".")[0] for n in names} & found.keys() - {"kqlib"}
        for name, names in found.items()
        if name != "kqlib"
    }


def test_imports_go_one_way():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    graph = imports()
    assert "kqlib._numerics" in graph["kqlib.svm"]
    assert [(a, b) for a in graph for b in graph[a] if layer(b) > layer(a)] == []
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle


def test_the_maths_loads_no_plotting_or_notebook_code():
    code = "import sys, kqlib; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "cvxopt" in loaded
    assert not {"matplotlib", "ipywidgets", "anywidget", "nbformat", "IPython"} & set(loaded)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_an_example(name):
    assert ">>> " in FUNCTIONS[name].__doc__
