"""Data for the lessons: toy sets as pairs (X, y), and real sets with their measurement errors."""

from kqlib.data._dataset import Dataset
from kqlib.data._dataset import Indices as Indices
from kqlib.data._dataset import stratified_folds as stratified_folds
from kqlib.data._real import breast_cancer, diabetes, iris
from kqlib.data._table.read import read_table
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
