"""Support vector machines and kernel quality, small enough to read.

>>> import kqlib as kq
>>> X, y = kq.data.xor()
>>> kq.SVM(kernel=kq.Polynomial(2)).fit(X, y).score(X, y)
1.0

Pictures and widgets are in `kqlib.viz`, and the exercise checks in `kqlib.course`.
"""

from kqlib import data
from kqlib.data import Dataset
from kqlib.evaluation import RocCurve, RocStudy, roc_study
from kqlib.kernels import Gaussian, Kernel, Linear, Polynomial
from kqlib.mercer import MercerTest, NotPositiveSemidefiniteError, mercer_test
from kqlib.quality import Scatter, csm, fsm, kta, scatter
from kqlib.svm import SVM, NotSeparableError

__version__ = "0.1.0"

__all__ = [
    "SVM",
    "Dataset",
    "Gaussian",
    "Kernel",
    "Linear",
    "MercerTest",
    "NotPositiveSemidefiniteError",
    "NotSeparableError",
    "Polynomial",
    "RocCurve",
    "RocStudy",
    "Scatter",
    "csm",
    "data",
    "fsm",
    "kta",
    "mercer_test",
    "roc_study",
    "scatter",
]
