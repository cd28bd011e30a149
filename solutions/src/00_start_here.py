"""The checks of the exercises in 00_start_here.md."""

import numpy as np
from numpy.random import Generator

from kqlib.course import Exercise, Inputs, Mistake, Question, samples


def _two_labellings(rng: Generator) -> Inputs:
    y = samples.labels(rng).astype(int)
    return {"y": y, "predicted": samples.labels(rng, len(y)).astype(int)}


EXERCISES = [
    Exercise(
        "count_mistakes",
        _two_labellings,
        lambda y, predicted: len(y) - sum(y == predicted),
        [
            Mistake(
                "This counts the right answers",
                "Count the places where the two arrays differ.",
                lambda y, predicted: np.sum(y == predicted),
            ),
            Mistake(
                "This is the share of mistakes, not their number",
                "Add them up instead of taking the mean.",
                lambda y, predicted: np.mean(y != predicted),
            ),
            Mistake(
                "Each mistake is counted twice",
                "The labels are −1 and +1, so they differ by 2.",
                lambda y, predicted: np.sum(np.abs(y - predicted)),
            ),
            Mistake(
                "This marks the mistakes but does not count them",
                "Add up the array: True counts as 1.",
                lambda y, predicted: y != predicted,
            ),
        ],
        (
            "`y != predicted` compares the arrays place by place, and gives True or False for "
            "each.",
            "`np.sum` of an array of True and False counts the Trues.",
        ),
        points=1,
    ),
    Question(
        "answer_far_point",
        "c",
        {
            "a": "A method built on class averages would do that, because every point pulls on an "
            "average. Try it in the first picture and watch the line.",
            "b": "The band's width is set by the points that touch it, and this one does not.",
            "c": "Only the ringed points hold the band in place. The others may move as they like, "
            "as long as they stay out of it.",
            "d": "Rings mark the points that touch the band, and this one is moving away from it.",
        },
    ),
]
