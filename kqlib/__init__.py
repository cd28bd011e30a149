"""Support vector machines and kernel quality, small enough to read.

>>> import kqlib as kq
>>> X, y = kq.data.xor()
>>> kq.SVM(kernel=kq.Polynomial(2)).fit(X, y).score(X, y)
1.0

Pictures and widgets are in `kqlib.viz`, and the exercise checks in `kqlib.course`.
"""

from kqlib import data
from kqlib._released import register_moved_modules
from kqlib.capacity import (
    Circles,
    CubicBoundary,
    Family,
    Hyperplanes,
    Impossible,
    ModelSelection,
    Polynomials,
    Shattering,
    ShatterSearch,
    Sines,
    TwoGaussians,
    empirical_risk,
    growth_table,
    risk_bound,
    sauer_bound,
    search_shattered,
    select_model,
    shatter,
    vc_confidence,
)
from kqlib.compare import Comparison, NoisyRanking, Verdict, compare_kernels
from kqlib.data import Dataset
from kqlib.kernels import (
    Gaussian,
    Kernel,
    Linear,
    MercerTest,
    NotPositiveSemidefiniteError,
    Polynomial,
    mercer_test,
)
from kqlib.quality import Scatter, csm, fsm, kta, scatter
from kqlib.roc import RocCurve, RocStudy, roc_study
from kqlib.svm import SVM, NotSeparableError, solve_dual
from kqlib.tables import read_table
from kqlib.uncertainty import (
    ErrorShares,
    ExactRange,
    GuaranteedRange,
    Interval,
    MonteCarlo,
    PartitionReduction,
    error_shares,
    exact_range,
    first_order_range,
    first_order_std,
    gradient,
    guaranteed_range,
    monte_carlo,
    partition_reduction,
)

register_moved_modules()

__version__ = "0.1.0"

__all__ = [
    "SVM",
    "Circles",
    "Comparison",
    "CubicBoundary",
    "Dataset",
    "ErrorShares",
    "ExactRange",
    "Family",
    "Gaussian",
    "GuaranteedRange",
    "Hyperplanes",
    "Impossible",
    "Interval",
    "Kernel",
    "Linear",
    "MercerTest",
    "ModelSelection",
    "MonteCarlo",
    "NoisyRanking",
    "NotPositiveSemidefiniteError",
    "NotSeparableError",
    "PartitionReduction",
    "Polynomial",
    "Polynomials",
    "RocCurve",
    "RocStudy",
    "Scatter",
    "ShatterSearch",
    "Shattering",
    "Sines",
    "TwoGaussians",
    "Verdict",
    "compare_kernels",
    "csm",
    "data",
    "empirical_risk",
    "error_shares",
    "exact_range",
    "first_order_range",
    "first_order_std",
    "fsm",
    "gradient",
    "growth_table",
    "guaranteed_range",
    "kta",
    "mercer_test",
    "monte_carlo",
    "partition_reduction",
    "read_table",
    "risk_bound",
    "roc_study",
    "sauer_bound",
    "scatter",
    "search_shattered",
    "select_model",
    "shatter",
    "solve_dual",
    "vc_confidence",
]
