"""Data for the lessons: toy sets as pairs (X, y), and real sets with their measurement errors."""

from kqlib._released import forwarding
from kqlib.data._dataset import Dataset
from kqlib.data._dataset import Indices as Indices
from kqlib.data._dataset import stratified_folds as stratified_folds
from kqlib.data._real import breast_cancer, diabetes, iris
from kqlib.data._toy import (
    bowl,
    four_tables,
    interval,
    moons,
    on_circle,
    on_ray,
    outlier,
    overlapping,
    rings,
    separable,
    square_grid,
    stretched,
    wave,
    xor,
)

__getattr__, __dir__ = forwarding(__name__)  # for read_table, which is in kqlib.tables

__all__ = [
    "Dataset",
    "bowl",
    "breast_cancer",
    "diabetes",
    "four_tables",
    "interval",
    "iris",
    "moons",
    "on_circle",
    "on_ray",
    "outlier",
    "overlapping",
    "read_table",
    "rings",
    "separable",
    "square_grid",
    "stretched",
    "wave",
    "xor",
]
