"""Compare classifiers on points that they were not trained on."""

from kqlib.evaluation._roc import RocCurve, RocStudy, roc_study

__all__ = ["RocCurve", "RocStudy", "roc_study"]
