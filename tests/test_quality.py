import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kqlib as kq

IRIS = kq.data.iris()
MEASURES = [kq.kta, kq.csm, kq.fsm]


@pytest.mark.parametrize(
    ("X", "kernel", "expected"),
    [
        (IRIS.X, kq.Linear(), [0.0087056222, 0.8854050905, 0.8519930348]),
        (IRIS.X - IRIS.X.mean(axis=0), kq.Linear(), [0.5565784987, 0.8854050905, 0.8519930348]),
        (IRIS.X, kq.Polynomial(2), [0.0284468813, 0.8514237643, 0.9469832296]),
        (IRIS.X, kq.Gaussian(1), [0.2727762555, 0.3521809712, 0.5878157254]),
    ],
)
def test_iris_values(X, kernel, expected):
    assert [m(X, IRIS.y, kernel) for m in MEASURES] == pytest.approx(expected, abs=1e-10)
    from_matrix = [m(kernel(X), IRIS.y, "precomputed") for m in MEASURES]
    assert from_matrix == pytest.approx(expected, abs=1e-10)


def test_iris_scatter():
    s = kq.scatter(IRIS.X, IRIS.y, kq.Linear())
    assert (s.within, s.between) == pytest.approx((74.1464, 65.6496))
    assert s.center_distance_squared == pytest.approx(2.625984)


def test_alignments_published_by_pennylane():
    assert kq.kta([[1, 0.2], [0.2, 1]], [1, -1], "precomputed") == pytest.approx(0.5547002)
    assert kq.kta(IRIS.X[:80], IRIS.y[:80], kq.Gaussian(1)) == pytest.approx(0.33498115929057)


def test_breast_cancer_alignment():
    data = kq.data.breast_cancer().standardized()
    assert kq.kta(data.X, data.y, kq.Gaussian(3)) == pytest.approx(0.30417, abs=5e-6)


def cosine(A, B):
    return np.sum(A * B) / np.sqrt(np.sum(A * A) * np.sum(B * B))


@given(st.integers(0, 10**6), st.integers(2, 9), st.integers(2, 9), st.integers(1, 3))
def test_measures_match_explicit_feature_vectors(seed, positives, negatives, degree):
    X = np.random.default_rng(seed).normal(size=(positives + negatives, 3))
    y = np.repeat([1, -1], [positives, negatives])
    kernel = kq.Polynomial(degree)
    Z = kernel.features(X)
    classes = Z[y > 0], Z[y < 0]
    within = sum(np.sum((c - c.mean(axis=0)) ** 2) for c in classes)
    between = sum(len(c) * np.sum((c.mean(axis=0) - Z.mean(axis=0)) ** 2) for c in classes)
    step = classes[0].mean(axis=0) - classes[1].mean(axis=0)
    spread = sum(np.std(c @ step / np.linalg.norm(step), ddof=1) for c in classes)
    Zc, yc = Z - Z.mean(axis=0), y - y.mean()

    s = kq.scatter(X, y, kernel)
    assert (s.within, s.between) == pytest.approx((within, between))
    assert s.center_distance_squared == pytest.approx(step @ step)
    assert kq.csm(X, y, kernel) == pytest.approx(between / within)
    assert kq.fsm(X, y, kernel) == pytest.approx(spread / np.linalg.norm(step))
    assert kq.kta(X, y, kernel) == pytest.approx(cosine(Z @ Z.T, np.outer(y, y)))
    centered = cosine(Zc @ Zc.T, np.outer(yc, yc))
    assert kq.kta(X, y, kernel, centered=True) == pytest.approx(centered)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Gaussian(1)])
@pytest.mark.parametrize("measure", [kq.csm, kq.fsm, lambda *a: kq.kta(*a, centered=True)])
def test_a_far_shift_changes_nothing(measure, kernel):
    expected = measure(IRIS.X, IRIS.y, kernel)
    assert measure(IRIS.X + 1e8, IRIS.y, kernel) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-100, 1e50])
@pytest.mark.parametrize("measure", MEASURES)
def test_units_change_nothing(measure, scale):
    assert measure(scale * IRIS.X, IRIS.y) == pytest.approx(measure(IRIS.X, IRIS.y))


def test_ideal_data():
    X, y = [[0.1]] * 3 + [[-0.1]] * 3, [1, 1, 1, 0, 0, 0]
    assert [m(X, y) for m in MEASURES] == pytest.approx([1, math.inf, 0])


def test_coinciding_centres():
    assert [m(*kq.data.xor()) for m in MEASURES] == [0, 0, math.inf]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kq.kta(np.zeros((2, 2)), [0, 1]), "all zeros"),
        (lambda: kq.kta([[0.1]] * 3, [0, 1, 1], kq.Polynomial(2), centered=True), "all zeros"),
        (lambda: kq.csm([[0.1]] * 3, [0, 1, 1], kq.Polynomial(2)), "undefined"),
        (lambda: kq.fsm([[0], [1], [2]], [0, 1, 1]), "at least two points in each class"),
    ],
)
def test_undefined_values_are_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()
