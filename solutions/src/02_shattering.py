"""The checks of the exercises in 02_shattering.md."""

from itertools import product
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator
from numpy.typing import NDArray

from kqlib import Circles
from kqlib.course import Exercise, Inputs, Mistake, Question, samples, views


def _by_counting_in_binary(n: int) -> list[list[int]]:
    numerals = [f"{k:0{n}b}" for k in range(2**n)]
    return [[1 if digit == "1" else -1 for digit in numeral] for numeral in numerals]


def _sorted_rows(result: Any, inputs: Inputs) -> dict[str, Any]:
    rows = views.as_numbers(list(result))  # the answer may be a generator
    return {"The rows, sorted": sorted(tuple(row) for row in rows)}


def _general_position(rng: Generator) -> Inputs:
    """d + 2 points in d dimensions, of which no d + 1 lie on one hyperplane."""
    while True:
        d = int(rng.integers(2, 4))
        X = samples.points(rng, d + 2, d).round()
        rows = np.column_stack([X, np.ones(d + 2)])
        determinants = [np.linalg.det(np.delete(rows, i, axis=0)) for i in range(d + 2)]
        if np.abs(determinants).min() > 0.5:  # they are whole numbers, so none is 0
            return {"X": X}


def _radon_coefficients(X: NDArray) -> NDArray:
    """A λ with Σλᵢxᵢ = 0 and Σλᵢ = 0: the last right singular vector of those equations."""
    equations = np.vstack([X.T, np.ones(len(X))])
    return np.linalg.svd(equations).Vh[-1]


def _either_way_round(result: Any, inputs: Inputs) -> dict[str, NDArray]:
    y = views.as_numbers(result).ravel()
    flipped = y * np.sign(y[-1])
    if not set(abs(y)) <= {0, 1}:  # the λ themselves, which are known only up to a factor
        flipped /= abs(y[-1])
    return {"The labels, flipped if need be to end with +1": flipped}


def _rings(rng: Generator) -> Inputs:
    """Labels that change 0, 1 or 2 times on the way out from the origin."""
    n = 5
    angle = rng.uniform(0, 2 * np.pi, n)
    radius = rng.permutation(n) + 1.0
    n_changes = int(rng.choice([0, 1, 1, 2, 2]))
    change_at = rng.choice(np.arange(1.5, n), n_changes, replace=False)
    changes_passed = np.sum(radius[:, None] > change_at, axis=1)
    y = rng.choice([-1, 1]) * (-1.0) ** changes_passed
    X = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return {"X": X.round(1), "y": y}


def _one_beyond_the_other(X: NDArray, y: NDArray) -> bool:
    plus, minus = norm(X[y > 0], axis=1), norm(X[y < 0], axis=1)
    return bool(plus.min() > minus.max() or minus.min() > plus.max())


EXERCISES = [
    Exercise(
        "all_labellings",
        lambda rng: {"n": int(rng.integers(2, 9))},
        _by_counting_in_binary,
        [
            Mistake(
                "These labels are 0 and 1",
                "Use −1 and +1.",
                lambda n: list(product([0, 1], repeat=n)),
            ),
            Mistake(
                "Labellings that differ only in order are missing",
                "It matters which point gets which label, so you need `itertools.product`.",
                lambda n: [[-1] * k + [1] * (n - k) for k in range(n + 1)],
            ),
        ],
        (
            "Each of the n points has two choices, whatever the others choose. That is a Cartesian "
            "product.",
            "`itertools.product([-1, 1], repeat=n)` lists them. Put `list(...)` round it.",
        ),
        view=_sorted_rows,
        n_cases=3,
        points=1,
        replaces=("shatter",),
    ),
    Exercise(
        "radon_labels",
        _general_position,
        lambda X: np.sign(_radon_coefficients(X)),
        [
            Mistake(
                "These are the λ themselves",
                "The labels are their signs.",
                lambda X: _radon_coefficients(X),
            ),
            Mistake(
                "The last point has the wrong sign",
                "Its term moves to the right-hand side of the equations, so it needs a minus "
                "there.",
                lambda X: np.sign(_radon_coefficients(X)) * np.append(np.ones(len(X) - 1), -1),
            ),
            Mistake(
                "The equation Σλ = 0 is missing",
                "Without it there are more unknowns than equations. Add a row of ones under `X.T`.",
                lambda X: np.linalg.solve(X[:-1].T, -X[-1]),
            ),
            Mistake(
                "The last point's label is missing",
                "Its λ is the 1 that you fixed. Append it.",
                lambda X: np.sign(_radon_coefficients(X))[:-1],
            ),
        ],
        (
            "Stack a row of ones under `X.T`. That gives a table M with one column per point, and "
            "you need M λ = 0.",
            "With the last λ equal to 1, the others solve `M[:, :-1] @ others = -M[:, -1]`. Append "
            "the 1 and take signs.",
        ),
        view=_either_way_round,
        points=3,
        replaces=("shatter", "Hyperplanes.separate"),
    ),
    Exercise(
        "circle_separates",
        _rings,
        lambda X, y: bool(Circles(signed=True).separate(X, y)),
        [
            Mistake(
                "The positive side may be inside too",
                "This is the first family, which is always positive outside.",
                lambda X, y: bool(Circles().separate(X, y)),
            ),
            Mistake(
                "A labelling with one class is refused",
                "A very large or very small circle produces it.",
                lambda X, y: len(set(y)) == 2 and _one_beyond_the_other(X, y),
            ),
            Mistake(
                "One class may be empty",
                "Then it has no nearest or farthest point. Such a labelling is always possible.",
                _one_beyond_the_other,
            ),
            Mistake(
                "The points are not sorted",
                "Count the changes of label in order of distance from the origin.",
                lambda X, y: np.sum(y[1:] != y[:-1]) <= 1,
            ),
        ],
        (
            "Walk outwards from the origin and note the labels that you pass. How often may they "
            "change?",
            "`y[np.argsort(np.linalg.norm(X, axis=1))]` lists them in that order. Count the places "
            "where neighbours differ.",
        ),
        n_cases=30,
        replaces=("Circles",),
    ),
    Question(
        "answer_five_points",
        "d",
        {
            "a": "That needs every arrangement of five to fail. Lines fail on three points in a "
            "row, and their VC dimension is still 3.",
            "b": "That would also need four points that are shattered, and a proof that no five "
            "are.",
            "c": "That needs five points that are shattered.",
            "d": "Another arrangement of five, or of five hundred, might be shattered. One failure "
            "proves nothing, while one success proves a lower bound.",
        },
    ),
    Question(
        "answer_dimension_ten",
        "c",
        {
            "a": "The sine family has one parameter and infinite VC dimension. The two numbers "
            "need not agree.",
            "b": "It shatters at least one set of 10. Others, such as points in a row, may defeat "
            "it.",
            "c": "Otherwise those 11 would be shattered, and the VC dimension would be at least "
            "11.",
            "d": "A line can classify a million points correctly, if their labels happen to suit "
            "it.",
        },
    ),
]
