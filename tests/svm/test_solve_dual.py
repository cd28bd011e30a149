"""The plain QP of lesson 06, and its place in `SVM.fit`."""

import math

import cvxopt
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

import kqlib as kq
from kqlib import svm as svm_module

X, Y = kq.data.moons()
KERNELS = [kq.Linear(), kq.Polynomial(3), kq.Gaussian(1)]


def objective(K, y, alpha):
    return alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2


@pytest.fixture
def matrices_given(monkeypatch):
    """The P of each call to cvxopt."""
    seen, qp = [], cvxopt.solvers.qp
    monkeypatch.setattr(cvxopt.solvers, "qp", lambda P, *a, **k: seen.append(P) or qp(P, *a, **k))
    return seen


@pytest.mark.parametrize("C", [10, math.inf])
def test_two_support_vectors_2_apart_share_the_load(C):
    points = np.array([[0, 0], [2, 0], [5, 1]])
    assert_allclose(kq.solve_dual(points @ points.T, [0, 1, 1], C), [0.5, 0.5, 0], atol=1e-6)


@pytest.mark.parametrize("kernel", KERNELS)
def test_it_agrees_with_libsvm(kernel):
    theirs = SVC(C=3, kernel="precomputed", tol=1e-9).fit(kernel(X), Y)
    alpha = np.zeros(len(Y))
    alpha[theirs.support_] = np.abs(theirs.dual_coef_[0])
    assert_allclose(kq.solve_dual(kernel(X), Y, 3), alpha, atol=1e-3)


@given(st.integers(0, 10**6), st.sampled_from(KERNELS), st.integers(-12, 12), st.integers(-4, 4))
def test_at_any_scale_it_is_right_or_says_that_it_failed(seed, kernel, C_power, X_power):
    points, y = kq.data.moons(16, seed=seed)
    points, C = points * 10.0**X_power, 10.0**C_power
    K = kernel(points)
    try:
        alpha = kq.solve_dual(K, y, C)
    except ValueError as error:
        assert "did not reach the optimum" in str(error)
        assert abs(C_power) > 2 or abs(X_power) > 0
    else:
        best = kq.SVM(kernel, C).fit(points, y)
        optimum = best.alpha_.sum() - 2 / best.margin_**2
        assert objective(K, y, alpha) == pytest.approx(optimum, rel=1e-4)


@pytest.mark.parametrize(
    ("K", "y", "C", "message"),
    [
        (X @ X.T, np.roll(Y, 7), math.inf, "classes overlap"),
        (X, Y, 1, "K must be the square matrix"),
        (X @ X.T, Y[1:], 1, "K has 60 rows but y has 59"),
        (X @ X.T, Y, 0, "C must be"),
        ([[1, 2], [2, 1]], [0, 1], 1, "not positive semidefinite"),
        ([[2, 1], [0, 2]], [0, 1], 1, "differs from"),
        ([[1, math.nan], [0, 1]], [0, 1], 1, "K holds NaN"),
        (np.broadcast_to(0.0, (2001, 2001)), [], 1, "limited to 2,000 points"),
    ],
)
def test_bad_input_is_named(K, y, C, message):
    with pytest.raises(ValueError, match=message):
        kq.solve_dual(K, y, C)


@pytest.mark.parametrize("kernel", [*KERNELS, lambda A, B: A @ B.T])
def test_a_small_fit_gives_cvxopt_the_lessons_own_P(kernel, matrices_given):
    kq.SVM(kernel, C=3).fit(X, Y)
    (P,) = matrices_given
    assert_allclose(np.array(P), np.outer(Y, Y) * kernel(X, X))


def test_so_does_a_small_hard_margin(matrices_given):
    kq.SVM(C=math.inf).fit(*kq.data.separable())
    assert [type(P) for P in matrices_given] == [cvxopt.matrix]


@pytest.mark.parametrize(
    ("data", "C"), [(kq.data.moons(300), 1), ((X + 1e6, Y), 1), ((X, Y), 1e-9), ((X, Y), 1e9)]
)
def test_a_large_or_badly_scaled_fit_does_not(data, C, matrices_given):
    kq.SVM(C=C).fit(*data)
    assert [callable(P) for P in matrices_given] == [True]


@pytest.mark.parametrize("kernel", KERNELS)
def test_if_the_plain_qp_fails_the_fit_is_the_same(kernel, monkeypatch):
    def fails(K, y, C):
        raise ValueError

    expected = kq.SVM(kernel, 3).fit(X, Y)
    monkeypatch.setattr(svm_module, "solve_dual", fails)
    found = kq.SVM(kernel, 3).fit(X, Y)
    assert_array_equal(found.support_, expected.support_)
    assert_allclose(found.decision_function(X), expected.decision_function(X), rtol=0, atol=1e-9)
