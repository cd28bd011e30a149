"""The four classifiers that `roc_study` compares by default. They expect standardised features."""

import math
from typing import Any

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier

from kqlib.kernels import Gaussian, Polynomial
from kqlib.svm import SVM

INNER_FOLDS = 3


def contenders(d: int, seed: int | None) -> dict[str, Any]:
    """For d standardised features ‖x‖² is about d, which sets the scale of both kernels."""
    inner = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=seed)

    def tuned(model: Any, grid: list[dict[str, Any]]) -> GridSearchCV:
        return GridSearchCV(model, grid, scoring="roc_auc", cv=inner, error_score="raise")

    # (x·z + d)ᵖ with C/dᵖ is the same SVM as (x·z/d + 1)ᵖ with C.
    Cs, sigmas = [0.1, 1, 10], [round(k * math.sqrt(d), 2) for k in (0.5, 1, 2)]
    polynomials = [{"kernel": [Polynomial(p, d)], "C": [C / d**p for C in Cs]} for p in (2, 3)]
    gaussians = [{"kernel": [Gaussian(sigma) for sigma in sigmas], "C": Cs}]
    network = MLPClassifier(
        (8,), "tanh", solver="lbfgs", max_iter=5000, tol=1e-3, random_state=seed
    )
    return {
        "logistic regression": LogisticRegression(max_iter=1000),
        "neural network": tuned(network, [{"alpha": [0.3, 3]}]),
        "polynomial SVM": tuned(SVM(), polynomials),
        "Gaussian SVM": tuned(SVM(), gaussians),
    }
