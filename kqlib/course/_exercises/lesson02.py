from itertools import product
from typing import Any

import numpy as np
from numpy.linalg import norm

from kqlib._inputs import Array
from kqlib.capacity import Circles
from kqlib.course._exercise import Exercise, Mistake
from kqlib.course._exercises._samples import (
    Rng,
    points,
)
from kqlib.course._outcome import Inputs, as_numbers
from kqlib.course._question import Question


def _sorted_rows(result: Any, inputs: Inputs) -> dict[str, Any]:
    return {"The rows, sorted": sorted(map(tuple, as_numbers(list(result))))}


def _general_position(rng: Rng) -> Inputs:
    while True:
        d = int(rng.integers(2, 4))
        X = points(rng, d + 2, d).round()
        rows = np.column_stack([X, np.ones(d + 2)])
        if min(abs(np.linalg.det(np.delete(rows, i, axis=0))) for i in range(d + 2)) > 0.5:
            return {"X": X}


def _dependence(equations: Array) -> Array:
    return np.linalg.svd(equations)[2][-1]


def _either_way_round(result: Any, inputs: Inputs) -> dict[str, Array]:
    y = as_numbers(result).ravel()
    return {
        "The labels, flipped if need be to end with +1": y
        * np.sign(y[-1])
        / (1 if set(abs(y)) <= {0, 1} else abs(y[-1]))
    }


def _rings(rng: Rng) -> Inputs:
    """Labels that change 0, 1 or 2 times on the way out from the origin."""
    n = 5
    angle, radius = rng.uniform(0, 2 * np.pi, n), rng.permutation(n) + 1.0
    cuts = rng.choice(np.arange(1.5, n), int(rng.choice([0, 1, 1, 2, 2])), replace=False)
    y = rng.choice([-1, 1]) * (-1.0) ** np.sum(radius[:, None] > cuts, axis=1)
    return {"X": (radius * [np.cos(angle), np.sin(angle)]).T.round(1), "y": y}


def _one_beyond_the_other(X: Array, y: Array) -> bool:
    plus, minus = norm(X[y > 0], axis=1), norm(X[y < 0], axis=1)
    return bool(plus.min() > minus.max() or minus.min() > plus.max())


EXERCISES = [
    Exercise(
        "all_labellings",
        lambda rng: {"n": int(rng.integers(2, 9))},
        lambda n: [[1 if k >> i & 1 else -1 for i in range(n)] for k in range(2**n)],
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
        lambda X: np.sign(_dependence(np.vstack([X.T, np.ones(len(X))]))),
        [
            Mistake(
                "These are the λ themselves",
                "The labels are their signs.",
                lambda X: _dependence(np.vstack([X.T, np.ones(len(X))])),
            ),
            Mistake(
                "The last point has the wrong sign",
                "Its term moves to the right-hand side of the equations, so it needs a minus "
                "there.",
                lambda X: (
                    np.sign(_dependence(np.vstack([X.T, np.ones(len(X))])))
                    * np.append(np.ones(len(X) - 1), -1)
                ),
            ),
            Mistake(
                "The equation Σλ = 0 is missing",
                "Without it there are more unknowns than equations. Add a row of ones under `X.T`.",
                lambda X: np.linalg.solve(X[:-1].T, -X[-1]),
            ),
            Mistake(
                "The last point's label is missing",
                "Its λ is the 1 that you fixed. Append it.",
                lambda X: np.sign(_dependence(np.vstack([X.T, np.ones(len(X))])))[:-1],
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
