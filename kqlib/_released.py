"""Old import paths, kept for the programs and the pickles that name them.

A pickle names a class or a function by the module that defined it, even a private one. So when
such a module moves or is merged into another, give it a row in `MOVED`. Nothing else is needed.
"""

import pkgutil
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# For each module that is gone: its names, each with its present place as "module:name". The name
# there may differ. A package that is gone needs a row too, if only an empty one.
MOVED: dict[str, dict[str, str]] = {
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


class MovedModule(ModuleType):
    """Stands in for a module that is gone. It imports a name only when that name is asked for."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "An old import path. Its names now live elsewhere in kqlib.")
        self.__spec__ = ModuleSpec(name, loader=None)
        self.__all__ = list(MOVED[name])

    def __getattr__(self, name: str) -> Any:
        if name not in self.__all__:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(MOVED[self.__name__][name])

    def __dir__(self) -> list[str]:
        return self.__all__


def register_moved_modules() -> None:
    """Make every old path importable. `import kqlib` calls this.

    Python looks in `sys.modules` before it looks for a file. So an old path works even where its
    parent is no longer a package, but a single module.
    """
    for path in MOVED:
        sys.modules[path] = MovedModule(path)
        parent, _, name = path.rpartition(".")
        if parent == "kqlib":  # so that `kqlib.evaluation` works after a bare `import kqlib`
            setattr(sys.modules[parent], name, sys.modules[path])
