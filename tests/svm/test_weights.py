"""Weights on points and on classes, and the constant model that a rare class can lead to."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

import kqlib as kq

KERNELS = [kq.Linear(), kq.Polynomial(3), kq.Gaussian(0.4), kq.Gaussian(3), np.inner]
X, Y = kq.data.overlapping(150)
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, 150)


def awkward_sample(seed, n, repeats):
    """With `repeats`, many rows are equal, and some of those are in both classes."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n, 3))
    y = np.where(points[:, 0] + rng.normal(size=n) > 0.5, 1, -1)
    counts = rng.integers(0, 4, n)
    y[:2], counts[:2] = (-1, 1), 1
    return (2 * points).round() / 2 if repeats else points, y, counts


samples = st.builds(awkward_sample, st.integers(0, 10**6), st.integers(2, 160), st.booleans())


@given(samples, st.sampled_from(KERNELS), st.floats(-4, 3), st.sampled_from(["auto", "qp"]))
def test_the_duality_gap_closes_with_any_weights(sample, kernel, log_C, solver):
    points, y, counts = sample
    weights = counts * WEIGHTS[np.arange(len(y)) % 150]
    caps = 10**log_C * weights
    svm = kq.SVM(kernel, 10**log_C, solver=solver).fit(points, y, weights)
    beta, yf = svm.alpha_ * y, y * svm.decision_function(points)
    w_squared = beta @ kernel(points, points) @ beta
    primal = w_squared / 2 + caps @ np.maximum(0, 1 - yf)
    assert primal == pytest.approx(
        svm.alpha_.sum() - w_squared / 2, rel=1e-6, abs=1e-7 * caps.sum()
    )
    assert np.all((svm.alpha_ >= 0) & (svm.alpha_ <= caps))
    assert abs(beta.sum()) <= 1e-10 * svm.alpha_.sum()
    assert_array_equal(svm.alpha_[yf > 1 + 1e-6], 0)
    assert_array_equal(svm.alpha_[yf < 1 - 1e-6], caps[yf < 1 - 1e-6])
    assert_allclose(svm.slack_, np.maximum(0, 1 - yf), atol=1e-6)
    assert_allclose(kernel(points, points) @ beta + svm.intercept_, y * yf, atol=1e-6)


@given(samples, st.sampled_from(KERNELS[:3]), st.sampled_from([0.01, 1, 100]))
def test_a_whole_weight_is_that_many_rows_in_the_plain_qp(sample, kernel, C):
    points, y, counts = sample
    weighted = kq.SVM(kernel, C).fit(points, y, counts)
    many, labels = points.repeat(counts, axis=0), y.repeat(counts)
    repeated = kq.SVM(kernel, C).fit(many, labels)
    assert_allclose(
        weighted.decision_function(X[:, [0, 1, 1]]),
        repeated.decision_function(X[:, [0, 1, 1]]),
        atol=1e-6,
    )
    K = kernel(many)
    beta = kq.solve_dual(K, labels, C) * labels
    optimum = weighted.alpha_.sum() - 2 / weighted.margin_**2
    assert beta @ labels - beta @ K @ beta / 2 == pytest.approx(optimum, rel=1e-6)


@given(samples, st.sampled_from(["auto", "qp"]))
def test_a_hard_margin_knows_only_which_weights_are_zero(sample, solver):
    points, y, counts = sample
    svm, used = kq.SVM(kq.Gaussian(0.4), math.inf, solver=solver), counts > 0
    if {*map(tuple, points[used & (y > 0)])} & {*map(tuple, points[used & (y < 0)])}:
        with pytest.raises(kq.NotSeparableError):
            svm.fit(points, y, counts)
        return
    yf = y * svm.fit(points, y, counts).decision_function(points)
    assert yf[used].min() == pytest.approx(1)
    assert_allclose(yf[svm.support_], 1, atol=1e-6)
    assert_array_equal(svm.alpha_[~used], 0)
    assert svm.alpha_.sum() == pytest.approx(4 / svm.margin_**2)


@pytest.mark.parametrize(
    ("class_weight", "sample_weight"),
    [(None, WEIGHTS), ("balanced", None), ({"b": 5}, None), ({"a": 0.5, "b": 2}, WEIGHTS)],
)
def test_weights_agree_with_libsvm(class_weight, sample_weight):
    labels = np.where((Y > 0) & (np.arange(150) % 2 == 0), "b", "a")
    ours = kq.SVM(kq.Gaussian(1), 2, class_weight=class_weight).fit(X, labels, sample_weight)
    theirs = SVC(gamma=0.5, C=2, class_weight=class_weight, tol=1e-10).fit(X, labels, sample_weight)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_balancing_counts_a_weight_as_that_many_rows():
    points, y, counts = awkward_sample(0, 90, repeats=False)
    svm = kq.SVM(kq.Gaussian(1), class_weight="balanced")
    expected = svm.fit(points.repeat(counts, axis=0), y.repeat(counts)).decision_function(points)
    assert_allclose(svm.fit(points, y, counts).decision_function(points), expected, atol=1e-9)


def test_a_precomputed_matrix_takes_zero_weights_and_repeated_rows():
    points, y, counts = awkward_sample(1, 120, repeats=True)
    kernel = kq.Gaussian(1)
    expected = kq.SVM(kernel).fit(points, y, counts)
    found = kq.SVM("precomputed").fit(kernel(points), y, counts)
    assert_allclose(found.decision_function(kernel(points)), expected.decision_function(points))


def test_a_warm_start_follows_a_change_of_weights():
    warm = kq.SVM(kq.Gaussian(1), warm_start=True)
    for weights in WEIGHTS, WEIGHTS * (WEIGHTS > 1), None, WEIGHTS[::-1]:
        scores = kq.SVM(kq.Gaussian(1)).fit(X, Y, weights).decision_function(X)
        assert_allclose(warm.fit(X, Y, weights).decision_function(X), scores, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "weights", "message"),
    [
        ({}, -WEIGHTS, "sample_weight is -.* at position 0"),
        ({}, np.append(WEIGHTS[1:], math.nan), "nan at position 149"),
        ({}, WEIGHTS[1:], "must be 150 numbers"),
        ({}, ["heavy"] * 150, "must hold numbers"),
        ({}, Y > 0, "class -1 has a weight of zero"),
        ({"class_weight": {1: 0}}, None, "class 1 has a weight of zero"),
        ({"class_weight": {1: -2}}, None, "class_weight is -2"),
        ({"class_weight": {"yes": 2}}, None, "not in class_weight"),
        ({"class_weight": "even"}, None, "must be None, 'balanced'"),
        ({"class_weight": np.array([1, 2])}, None, "must be None, 'balanced'"),
        ({"solver": "smo"}, None, "solver must be 'auto' or 'qp'"),
    ],
)
def test_bad_weights_and_settings_are_named(settings, weights, message):
    with pytest.raises(ValueError, match=message):
        kq.SVM(**settings).fit(X, Y, weights)


def rare_class(seed, n=400):
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) < n // 20, 1, -1)
    return rng.normal(size=(n, 2)) + [1.5, 0] * (y[:, None] > 0), y


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(1), np.inner])
def test_when_w_is_zero_the_scores_are_exactly_constant(kernel, seed):
    points, y = rare_class(seed)
    svm = kq.SVM(kernel, C=0.1).fit(points, y)
    assert svm.margin_ == math.inf
    (score,) = set(svm.decision_function(np.vstack([points, 1e9 * points])))
    assert score == svm.intercept_ == pytest.approx(-1)


@pytest.mark.parametrize("seed", range(3))
def test_a_comparison_finds_the_auc_that_a_rare_class_allows(seed):
    points, y = rare_class(seed)
    best = np.mean(points[y > 0, :1] > points[y < 0, 0])  # the first feature alone
    result = kq.compare_kernels(points, y, [kq.Linear(), kq.Gaussian(3)])
    assert_allclose(result.table["AUC"], best, atol=0.06)
