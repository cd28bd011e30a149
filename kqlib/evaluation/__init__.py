"""Compare classifiers on points that they were not trained on, and kernels under error."""

from kqlib.evaluation._compare import Comparison, compare_kernels
from kqlib.evaluation._noise import NoisyRanking
from kqlib.evaluation._roc import RocCurve, RocStudy, roc_study
from kqlib.evaluation._verdict import Verdict

__all__ = [
    "Comparison",
    "NoisyRanking",
    "RocCurve",
    "RocStudy",
    "Verdict",
    "compare_kernels",
    "roc_study",
]
