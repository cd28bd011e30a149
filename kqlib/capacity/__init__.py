"""Learning theory: what a family of classifiers can fit, and what that costs on new data.

Read `_shatter.py` first, with `_circles.py` as the simplest family.
"""

from kqlib.capacity._bound import growth_table, risk_bound, sauer_bound, vc_confidence
from kqlib.capacity._circles import Circles
from kqlib.capacity._family import Family, Impossible
from kqlib.capacity._linear import Hyperplanes, Polynomials
from kqlib.capacity._risk import CubicBoundary, TwoGaussians, empirical_risk
from kqlib.capacity._selection import ModelSelection, select_model
from kqlib.capacity._shatter import Shattering, ShatterSearch, search_shattered, shatter
from kqlib.capacity._sines import Sines

__all__ = [
    "Circles",
    "CubicBoundary",
    "Family",
    "Hyperplanes",
    "Impossible",
    "ModelSelection",
    "Polynomials",
    "ShatterSearch",
    "Shattering",
    "Sines",
    "TwoGaussians",
    "empirical_risk",
    "growth_table",
    "risk_bound",
    "sauer_bound",
    "search_shattered",
    "select_model",
    "shatter",
    "vc_confidence",
]
