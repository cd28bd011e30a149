"""Three or more classes: what takes them, and what the rest advise."""

import math
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_diabetes, load_iris
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC

import kqlib as kq
from kqlib._numerics import gram_of

X, y = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])[y]


def sample(n, classes):
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=n)
    return rng.normal(size=(n, 3)) + labels[:, None] / classes, labels


@pytest.mark.parametrize(("n", "classes"), [(9, 2), (9, 3), (450, 4), (450, 200)])
@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(3), kq.Gaussian(1), kq.Gaussian(9)])
def test_the_scatters_are_those_of_explicit_feature_vectors(kernel, n, classes):
    points, labels = sample(n, classes)
    K = kernel(points)
    eigenvalues, eigenvectors = np.linalg.eigh(K)
    features = eigenvectors * np.sqrt(eigenvalues.clip(0))
    groups = [features[labels == c] for c in np.unique(labels)]
    centers = [(len(group), group.mean(axis=0)) for group in groups]
    within = sum(np.sum((group - group.mean(axis=0)) ** 2) for group in groups)
    between = sum(size * np.sum((c - features.mean(axis=0)) ** 2) for size, c in centers)
    pairs = [(m * k, (a - b) @ (a - b)) for (m, a), (k, b) in combinations(centers, 2)]
    weights, distances = np.transpose(pairs)

    expected = [within, between, np.average(distances, weights=weights)]
    for given, how in (points, kernel), (K, "precomputed"):
        s = kq.scatter(given, labels.astype(str), how)
        assert_allclose([s.within, s.between, s.center_distance_squared], expected, rtol=1e-8)
        assert kq.csm(given, labels.astype(str), how) == pytest.approx(between / within)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(2), kq.Gaussian(1)])
def test_rounding_is_not_taken_for_scatter(kernel):
    spots = np.array([[0.1, 0.7], [0.3, 0.2], [0.9, 0.4]]).repeat(3, axis=0) + 1000
    assert kq.csm(spots, list("aaabbbccc"), kernel) == math.inf
    assert kq.csm(spots, list("abcabcabc"), kernel) == 0
    with pytest.raises(ValueError, match="0/0"):
        kq.csm(np.full((9, 2), 0.1), list("abcabcabc"), kernel)


def test_data_far_from_the_origin_keep_their_digits():
    assert kq.csm(X + 1e8, y) == pytest.approx(kq.csm(X, y), rel=1e-7)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Gaussian(1)])
def test_the_gram_matrix_is_right_for_every_vector(kernel):
    points, labels = sample(230, 4)
    K = gram_of(points, labels.astype(float), kernel, up_to_shift=False)
    for v in labels, labels == 0, labels == 2, labels > 0, np.ones(230), points[:, 0]:
        assert_allclose(K @ v, kernel(points) @ v, atol=1e-9)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Gaussian(1)])
def test_many_small_classes_take_little_memory(kernel):
    points, _ = sample(2000, 2)
    tracemalloc.start()
    kq.csm(points, np.arange(2000) // 2, kernel)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3e6  # K would take 32 MB, and a column for each class 16 MB


@pytest.mark.parametrize(
    "target", [X[:, 0], pd.Series(X[:, 0], dtype=object), load_diabetes().target[:150].astype(int)]
)
def test_a_continuous_target_is_not_taken_for_classes(target):
    for function in kq.csm, kq.kta, kq.SVM().fit:
        with pytest.raises(ValueError, match=r"continuous values.*threshold") as error:
            function(X, target)
        assert "OneVsOne" not in str(error.value)
    assert kq.csm(X, np.asarray(target).astype(str)) > 0


def test_ids_are_not_taken_for_classes():
    with pytest.raises(ValueError, match="a different label for every point"):
        kq.csm(X[:5], [151, 75, 141, 206, 135])


@pytest.mark.parametrize(
    ("call", "ending"),
    [
        (lambda: kq.SVM().fit(X, y), r"OneVsOneClassifier.*CalibratedClassifierCV"),
        (lambda: kq.kta(X, y), "only kq.csm and kq.scatter take more"),
        (lambda: kq.kta(X, y, centered=True), "only kq.csm and kq.scatter take more"),
        (lambda: kq.fsm(X, y), "only kq.csm and kq.scatter take more"),
        (lambda: kq.gradient(kq.csm, X, y, kq.Linear()), "even for kq.csm"),
        (lambda: kq.monte_carlo(kq.csm, X, y, kq.Linear(), 0.1), "even for kq.csm"),
        (lambda: kq.guaranteed_range(kq.csm, X, y, kq.Linear(), 0.1), "even for kq.csm"),
        (lambda: kq.solve_dual(X @ X.T, y, 1), r"that_label\)\.$"),
        (lambda: kq.roc_study(X, y), r"that_label\)\.$"),
        (lambda: kq.compare_kernels(X, y), r"that_label\)\.$"),
    ],
)
def test_each_refusal_has_advice_that_suits_it(call, ending):
    with pytest.raises(ValueError, match=f"3 different labels: 0, 1, 2. Keep two.*{ending}"):
        call()


def test_one_against_one_agrees_with_libsvm():
    theirs = OneVsOneClassifier(SVC(gamma=0.5, tol=1e-9)).fit(X[::2], NAMES[::2])
    kernel = kq.Gaussian(1)
    for how, table in (kernel, X), ("precomputed", kernel(X, X[::2])):
        ours = OneVsOneClassifier(kq.SVM(how)).fit(table[::2], NAMES[::2])
        assert_array_equal(ours.predict(table), theirs.predict(X))
        assert_allclose(ours.decision_function(table), theirs.decision_function(X), atol=1e-5)


@pytest.mark.parametrize(
    ("wrap", "labels"), [(lambda svm: svm, y == 2), (OneVsOneClassifier, NAMES)]
)
def test_calibrated_probabilities_agree_with_libsvm(wrap, labels):
    ours, theirs = (
        CalibratedClassifierCV(wrap(svm), cv=3).fit(X, labels).predict_proba(X)
        for svm in (kq.SVM(kq.Gaussian(1)), SVC(gamma=0.5, tol=1e-9))
    )
    assert ours.shape == (150, len(set(labels)))
    assert_allclose(ours, theirs, atol=1e-4)
