"""The support vector machine. Read `_dual.py` first: it is the QP of lessons 05 and 06."""

from kqlib.svm._estimator import SVM
from kqlib.svm._separable import NotSeparableError

__all__ = ["SVM", "NotSeparableError"]
