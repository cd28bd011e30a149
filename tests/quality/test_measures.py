import math
import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tqdm import tqdm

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
        (lambda: kq.csm([[0.1]] * 3, [0, 1, 1]), "undefined"),
        (lambda: kq.kta([[0.1]] * 3, [0, 1, 1], centered=True), "all zeros"),
        (lambda: kq.fsm(1e-170 * IRIS.X, IRIS.y), "too small"),
        (lambda: kq.fsm([[0], [1], [2]], [0, 1, 1]), "at least two points in each class"),
    ],
)
def test_undefined_values_are_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def sample(n, d=3):
    rng = np.random.default_rng(0)
    y = np.where(rng.random(n) < 0.4, 1, -1)
    return rng.normal(size=(n, d)) + 0.5 * y[:, None], y


def from_whole_matrix(K, y):
    """KTA, CSM, FSM and centred KTA, by the shortest route."""
    same = y[:, None] == y
    P, H, w = np.eye(len(y)) - same / same.sum(0), np.eye(len(y)) - 1 / len(y), y / same.sum(0)
    between = np.sum(y > 0) * np.sum(y < 0) / len(y) * (w @ K @ w)
    spread = sum(np.std((K @ w)[y == label], ddof=1) for label in (1, -1))
    centered = cosine(H @ K @ H, np.outer(H @ y, H @ y))
    return [cosine(K, np.outer(y, y)), between / np.sum(P * K), spread / (w @ K @ w), centered]


@pytest.mark.parametrize(
    "kernel",
    [kq.Linear(), kq.Polynomial(3), *map(kq.Gaussian, [0.02, 1, 30]), lambda A, B: A @ B.T + 1],
)
def test_many_tiles_give_the_values_of_the_whole_matrix(kernel):
    X, y = sample(600)
    values = [m(X, y, kernel) for m in MEASURES] + [kq.kta(X, y, kernel, centered=True)]
    assert values == pytest.approx(from_whole_matrix(kernel(X, X), y), rel=1e-9)


@pytest.mark.parametrize("measure", [kq.csm, kq.fsm])
def test_kernels_that_are_nearly_linear_keep_their_digits(measure):
    """Both a very wide Gaussian and a polynomial far from the origin are close to a plane."""
    X, y = sample(300, d=1)
    assert measure(X, y, kq.Gaussian(1e9)) == pytest.approx(measure(X, y))
    assert measure(X + 1e8, y, kq.Polynomial(3)) == pytest.approx(measure(X, y))


def test_a_huge_feature_hides_no_small_one():
    X, y = [[1, 1e9], [1.5, -1e9], [-1, -1e9], [-1.5, 1e9]], [1, 1, 0, 0]
    assert kq.fsm(X, y) == pytest.approx(kq.fsm(np.array(X)[:, :1], y))
    assert kq.kta(IRIS.X + 1e8, IRIS.y) == pytest.approx(2.625984 / 16e16, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    "kernel", [kq.Linear(), kq.Polynomial(2), kq.Gaussian(0.1), kq.Gaussian(9)]
)
def test_degenerate_data_are_recognised_across_tiles(kernel):
    y = np.arange(900) % 3 > 0
    assert kq.csm(np.where(y[:, None], [0.1, 0.7], [0.3, 1.1]), y, kernel) == math.inf
    X, _ = sample(400)
    assert kq.fsm(np.vstack([X, X[::-1]]) + 0.1, np.arange(800) < 400, kernel) == math.inf


@pytest.mark.parametrize(("n", "kernel"), [(3_000, kq.Gaussian(1)), (30_000, kq.Linear())])
def test_the_matrix_is_never_stored(n, kernel):
    X, y = sample(n)
    tracemalloc.start()
    kq.gradient(kq.kta, X, y, kernel)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * n**2 / 10


def test_only_slow_jobs_show_progress(monkeypatch, capsys):
    X, y = sample(600)
    quiet = kq.kta(X, y, kq.Gaussian(1))
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("kqlib._progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(
        "kqlib._progress.tqdm", partial(tqdm, disable=False)
    )  # conftest.py turns bars off
    assert kq.kta(X, y, kq.Gaussian(1)) == quiet
    assert "Kernel values" in capsys.readouterr().err
