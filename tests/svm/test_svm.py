import json
import math
import pickle
from pathlib import Path

import cvxopt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import kqlib as kq

CASES = {c["name"]: c for c in json.loads(Path(__file__).with_name("svm_cases.json").read_text())}
KERNELS = {"linear": kq.Linear, "polynomial": kq.Polynomial, "gaussian": kq.Gaussian}


def fit_case(name):
    case = CASES[name]
    settings = dict(case["kernel"])
    kernel = KERNELS[settings.pop("kind")](**settings)
    return kq.SVM(kernel, case["C"] or math.inf).fit(case["X"], case["y"])


@pytest.mark.parametrize("name", CASES)
def test_inputs_that_break_svm_code(name):
    expect = CASES[name]["expect"]
    if "error" in expect:
        with pytest.raises(ValueError, match=expect["error"]):
            fit_case(name)
    else:
        decision = fit_case(name).decision_function(CASES[name]["X"])
        assert_allclose(decision, expect["decision"], rtol=0, atol=1e-6)


@parametrize_with_checks([kq.SVM(), kq.SVM(kq.Gaussian(1)), kq.SVM(warm_start=True)])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


def test_margin_published_by_mklpy():
    svm = kq.SVM(C=math.inf).fit([[0, 1], [2, 2], [1, 1]], [1, -1, 1])
    assert svm.margin_ == pytest.approx(math.sqrt(2))
    assert_allclose(svm.coef_, [-1, -1])
    assert svm.intercept_ == pytest.approx(3)
    assert svm.support_.tolist() == [1, 2]


def test_agrees_with_libsvm_on_real_data():
    data = kq.data.breast_cancer().standardized()
    ours = kq.SVM(kq.Gaussian(3)).fit(data.X, data.y)
    theirs = SVC(gamma=1 / 18, tol=1e-10).fit(data.X, data.y)
    assert_array_equal(ours.support_, np.sort(theirs.support_))
    assert_allclose(ours.decision_function(data.X), theirs.decision_function(data.X), atol=1e-5)
    assert ours.intercept_ == pytest.approx(theirs.intercept_[0], abs=1e-5)


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(2, 60),
    log_C=st.floats(-5, 4),
    kernel=st.sampled_from([kq.Linear(), kq.Polynomial(3), kq.Gaussian(0.3), kq.Gaussian(3)]),
    repeats=st.booleans(),
)
def test_the_duality_gap_closes(seed, n, log_C, kernel, repeats):
    X, y = kq.data.overlapping(n, seed)
    X, C = X.round() if repeats else X, 10**log_C
    svm = kq.SVM(kernel, C).fit(X, y)
    beta, yf = svm.alpha_ * y, y * svm.decision_function(X)
    w_squared = beta @ kernel(X) @ beta
    primal = w_squared / 2 + C * np.maximum(0, 1 - yf).sum()
    assert primal == pytest.approx(svm.alpha_.sum() - w_squared / 2, rel=1e-6, abs=1e-9 * C)
    assert 0 <= svm.alpha_.min() <= svm.alpha_.max() <= C
    assert abs(beta.sum()) <= 1e-10 * svm.alpha_.sum()
    assert_array_equal(svm.alpha_[yf > 1 + 1e-6], 0)
    assert_array_equal(svm.alpha_[yf < 1 - 1e-6], C)
    assert_allclose(svm.slack_, np.maximum(0, 1 - yf), atol=1e-6)
    assert svm.kkt_residual_ < 1e-6


@pytest.mark.parametrize("scale", [1e-8, 1e-3, 1e3, 1e8])
def test_hard_margin_scales_with_the_data(scale):
    X, y = kq.data.separable()
    plain, scaled = kq.SVM(C=math.inf).fit(X, y), kq.SVM(C=math.inf).fit(scale * X, y)
    assert_array_equal(scaled.support_, plain.support_)
    assert scaled.margin_ / scale == pytest.approx(plain.margin_)


def test_a_point_on_the_edge_that_carries_no_weight_is_no_support_vector():
    svm = kq.SVM(C=math.inf).fit([[0, 0], [2, 0], [2, 1]], [-1, 1, 1])
    assert svm.support_.tolist() == [0, 1]


def test_with_no_free_vector_the_bias_is_the_middle_of_its_range():
    # α = C for all, so w = 0.01·(3 + 7 − 0 − 1) = 0.09, and −1 ≤ b ≤ 1 − 7w.
    svm = kq.SVM(C=0.01).fit([[0], [1], [3], [7]], [-1, -1, 1, 1])
    assert_array_equal(svm.alpha_, 0.01)
    assert svm.intercept_ == pytest.approx((-1 + 1 - 0.63) / 2)


def test_no_direction_means_an_infinite_margin():
    assert kq.SVM().fit(*kq.data.xor()).margin_ == math.inf


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(3), kq.Gaussian(1)])
def test_one_point_in_both_classes_is_not_separable(kernel):
    with pytest.raises(kq.NotSeparableError, match="finite C"):
        kq.SVM(kernel, math.inf).fit([[0, 0], [1, 1], [1, 1], [3, 2]], [0, 0, 1, 1])


def test_function_matrix_and_features_give_one_model():
    (X, y), (new, _) = kq.data.rings(), kq.data.moons()
    kernel = kq.Polynomial(2)
    expected = kq.SVM(kernel).fit(X, y).decision_function(new)
    for other in (
        kq.SVM(lambda A, B: (A @ B.T + 1) ** 2).fit(X, y).decision_function(new),
        kq.SVM("precomputed").fit(kernel(X), y).decision_function(kernel(new, X)),
        kq.SVM().fit(kernel.features(X), y).decision_function(kernel.features(new)),
    ):
        assert_allclose(other, expected, atol=1e-8)


def test_a_precomputed_matrix_can_be_cross_validated():
    X, y = kq.data.moons()
    kernel = kq.Gaussian(1)
    scores = cross_val_score(kq.SVM("precomputed"), kernel(X), y)
    assert_array_equal(scores, cross_val_score(kq.SVM(kernel), X, y))


def test_grid_search_reaches_the_kernels_settings():
    pipeline = make_pipeline(StandardScaler(), kq.SVM(kq.Gaussian(1)))
    grid = {"svm__kernel__sigma": [0.001, 0.7], "svm__C": [1, 10]}
    search = GridSearchCV(pipeline, grid, error_score="raise").fit(*kq.data.rings())
    assert search.best_estimator_[-1].kernel == kq.Gaussian(0.7)
    assert search.best_score_ == 1
    with pytest.raises(ValueError, match="no such setting"):
        kq.SVM().set_params(kernel__sigma=1)


def test_a_fitted_model_survives_pickling_and_new_settings():
    X, y = kq.data.moons()
    svm = kq.SVM(kq.Gaussian(1)).fit(X, y)
    copy = pickle.loads(pickle.dumps(svm)).set_params(kernel=kq.Linear())
    assert_array_equal(copy.decision_function(X), svm.decision_function(X))
    assert not hasattr(copy, "coef_")


def test_a_failed_fit_leaves_no_stale_model():
    svm = kq.SVM(C=math.inf).fit(*kq.data.separable())
    with pytest.raises(kq.NotSeparableError):
        svm.fit(*kq.data.xor())
    with pytest.raises(NotFittedError):
        svm.predict([[0, 0]])


def test_cvxopt_stays_quiet_and_keeps_its_options(capfd):
    before = dict(cvxopt.solvers.options)
    kq.SVM().fit(*kq.data.overlapping())
    assert cvxopt.solvers.options == before
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("C", [0, -1, math.nan, "1", None])
def test_bad_C(C):
    with pytest.raises(ValueError, match="C must be a number above 0"):
        kq.SVM(C=C).fit(*kq.data.xor())


def test_a_float32_matrix_is_not_taken_for_an_invalid_kernel():
    X, y = kq.data.moons()
    K = kq.Linear()(X).astype("float32")
    expected = kq.SVM().fit(X, y).decision_function(X)
    assert_allclose(kq.SVM("precomputed").fit(K, y).decision_function(K), expected, atol=1e-4)
