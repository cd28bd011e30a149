"""The package as its maintainers promise to keep it."""

import ast
import graphlib
import inspect
import re
import subprocess
import sys
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import pytest

import kqlib as kq

ROOT = Path(__file__).parents[1]
LAYERS = [  # a part may import those before it
    *("_released", "_words", "_progress", "_inputs", "_numerics"),
    *("kernels", "data", "svm", "quality", "capacity", "uncertainty", "roc"),
    *("tables", "compare"),
    "kqlib",  # the package's own names, such as kq.SVM, which come from all of the above
    *("viz", "course"),
    "checks",  # solutions/src/*.py
    *("kqteach", "cli", "__main__"),
]
FUNCTIONS = {
    name: getattr(module, name)
    for module in (kq, kq.data)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}


def source_files():
    """The file of each module of ours. The lessons' checks count as a package called `checks`."""
    files = {f"checks.{path.stem}": path for path in ROOT.glob("solutions/src/*.py")}
    for path in [*ROOT.glob("kqlib/**/*.py"), *ROOT.glob("kqteach/**/*.py")]:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        files[name.removesuffix(".__init__")] = path
    return files


FILES = source_files()
PACKAGES = {module for module, path in FILES.items() if path.name == "__init__.py"}
TREES = {module: ast.parse(path.read_bytes()) for module, path in FILES.items()}
STUB = (ROOT / "kqlib" / "__init__.pyi").read_text(encoding="utf-8")
TREES["kqlib"].body += ast.parse(STUB).body  # the imports that are made on first use


def imports_of(module):
    """Pairs (module, name) for every import, even in a function or under TYPE_CHECKING.

    The name is "" where a whole module is imported.
    """
    package = module if module in PACKAGES else module.rpartition(".")[0]
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                yield (submodule, "") if submodule in FILES else (source, alias.name)


IMPORTS = sorted(
    (module, source, name)
    for module in FILES
    for source, name in imports_of(module)
    if source.split(".")[0] in ("kqlib", "kqteach")
)


def layer(module):
    root, *rest = module.split(".")
    return LAYERS.index(rest[0] if root == "kqlib" and rest else root)


def is_within(module, package):
    return module == package or module.startswith(f"{package}.")


def test_the_rules_see_every_kind_of_import():
    assert ("kqlib", "kqlib.svm", "SVM") in IMPORTS  # in the stub
    assert ("kqlib.cli", "kqlib.compare", "compare_command") in IMPORTS  # in a function
    assert ("kqlib.viz._lifts", "kqlib.data", "") in IMPORTS  # a whole module
    assert {"checks", "kqteach"} <= {module.split(".")[0] for module, _, _ in IMPORTS}


def test_our_own_code_uses_no_old_import_path():
    assert [(module, source) for module, source, _ in IMPORTS if source not in FILES] == []


def test_imports_go_one_way():
    assert [(a, b) for a, b, _ in IMPORTS if layer(b) > layer(a)] == []


def test_no_modules_import_each_other():
    graph = graphlib.TopologicalSorter()
    for module, source, _ in IMPORTS:
        graph.add(module, source)
    graph.prepare()  # raises an error that names the cycle


def test_a_package_is_used_only_through_its_init():
    reaching_in = []
    # The parts of kqlib and of kqteach are imported one by one, so that each loads on its own.
    for package in PACKAGES - {"kqlib", "kqteach"}:
        # An __init__ may offer a whole module, as in `from kqlib.course import views as views`.
        offered = {package} | {source for source, name in imports_of(package) if not name}
        for module, source, _ in IMPORTS:
            # An __init__ may also gather names from the folders inside its own package.
            is_outsider = not is_within(module, package) and not is_within(package, module)
            if is_outsider and is_within(source, package) and source not in offered:
                reaching_in.append((module, source))
    assert reaching_in == []


def test_no_private_name_is_imported():
    private = re.compile("_(?!_)")  # but __version__ is public
    assert [(module, name) for module, _, name in IMPORTS if private.match(name)] == []


def type_names(tree):
    """The classes of a module, and its type aliases such as `Kernel = Callable[...]`."""
    yield from (node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    for node in tree.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if re.match("_?[A-Z][a-z]", name):
                    yield name


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module, tree in TREES.items():
        for name in type_names(tree):
            homes[name.lstrip("_")].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def libraries_loaded_by(code):
    """The top-level packages that a fresh Python has imported once it has run this code."""
    report = "print(*{name.split('.')[0] for name in sys.modules}, file=sys.stderr)"
    program = f"import sys\ntry:\n    {code}\nfinally:\n    {report}"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return set(done.stderr.decode().split())


def test_the_maths_loads_no_plotting_or_notebook_code():
    loaded = libraries_loaded_by("from kqlib import *")
    assert "cvxopt" in loaded
    assert not {"matplotlib", "ipywidgets", "anywidget", "nbformat", "IPython"} & loaded


@pytest.mark.parametrize(
    "code",
    [
        "import kqlib, kqlib.evaluation; dir(kqlib)",
        "from kqlib.cli import main; main(['--help'])",
        "from kqlib.cli import main; main(['--version'])",
        "from kqlib.cli import main; main(['compare', '--help'])",
    ],
)
def test_nothing_heavy_is_loaded_before_it_is_used(code):
    loaded = libraries_loaded_by(code)
    assert "kqlib" in loaded
    assert not {"numpy", "sklearn"} & loaded


def test_the_grader_loads_the_maths_before_it_forks():
    code = "from kqteach.grading.examiner import preload; preload()"
    assert {"cvxopt", "sklearn", "chardet"} <= libraries_loaded_by(code)


def test_names_are_offered_for_completion_before_they_are_loaded():
    offered = subprocess.check_output([sys.executable, "-c", "import kqlib; print(*dir(kqlib))"])
    assert {*kq.__all__, "svm", "evaluation", "__version__"} <= set(offered.decode().split())


def test_type_checkers_are_told_the_same_public_names():
    assert sorted(ast.literal_eval(STUB.partition("__all__ = ")[2])) == sorted(kq.__all__)


def test_data_is_the_only_module_among_the_public_names():
    assert [name for name in kq.__all__ if inspect.ismodule(getattr(kq, name))] == ["data"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_an_example(name):
    assert ">>> " in FUNCTIONS[name].__doc__
