"""Old import paths, kept for the programs and the pickles that name them.

A pickle names a class or a function by the module that defined it, even a private one. So when
such a module moves or is merged into another, give it a row in `MOVED`. Nothing else is needed.
"""

import pkgutil
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each module that is gone: its names, each with its present place as "module:name". The name
# there may differ. A package that is gone needs a row too, if only an empty one.
MOVED: dict[str, dict[str, str]] = {
    "kqlib.data._table": {},
    "kqlib.data._table.read": {"read_table": "kqlib.tables:read_table"},
    "kqlib.evaluation": {
        "Comparison": "kqlib.compare:Comparison",
        "NoisyRanking": "kqlib.compare:NoisyRanking",
        "RocCurve": "kqlib.roc:RocCurve",
        "RocStudy": "kqlib.roc:RocStudy",
        "Verdict": "kqlib.compare:Verdict",
        "compare_kernels": "kqlib.compare:compare_kernels",
        "roc_study": "kqlib.roc:roc_study",
    },
    "kqlib.evaluation._compare": {
        "Comparison": "kqlib.compare:Comparison",
        "compare_kernels": "kqlib.compare:compare_kernels",
    },
    "kqlib.evaluation._noise": {"NoisyRanking": "kqlib.compare:NoisyRanking"},
    "kqlib.evaluation._roc": {
        "RocCurve": "kqlib.roc:RocCurve",
        "RocStudy": "kqlib.roc:RocStudy",
        "roc_study": "kqlib.roc:roc_study",
    },
    "kqlib.evaluation._verdict": {"Verdict": "kqlib.compare:Verdict"},
    "kqlib.mercer": {
        "MercerTest": "kqlib.kernels:MercerTest",
        "NotPositiveSemidefiniteError": "kqlib.kernels:NotPositiveSemidefiniteError",
        "mercer_test": "kqlib.kernels:mercer_test",
    },
    "kqlib.capacity._growth": {
        "growth_table": "kqlib.capacity:growth_table",
        "sauer_bound": "kqlib.capacity:sauer_bound",
    },
    "kqlib.capacity._monomials": {
        "Monomials": "kqlib._numerics:Monomials",
        "PolynomialModel": "kqlib.capacity._linear:PolynomialModel",
    },
    "kqlib.viz._ranges": {
        "branch_and_bound": "kqlib.viz:branch_and_bound",
        "error_boxes": "kqlib.viz:error_boxes",
        "intervals": "kqlib.viz:intervals",
    },
    "kqlib.viz._sensitivity": {"sensitivity": "kqlib.viz:sensitivity"},
    # A fitted SVM, and its parts.
    "kqlib.svm._estimator": {"SVM": "kqlib.svm:SVM"},
    "kqlib.svm._function": {"DecisionFunction": "kqlib._numerics.solver.decision:DecisionFunction"},
    "kqlib.svm._numbers": {"Precision": "kqlib._numerics.solver.precision:Precision"},
    "kqlib.svm._solution": {
        "NotSeparableError": "kqlib.svm:NotSeparableError",
        "Solution": "kqlib._numerics.solver.problem:Solution",
    },
    "kqlib.svm._space": {
        "GaussianSpace": "kqlib._numerics.solver.space:RadialSpace",
        "PolynomialSpace": "kqlib._numerics.solver.space:PowerSpace",
        "Space": "kqlib._numerics.solver.space:Space",
    },
}

# Likewise for each module that is still there, but has lost names. Such a module also needs the
# line `__getattr__, __dir__ = forwarding(__name__)`.
LEFT: dict[str, dict[str, str]] = {
    "kqlib.data": {"read_table": "kqlib.tables:read_table"},
}


def forwarding(path: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`. An old name is imported only when it is asked for."""
    places = (MOVED | LEFT)[path]

    def get_attribute(name: str) -> Any:
        if name not in places:
            raise AttributeError(f"module {path!r} has no attribute {name!r}")
        return pkgutil.resolve_name(places[name])

    def list_names() -> list[str]:
        return [*vars(sys.modules[path]), *places]

    return get_attribute, list_names


def register_moved_modules() -> None:
    """Make every old path importable. `import kqlib` calls this.

    Python looks in `sys.modules` before it looks for a file. So an old path works even where its
    parent is no longer a package, but a single module.
    """
    for path, places in MOVED.items():
        module: Any = ModuleType(path, "An old import path. Its names now live elsewhere in kqlib.")
        module.__spec__ = ModuleSpec(path, loader=None)
        module.__all__ = list(places)
        module.__getattr__, module.__dir__ = forwarding(path)
        sys.modules[path] = module
        parent, _, name = path.rpartition(".")
        if parent == "kqlib":  # so that `kqlib.evaluation` works after a bare `import kqlib`
            setattr(sys.modules[parent], name, module)
