"""Pictures and widgets for notebooks. Make one the last line of a cell to see it."""

from kqlib.viz._charts import curves, heatmap, histograms, matrices
from kqlib.viz._classifiers import boundary, gallery, points
from kqlib.viz._hyperplanes import hyperplane, lines, margin_by_hand, scaling
from kqlib.viz._lifts import lift, lifted_square, parabola
from kqlib.viz._svm_widgets import hard_margin, playground, soft_margin

__all__ = [
    "boundary",
    "curves",
    "gallery",
    "hard_margin",
    "heatmap",
    "histograms",
    "hyperplane",
    "lift",
    "lifted_square",
    "lines",
    "margin_by_hand",
    "matrices",
    "parabola",
    "playground",
    "points",
    "scaling",
    "soft_margin",
]
