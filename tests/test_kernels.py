import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise

import kqlib as kq

X, Y = np.random.default_rng(0).normal(size=(2, 7, 3))


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        (kq.Linear(), pairwise.linear_kernel),
        (kq.Polynomial(3, 0.5), lambda a, b: pairwise.polynomial_kernel(a, b, 3, 1, 0.5)),
        (kq.Gaussian(2), lambda a, b: pairwise.rbf_kernel(a, b, gamma=1 / 8)),
    ],
)
def test_kernels_agree_with_scikit_learn(kernel, theirs):
    assert_allclose(kernel(X, Y[:4]), theirs(X, Y[:4]))
    assert_allclose(kernel(X), theirs(X, X))


@pytest.mark.parametrize("offset", [0, 1, 2.5])
@pytest.mark.parametrize("degree", [1, 2, 3, 5])
def test_polynomial_features_give_the_kernel(degree, offset):
    kernel = kq.Polynomial(degree, offset)
    assert_allclose(kernel.features(X) @ kernel.features(Y).T, kernel(X, Y), atol=1e-10)
    assert kernel.features(X).shape == (7, kernel.n_features(3))


def test_linear_features_are_a_copy_of_the_points():
    features = kq.Linear().features(X)
    assert_allclose(features, X)
    assert not np.shares_memory(features, X)


def test_gaussian_is_accurate_far_from_the_origin():
    assert_allclose(kq.Gaussian(1)(X + 1e8), kq.Gaussian(1)(X), atol=1e-7)


def test_large_integers_do_not_overflow():
    assert kq.Polynomial(3, 0)([[10**6]])[0, 0] == pytest.approx(1e36)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kq.Gaussian(0), "sigma must be a finite number above 0"),
        (lambda: kq.Gaussian(float("nan")), "sigma"),
        (lambda: kq.Gaussian("1"), "sigma"),
        (lambda: kq.Polynomial(0), "degree must be a whole number"),
        (lambda: kq.Polynomial(2.5), "degree"),
        (lambda: kq.Polynomial(2, float("inf")), "offset"),
        (lambda: kq.Polynomial(2, -1).features(X), "no feature map"),
        (lambda: kq.Polynomial(9).features(np.ones((2, 107))), "The limit is"),
        (lambda: kq.Linear()(X, [[1, 2]]), "X has 3 features but Y has 2"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(4), kq.Gaussian(3)])
def test_valid_kernels_pass_mercers_test_at_any_scale(kernel, scale):
    points = scale * np.random.default_rng(1).normal(size=(80, 2))
    assert kq.mercer_test(points, kernel)


def test_float32_rounding_is_no_failure():
    points = np.random.default_rng(1).normal(size=(80, 2)).astype("float32")
    assert kq.mercer_test(points @ points.T, "precomputed")


@pytest.mark.parametrize("scale", [1e-200, 1e-12, 1, 1e12])
def test_a_failure_comes_with_its_proof(scale):
    K = scale * kq.Polynomial(2, -4)(X)
    result = kq.mercer_test(K, "precomputed")
    assert not result
    assert result.witness @ K @ result.witness / result.eigenvalues[0] == pytest.approx(1)
    assert result.eigenvalues[0] < 0


def test_an_unsymmetric_matrix_fails():
    result = kq.mercer_test([[2, 1], [0, 2]], "precomputed")
    assert not result.passed
    assert "differs" in repr(result)
