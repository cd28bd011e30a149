"""Choose among families: structural risk minimisation, cross-validation, AIC and BIC."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler

from kqlib._inputs import as_labels, as_points
from kqlib._progress import tracked
from kqlib.capacity._bound import risk_bound, vc_confidence
from kqlib.capacity._linear import LinearFamily, Polynomials
from kqlib.data import stratified_folds

_MAX_WEIGHTS, _MAX_VALUES = 1_000, 20_000_000
_CRITERIA = ("bound", "CV error", "AIC", "BIC")


@dataclass(frozen=True, eq=False)
class ModelSelection:
    """What `select_model` found."""

    table: pd.DataFrame
    """A row per family: h, R_emp, VC confidence, bound, CV error, AIC and BIC."""
    models: dict[str, Pipeline]
    """For each row, the model fitted to all the data. It predicts ±1."""

    @property
    def best(self) -> dict[str, str | None]:
        """The row that each criterion picks. The bound picks None if it is vacuous in all rows."""
        best: dict[str, str | None] = {name: self.table[name].idxmin() for name in _CRITERIA}
        return best if self.table["bound"].min() < 1 else best | {"bound": None}

    def __repr__(self) -> str:
        return f"{self._rounded().to_string()}\n{self._note()}"

    def _repr_html_(self) -> str:
        return f"{self._rounded().to_html()}<p>{html.escape(self._note())}</p>"

    def _rounded(self) -> pd.DataFrame:
        shown = self.table.astype(object)
        for name in self.table.columns[1:]:
            digits = 1 if name in ("AIC", "BIC") else 3
            shown[name] = [f"{value:.{digits}f}" for value in self.table[name]]
        for criterion, row in self.best.items():
            if row is not None:
                shown.loc[row, criterion] = f"* {shown.loc[row, criterion]}"
        return shown

    def _note(self) -> str:
        note = "* marks each criterion's choice."
        if self.table["bound"].max() >= 1:
            note += " A bound of 1 or more is vacuous."
        return note


def select_model(
    X: ArrayLike,
    y: ArrayLike,
    families: Iterable[LinearFamily] | None = None,
    *,
    eta: float = 0.05,
    folds: int = 5,
    seed: int | None = 0,
    progress: bool = True,
) -> ModelSelection:
    """Fit a logistic model in each family, and score it in four ways. Lower is better.

        bound    = R_emp + vc_confidence(h, n, η)        structural risk minimisation
        CV error = the share of points misclassified while held out
        AIC      = 2h − 2 ln L
        BIC      = h ln n − 2 ln L

    L is the likelihood, and h is both the VC dimension and the number of weights. The families
    are `Polynomials` or `Hyperplanes`, by default the polynomials of degree 1 to 5, less those
    with over 1,000 weights or over 20 million for points × weights.

    The fit maximises L, so R_emp is only near the least in its family. Each bound holds for its
    own family: for all of m families at once, pass eta / m.

    >>> from kqlib import CubicBoundary
    >>> select_model(*CubicBoundary().sample(1000), progress=False).best["bound"]
    'Polynomials(degree=3)'
    """
    X = as_points(X)
    n = len(X)
    _, signs = as_labels(y, n)
    y = signs.astype(int)
    chosen = _named(families, *X.shape)
    splits = stratified_folds(y, folds, seed)
    rows, models = {}, {}
    for name, family in tracked(chosen.items(), "Fitting", show=progress):
        h = family.vc_dimension(X.shape[1])
        confidence = vc_confidence(h, n, eta)
        models[name] = _logistic(family).fit(X, y)
        risk = float(np.mean(models[name].predict(X) != y))
        deviance = 2 * np.logaddexp(0, -y * models[name].decision_function(X)).sum()  # −2 ln L
        mistakes = 0
        for train, test in splits:
            model = _logistic(family).fit(X[train], y[train])
            mistakes += np.sum(model.predict(X[test]) != y[test])
        rows[name] = {
            "h": h,
            "R_emp": risk,
            "VC confidence": confidence,
            "bound": risk_bound(risk, h, n, eta),
            "CV error": mistakes / n,
            "AIC": 2 * h + deviance,
            "BIC": h * math.log(n) + deviance,
        }
    return ModelSelection(pd.DataFrame.from_dict(rows, orient="index"), models)


def _logistic(family: LinearFamily) -> Pipeline:
    """The penalty is slight. It keeps the weights finite when the classes are separable."""
    return make_pipeline(
        FunctionTransformer(lambda X: family._lift(as_points(X))),
        StandardScaler(with_mean=family.bias),
        PolynomialFeatures(family.degree, include_bias=False),
        StandardScaler(with_mean=family.bias),
        LogisticRegression(
            **_penalty(1e-4), fit_intercept=family.bias, solver="newton-cg", tol=1e-7, max_iter=500
        ),
    )


def _penalty(alpha: float) -> dict[str, float]:
    """scikit-learn takes alpha from version 1.10, and C = 1/alpha before that."""
    return {"alpha": alpha} if hasattr(LogisticRegression(), "alpha") else {"C": 1 / alpha}


def _named(families: Iterable[LinearFamily] | None, n: int, d: int) -> dict[str, LinearFamily]:
    """Check the families, and return them by name, in order of VC dimension."""
    if families is None:
        higher = map(Polynomials, range(2, 6))
        families = [Polynomials(1), *(family for family in higher if _fits(family, n, d))]
    listed = list(families) if isinstance(families, Iterable) else []
    if not listed or not all(isinstance(family, LinearFamily) for family in listed):
        raise ValueError(
            "families must be a list of kq.Polynomials(degree) or kq.Hyperplanes(), which can be "
            f"fitted as logistic models, not {families!r}."
        )
    named: dict[str, LinearFamily] = {}
    for family in sorted(listed, key=lambda family: family.vc_dimension(d)):
        h, name = family.vc_dimension(d), repr(family)
        if not _fits(family, n, d):
            advice = (
                "Pass families of lower degree"
                if family.degree > 1
                else "Use fewer features or points"
            )
            raise ValueError(
                f"{name} has {h:,} weights on {d} features. The limit is {_MAX_WEIGHTS:,} weights, "
                f"and {_MAX_VALUES:,} for points × weights. {advice}."
            )
        named[f"{name} #{len(named) + 1}" if name in named else name] = family
    return named


def _fits(family: LinearFamily, n: int, d: int) -> bool:
    """Whether the family is within the limits, on n points with d features."""
    h = family.vc_dimension(d)
    return h <= _MAX_WEIGHTS and n * h <= _MAX_VALUES
