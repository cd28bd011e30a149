"""The checks of the exercises in 01_risk.md."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import ndtr

from kqlib.course import Exercise, Inputs, Mistake, Question, samples


def _rule_and_sample(rng: Generator) -> Inputs:
    k = int(rng.integers(2))
    rule = samples.formula(
        f"np.where(X[:, {k}] > 0, 1, -1)", lambda X: np.where(X[:, k] > 0, 1, -1)
    )
    return {"classifier": rule} | samples.labelled(rng)


def _old_and_new(rng: Generator) -> Inputs:
    """With no near ties, and with a new point on which the city-block distance disagrees."""
    while True:
        y = samples.labels(rng)
        X = samples.points(rng, len(y), 2)
        X_new = samples.points(rng, 4, 2)
        distances = np.sort(cdist(X_new, X), axis=1)
        by_blocks = _nearest_labels(X, y, X_new, "cityblock")
        differ = by_blocks != _nearest_labels(X, y, X_new, "euclidean")
        if differ.any() and np.min(distances[:, 1] - distances[:, 0]) > 0.01:
            return {"X": X, "y": y, "X_new": X_new}


def _nearest_labels(X: NDArray, y: NDArray, X_new: NDArray, metric: Any) -> NDArray:
    return y[cdist(X_new, X, metric).argmin(axis=1)]


EXERCISES = [
    Exercise(
        "error_rate",
        _rule_and_sample,
        lambda classifier, X, y: sum(abs(classifier(X) - y)) / (2 * len(y)),
        [
            Mistake(
                "This is twice the risk",
                "A wrong label differs from the right one by 2, so divide by 2n.",
                lambda classifier, X, y: np.mean(abs(classifier(X) - y)),
            ),
            Mistake(
                "This is the share of right answers",
                "The risk is the share of wrong ones.",
                lambda classifier, X, y: np.mean(classifier(X) == y),
            ),
            Mistake(
                "This is the number of mistakes",
                "Divide by the number of points.",
                lambda classifier, X, y: np.sum(classifier(X) != y),
            ),
            Mistake(
                "Mistakes in opposite directions cancel",
                "Take the absolute value of each difference.",
                lambda classifier, X, y: np.mean(classifier(X) - y) / 2,
            ),
            Mistake(
                "This is half the risk",
                "The ½ in the formula undoes the 2 in |g(x) − y|. A count of mistakes needs no ½.",
                lambda classifier, X, y: np.mean(classifier(X) != y) / 2,
            ),
        ],
        (
            "`classifier(X)` gives all the predictions. Compare them with y.",
            "The mean of an array of True and False is the share of Trues.",
        ),
        points=1,
        replaces=("empirical_risk",),
    ),
    Exercise(
        "threshold_risk",
        lambda rng: {"t": round(rng.uniform(-1, 1), 1), "m": round(rng.uniform(0.5, 2), 1)},
        lambda t, m: (ndtr(t - m) + ndtr(-m - t)) / 2,
        [
            Mistake(
                "The two chances are added, not averaged",
                "Each class makes up only half of the points.",
                lambda t, m: ndtr(t - m) + ndtr(-m - t),
            ),
            Mistake(
                "This counts only the circles' mistakes",
                "Unless t = 0, the squares have a different chance of crossing the threshold.",
                lambda t, m: ndtr(t - m),
            ),
            Mistake(
                "The squares are counted on the wrong side",
                "A square is wrong when it is above t, and `norm.cdf` gives the chance of being "
                "below.",
                lambda t, m: (ndtr(t - m) + ndtr(t + m)) / 2,
            ),
            Mistake(
                "This is the chance of being right",
                "The risk is one minus that.",
                lambda t, m: (ndtr(m - t) + ndtr(m + t)) / 2,
            ),
        ],
        (
            "A circle is wrong when m + noise < t. When is a square wrong?",
            "The circles fail with chance `norm.cdf(t - m)`, and the squares with `1 - norm.cdf(t "
            "+ m)`. Average them.",
        ),
    ),
    Exercise(
        "nearest_label",
        _old_and_new,
        lambda X, y, X_new: _nearest_labels(X, y, X_new, "sqeuclidean"),
        [
            Mistake(
                "These are the positions of the nearest points",
                "Look up their labels in y.",
                lambda X, y, X_new: cdist(X_new, X).argmin(axis=1),
            ),
            Mistake(
                "This finds the farthest point",
                "Use `np.argmin`.",
                lambda X, y, X_new: y[cdist(X_new, X).argmax(axis=1)],
            ),
            Mistake(
                "This adds the gaps without squaring them",
                "The ordinary distance is `np.linalg.norm(a - b)`.",
                lambda X, y, X_new: _nearest_labels(X, y, X_new, "cityblock"),
            ),
            Mistake(
                "This takes one length for the whole table",
                "`np.linalg.norm(X - x, axis=1)` gives one distance for each row.",
                lambda X, y, X_new: [y[0]] * len(X_new),
            ),
        ],
        (
            "For one new point x, `np.linalg.norm(X - x, axis=1)` gives its distance from every "
            "training point.",
            "`np.argmin` of those is the row of the nearest, and y at that row is the answer. "
            "Repeat for each new point.",
        ),
    ),
    Question(
        "answer_best_of_many",
        "b",
        {
            "a": "It would be for one model named in advance. But the test points chose the "
            "winner, so they have become training points of a kind.",
            "b": "The winner is partly the best and partly the luckiest, like the best of the "
            "guessers. An honest mark needs points that had no say in the choice.",
            "c": "Taking the lowest of 500 noisy numbers favours those whose noise was downwards.",
            "d": "The Bayes risk belongs to the distribution. A lucky mark can even fall below it.",
        },
    ),
    Question(
        "answer_perfect_score",
        "c",
        {
            "a": "The nearest-point rule scores 0 on any number of points, and its true risk here "
            "is above 0.2.",
            "b": "It may have, but a straight line that got a million points right would be "
            "excellent.",
            "c": "From a line it would be overwhelming evidence, and from the nearest-point rule "
            "none at all. The capacity decides.",
            "d": "That is the best that any classifier can do, and nothing says that this one "
            "reaches it.",
        },
    ),
]
