"""The checks of the exercises in 16_your_own_data.md."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.stats import rankdata

from kqlib.course import Exercise, Inputs, Mistake, Question


def _table(rng: Generator) -> Inputs:
    """Five kernels by three measures, with no tie in any column."""
    columns = [rng.choice(np.arange(1, 100), 5, replace=False) for _ in range(3)]
    return {"scores": np.column_stack(columns) / 100}


def _ranks(scores: NDArray, signs: list[int]) -> NDArray:
    return rankdata(scores * signs, axis=0).mean(axis=1)


EXERCISES = [
    Exercise(
        "mean_ranks",
        _table,
        lambda scores: _ranks(scores, [-1, -1, 1]),
        [
            Mistake(
                "FSM is ranked the wrong way round",
                "For FSM, lower is better.",
                lambda scores: _ranks(scores, [-1, -1, -1]),
            ),
            Mistake(
                "KTA and CSM are ranked the wrong way round",
                "For those two, higher is better.",
                lambda scores: _ranks(scores, [1, 1, 1]),
            ),
            Mistake(
                "The ranks start at 0",
                "The best kernel has rank 1.",
                lambda scores: _ranks(scores, [-1, -1, 1]) - 1,
            ),
            Mistake(
                "`argsort` gives the order, not the ranks",
                "It says which kernel comes first. Apply it twice to learn where each kernel "
                "comes.",
                lambda scores: (scores * [-1, -1, 1]).argsort(axis=0).mean(axis=1) + 1,
            ),
        ],
        (
            "Flip the sign of the first two columns, so that lower is better in all three.",
            "A kernel's rank in a column is 1 plus the number of entries that beat its own.",
        ),
    ),
    Question(
        "answer_proven",
        "c",
        {
            "a": "The verdict is about one measure, and a measure can be misled.",
            "b": "The box covers errors in measuring these points. Other points are outside it.",
            "c": "The true values are somewhere in the box, and the lead holds everywhere in the "
            "box.",
            "d": "Each measure gets its own verdict, and they often pick different winners.",
        },
    ),
]
