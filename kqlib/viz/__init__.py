"""Pictures and widgets for notebooks. Make one the last line of a cell to see it."""

from kqlib.viz._charts import bars, curves, heatmap, histograms, matrices
from kqlib.viz._classifiers import boundary, gallery, points
from kqlib.viz._comparison import comparison
from kqlib.viz._hyperplanes import hyperplane, lines, margin_by_hand, scaling
from kqlib.viz._lifts import lift, lifted_square, parabola
from kqlib.viz._quality import alignment, class_scatter, projections, stretch
from kqlib.viz._report import report as report
from kqlib.viz._risk import structural_risk, two_risks, vc_bound
from kqlib.viz._roc import roc, threshold
from kqlib.viz._shattering import labellings, shattering
from kqlib.viz._svm_widgets import hard_margin, playground, soft_margin
from kqlib.viz._uncertainty import branch_and_bound, error_boxes, intervals, sensitivity

__all__ = [
    "alignment",
    "bars",
    "boundary",
    "branch_and_bound",
    "class_scatter",
    "comparison",
    "curves",
    "error_boxes",
    "gallery",
    "hard_margin",
    "heatmap",
    "histograms",
    "hyperplane",
    "intervals",
    "labellings",
    "lift",
    "lifted_square",
    "lines",
    "margin_by_hand",
    "matrices",
    "parabola",
    "playground",
    "points",
    "projections",
    "roc",
    "scaling",
    "sensitivity",
    "shattering",
    "soft_margin",
    "stretch",
    "structural_risk",
    "threshold",
    "two_risks",
    "vc_bound",
]
