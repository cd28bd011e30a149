"""The support vector machine. Read `_dual.py` first: it is the QP of lessons 05 and 06.

Then `_solution.py` shows the whole road from data to model. docs/methods.md has the derivations.
"""

from kqlib.svm._estimator import SVM
from kqlib.svm._solution import NotSeparableError

__all__ = ["SVM", "NotSeparableError"]
