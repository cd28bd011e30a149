import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import kqlib as kq
from kqlib.capacity._selection import _penalty

PROBLEMS = [kq.TwoGaussians(), kq.TwoGaussians(0.5), kq.CubicBoundary(), kq.CubicBoundary(0.5)]


def test_vc_confidence_values():
    assert kq.vc_confidence(100, 10_000) == pytest.approx(0.251836, abs=1e-6)
    assert kq.vc_confidence(1000, 10_000) == pytest.approx(0.632465, abs=1e-6)
    assert kq.vc_confidence(3731, 10_000) < 1 < kq.vc_confidence(3732, 10_000)
    assert kq.risk_bound(0.25, 1, 2, eta=0.5) == pytest.approx(
        0.25 + math.sqrt(0.5 + math.log(32) / 2)
    )


def test_more_capacity_never_gives_a_better_bound():
    bounds = [kq.risk_bound(0, h, 20) for h in [*range(1, 200), math.inf]]
    assert bounds == sorted(bounds)
    assert 1 < bounds[19] < bounds[20] == math.inf


@pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
@pytest.mark.parametrize("model", [kq.SVM(), KNeighborsClassifier(1)], ids=["line", "1-NN"])
def test_true_risk_is_the_error_on_a_large_sample(problem, model):
    model.fit(*problem.sample(20))
    risk, n = problem.true_risk(model), 100_000
    error = kq.empirical_risk(model, *problem.sample(n, seed=1))
    assert abs(risk - error) < 4 * math.sqrt(risk * (1 - risk) / n)
    assert risk > problem.bayes_risk


@pytest.mark.parametrize("seed", range(5))
def test_the_exact_risk_agrees_with_integration(seed):
    problem = kq.TwoGaussians()
    line = LogisticRegression().fit(*problem.sample(12, seed))
    exact, integrated = problem.true_risk(line), problem.true_risk(line.predict)
    assert 0 < abs(exact - integrated) < 0.001


def test_weights_that_do_not_explain_the_predictions_are_ignored():
    class Contrary(kq.SVM):
        def predict(self, X):
            return -super().predict(X)

    problem = kq.TwoGaussians()
    risks = [problem.true_risk(model.fit(*problem.sample(50))) for model in (Contrary(), kq.SVM())]
    assert sum(risks) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("noise", [0.01, 0.1, 2])
def test_the_best_classifier_has_the_bayes_risk(noise):
    clouds, cubic = kq.TwoGaussians(noise), kq.CubicBoundary(noise)
    risk = clouds.true_risk(lambda X: np.sign(X @ clouds.mean))
    assert risk == pytest.approx(clouds.bayes_risk, abs=0.001)
    risk = cubic.true_risk(lambda X: np.where(X[:, 1] > cubic.boundary(X[:, 0]), 1, -1))
    assert risk == pytest.approx(cubic.bayes_risk, abs=0.001)


@pytest.mark.parametrize("problem", PROBLEMS[::2], ids=repr)
def test_a_larger_sample_extends_a_smaller_one(problem):
    assert_array_equal(problem.sample(50, seed=3)[0][:10], problem.sample(10, seed=3)[0])
    assert not np.array_equal(problem.sample(10, seed=3)[0], problem.sample(10, seed=4)[0])


def test_the_cubic_wins_and_every_bound_holds():
    problem = kq.CubicBoundary()
    result = kq.select_model(*problem.sample(2000))
    assert result.table["h"].tolist() == [3, 6, 10, 15, 21]
    assert result.best["bound"] == result.best["BIC"] == "Polynomials(degree=3)"
    for name, model in result.models.items():
        assert problem.true_risk(model) < result.table.loc[name, "bound"] < 0.5
    assert "vacuous" not in repr(result)


@pytest.mark.parametrize("bias", [True, False])
def test_a_row_agrees_with_a_separate_fit(bias):
    X, y = kq.TwoGaussians().sample(200)
    X += 0.5
    Z = np.column_stack([X, np.ones(200)]) if bias else X
    h = Z.shape[1]
    fit = minimize(lambda w: np.log1p(np.exp(-y * (Z @ w))).sum(), np.zeros(h))
    risk, confidence = np.mean(y * (Z @ fit.x) < 0), kq.vc_confidence(h, 200, 0.01)
    plain = LogisticRegression(**_penalty(1e-9), fit_intercept=bias, tol=1e-8)
    held_out = cross_val_predict(plain, X, y, cv=StratifiedKFold(4, shuffle=True, random_state=7))
    expected = [h, risk, confidence, risk + confidence, np.mean(held_out != y)]
    expected += [2 * h + 2 * fit.fun, h * math.log(200) + 2 * fit.fun]
    words = np.where(y > 0, "yes", "no")
    result = kq.select_model(X, words, [kq.Hyperplanes(bias)], eta=0.01, folds=4, seed=7)
    assert_allclose(result.table.iloc[0], expected, rtol=1e-6)


def test_a_vacuous_bound_picks_nothing():
    result = kq.select_model(*kq.data.rings(12), [kq.Polynomials(4), kq.Polynomials(2)])
    assert result.table["h"].tolist() == [6, 15]
    assert result.table["bound"].iloc[1] == math.inf
    assert result.best["bound"] is None and result.best["AIC"] == "Polynomials(degree=2)"
    assert "vacuous" in repr(result)


def test_families_with_one_name_keep_their_rows():
    families = [kq.Hyperplanes(features=lambda X: X), kq.Hyperplanes(features=lambda X: X**2)]
    result = kq.select_model(*kq.data.rings(), families)
    assert result.table["R_emp"].iloc[0] > result.table["R_emp"].iloc[1] == 0
    assert "&lt;lambda&gt;" in result._repr_html_()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kq.vc_confidence(0, 10), "h must be"),
        (lambda: kq.vc_confidence(math.nan, 10), "h must be"),
        (lambda: kq.vc_confidence(3, 0), "n must be"),
        (lambda: kq.vc_confidence(3, 10, eta=95), "between 0 and 1"),
        (lambda: kq.risk_bound(12, 3, 10), "from 0 to 1"),
        (lambda: kq.TwoGaussians(0), "noise must be"),
        (lambda: kq.CubicBoundary().sample(0), "n must be"),
        (lambda: kq.TwoGaussians().true_risk(kq.SVM), "fitted model"),
        (lambda: kq.TwoGaussians().true_risk(kq.SVM()), "not fitted"),
        (lambda: kq.TwoGaussians().true_risk(lambda X: X[:, 0]), "predictions must be -1 or"),
        (lambda: kq.empirical_risk(np.sign, [[1], [2]], [0, 1]), "y must be -1 or"),
        (lambda: kq.select_model(*kq.data.rings(), [kq.Circles()]), "logistic"),
        (lambda: kq.select_model(*kq.data.rings(), kq.Polynomials(2)), "must be a list"),
        (lambda: kq.select_model(*kq.data.xor()), "has only 2"),
        (lambda: kq.select_model(np.eye(30), [0, 1] * 15, [kq.Polynomials(3)]), "lower degree"),
        (lambda: kq.select_model(np.eye(30, 1000), [0, 1] * 15), "1,000 weights.*fewer features"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_the_default_families_stop_at_the_highest_degree_within_the_limits():
    cancer = kq.data.breast_cancer()
    result = kq.select_model(cancer.X[::4], cancer.y[::4], folds=2)
    assert result.table["h"].tolist() == [11, 66, 286]  # degree 4 has 1,001 weights
