"""Cross-validated ROC curves, and the areas under them."""

import html
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from kqlib._inputs import Array, as_labels, as_points, require_at_most
from kqlib._numerics import MAX_POINTS
from kqlib._progress import interruptible, tracked
from kqlib._words import without_math
from kqlib.data import Indices, stratified_folds
from kqlib.kernels import Gaussian, Polynomial
from kqlib.svm import SVM

__all__ = ["RocCurve", "RocStudy", "roc_study"]

INNER_FOLDS = 3  # for tuning the default models, within the training part of a fold


@dataclass(frozen=True, eq=False)
class RocCurve:
    """The mean of the folds' ROC curves. Its area is the mean of their AUCs."""

    fpr: Array
    """False positive rates from 0 to 1. Each comes twice: the foot and the top of a step."""
    tpr: Array
    tpr_std: Array
    folds: tuple[tuple[Array, Array], ...]
    """Each fold's own (fpr, tpr)."""

    def __repr__(self) -> str:
        area = np.trapezoid(self.tpr, self.fpr)
        return f"Mean ROC curve of {len(self.folds)} folds, with area {area:.3f}"


@dataclass(frozen=True, eq=False)
class RocStudy:
    """What `roc_study` found. Every score comes from a model that had not seen the point."""

    auc: pd.DataFrame
    """A row per fold and a column per model."""
    curves: dict[str, RocCurve]
    scores: pd.DataFrame
    """A row per point and a column per model. Higher means more positive."""
    fold: Indices
    """The fold in which each point was held out."""
    models: dict[str, tuple[Pipeline, ...]]
    """Each fold's fitted scaler and model. A tuned one has `[-1].best_params_`."""
    positive: Any
    """The label that counts as positive."""

    @property
    def table(self) -> pd.DataFrame:
        """A row per model: the AUC's mean, standard deviation, least and greatest over folds."""
        return self.auc.agg(["mean", "std", "min", "max"]).T

    def __repr__(self) -> str:
        return f"{self._title()}\n{self.table.to_string(float_format='{:.3f}'.format)}"

    def _repr_html_(self) -> str:
        table = self.table.to_html(float_format="{:.3f}".format)
        return without_math(f"<p>{html.escape(self._title())}</p>{table}")

    def _title(self) -> str:
        sizes = f"{len(self.auc)} folds of {len(self.fold)} points"
        return f"AUC over {sizes} (positive label: {self.positive})"


def roc_study(
    X: ArrayLike,
    y: ArrayLike,
    models: Mapping[str, Any] | None = None,
    *,
    folds: int = 5,
    seed: int | None = 0,
    progress: bool = True,
) -> RocStudy:
    """Compare classifiers on the same stratified folds, by the area under the ROC curve.

        AUC = P(f(x⁺) > f(x⁻)) + ½ P(f(x⁺) = f(x⁻))     for a random positive and negative point

    `models` maps names to scikit-learn classifiers. By default they are logistic regression, a
    neural network, and polynomial and Gaussian SVMs, the last three tuned over a small grid.
    Features are standardised, and any tuning is done, on the training part of each fold alone.

    The folds share training points, so their spread is a guide and not a confidence interval.

    >>> from kqlib import SVM, data
    >>> roc_study(*data.overlapping(100), {"line": SVM()}, progress=False)
    AUC over 5 folds of 100 points (positive label: 1)
          mean   std   min   max
    line 0.920 0.051 0.870 0.990
    """
    X = as_points(X)
    classes, signs = as_labels(y, len(X))
    y = signs.astype(int)
    splits = stratified_folds(y, folds, seed)
    if models is None:
        _require_room_to_tune(y, splits)
        models = default_models(X.shape[1], seed)
    _require_classifiers(models)

    scores = {name: np.empty(len(y)) for name in models}
    fitted: dict[str, tuple[Pipeline, ...]] = dict.fromkeys(models, ())
    fold = np.empty(len(y), dtype=np.intp)
    jobs = list(product(enumerate(splits), models))
    for (k, (train, test)), name in tracked(jobs, "ROC study", show=progress):
        model = make_pipeline(StandardScaler(), _seeded_copy(models[name], seed))
        try:
            with interruptible():
                model.fit(X[train], y[train])
            scores[name][test] = scores_of(model, X[test])
        except ValueError as error:
            raise ValueError(f"The model {name!r} failed in fold {k}: {error}") from error
        fitted[name] += (model,)
        fold[test] = k

    tests = [test for _, test in splits]
    auc, curves = {}, {}
    for name, score in scores.items():
        auc[name] = [roc_auc_score(y[test], score[test]) for test in tests]
        curves[name] = _mean_curve([roc_curve(y[test], score[test])[:2] for test in tests])
    return RocStudy(
        auc=pd.DataFrame(auc).rename_axis("fold"),
        curves=curves,
        scores=pd.DataFrame(scores),
        fold=fold,
        models=fitted,
        positive=classes.tolist()[1],
    )


def default_models(d: int, seed: int | None) -> dict[str, Any]:
    """The four classifiers that `roc_study` compares by default, for d standardised features.

    With such features ‖x‖² is about d, which sets the scale of both kernels.
    """
    inner = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=seed)

    def tuned(model: Any, grid: list[dict[str, Any]]) -> GridSearchCV:
        return GridSearchCV(model, grid, scoring="roc_auc", cv=inner, error_score="raise")

    Cs = [0.1, 1, 10]
    # (x·z + d)ᵖ with C/dᵖ is the same SVM as (x·z/d + 1)ᵖ with C.
    polynomials = [{"kernel": [Polynomial(p, d)], "C": [C / d**p for C in Cs]} for p in (2, 3)]
    sigmas = [round(factor * math.sqrt(d), 2) for factor in (0.5, 1, 2)]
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


def _seeded_copy(model: Any, seed: int | None) -> Any:
    """An unfitted copy, which gets the study's seed wherever it has none of its own."""
    settings = model.get_params()
    unset = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    return clone(model).set_params(**dict.fromkeys(unset, seed))


def scores_of(model: Pipeline, X: Array) -> Array:
    """The model's score for each point. Higher means more positive."""
    # Score each distinct point once. Otherwise rounding could give two copies of a point slightly
    # different scores, and the AUC would count a tie as a win or a loss.
    rows, row_of_point = np.unique(X, axis=0, return_inverse=True)
    if hasattr(model, "decision_function"):
        scores = model.decision_function(rows)
    else:
        scores = model.predict_proba(rows)[:, 1]
    if not np.isfinite(scores).all():
        raise ValueError("some of its scores are NaN or infinite. Check its settings.")
    return scores[row_of_point.ravel()]


def _mean_curve(curves: list[tuple[Array, Array]]) -> RocCurve:
    """Average the heights just before and just after each corner of any of the curves."""
    corners = np.unique(np.concatenate([fpr for fpr, _ in curves]))
    heights = []
    for fpr, tpr in curves:
        # At a vertical step, interp gives the last height. Read backwards, it gives the first.
        top = np.interp(corners, fpr, tpr)
        foot = np.interp(-corners, -fpr[::-1], tpr[::-1])
        heights.append(np.column_stack([foot, top]).ravel())
    mean = np.mean(heights, axis=0)
    std = np.std(heights, axis=0, ddof=1)
    return RocCurve(corners.repeat(2), mean, std, tuple(curves))


def _require_room_to_tune(y: NDArray[Any], splits: list[tuple[Indices, Indices]]) -> None:
    require_at_most(MAX_POINTS, len(y), "An ROC study of the default models")
    rarest = min(np.sum(y[train] == sign) for train, _ in splits for sign in (-1, 1))
    if rarest < INNER_FOLDS:
        raise ValueError(
            f"Tuning the models needs {INNER_FOLDS} training points of each class in every fold, "
            f"and one fold has {rarest}. Add points, or pass models that need no tuning."
        )


def _require_classifiers(models: Mapping[str, Any]) -> None:
    if not (isinstance(models, Mapping) and models):
        raise ValueError(
            f"models must map names to classifiers, as in {{'SVM': kq.SVM()}}, not {models!r}."
        )
    for name, model in models.items():
        scored = hasattr(model, "decision_function") or hasattr(model, "predict_proba")
        if isinstance(model, type) or not (scored and hasattr(model, "get_params")):
            raise ValueError(
                f"The model {name!r} must be a scikit-learn classifier with decision_function or "
                f"predict_proba, such as kq.SVM(kq.Gaussian(1)), not {model!r}."
            )
