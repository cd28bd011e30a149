"""Gradients, the estimates built on them, and Monte Carlo."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import kqlib as kq

IRIS = kq.data.iris()
MEASURES = [kq.kta, kq.csm, kq.fsm]
KERNELS = [kq.Linear(), kq.Polynomial(2), kq.Polynomial(3, 0), kq.Gaussian(1), kq.Gaussian(20)]
LINE = [[0.0, 1], [2, 0], [4, 1], [7, 3]], [-1, -1, 1, 1]


def sample(n, d):
    y = np.where(np.arange(n) % 3, 1, -1)
    return np.random.default_rng(n).normal(size=(n, d)) + 0.5 * y[:, None], y


def difference(measure, X, y, kernel, direction, h=1e-5):
    return (measure(X + h * direction, y, kernel) - measure(X - h * direction, y, kernel)) / (2 * h)


def laplacian(A, B):
    return np.exp(-cdist(A, B, "cityblock"))


@pytest.mark.parametrize("kernel", [*KERNELS, laplacian])
@pytest.mark.parametrize("measure", MEASURES)
def test_gradient_matches_finite_differences(measure, kernel):
    for n, d in (7, 2), (5, 6):
        X, y = sample(n, d)
        expected = [difference(measure, X, y, kernel, e.reshape(n, d)) for e in np.eye(n * d)]
        assert_allclose(kq.gradient(measure, X, y, kernel).ravel(), expected, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("kernel", [*KERNELS, kq.Gaussian(0.03)])
@pytest.mark.parametrize("measure", MEASURES)
def test_gradient_across_many_tiles(measure, kernel):
    X, y = sample(530, 2)
    direction = np.random.default_rng(0).normal(size=X.shape)
    expected = difference(measure, X, y, kernel, direction, h=1e-6)
    assert np.sum(kq.gradient(measure, X, y, kernel) * direction) == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize(
    ("scale", "shift", "kernel"),
    [(1, 0, kq.Polynomial(3)), (1, 1e7, kq.Gaussian(1)), ([1e3, 1, 1e-6, 0], 0, kq.Gaussian(50))],
)
@pytest.mark.parametrize("measure", MEASURES)
def test_a_users_kernel_gets_numerical_derivatives(measure, scale, shift, kernel):
    X = IRIS.X * scale + shift
    expected = kq.gradient(measure, X, IRIS.y, kernel)
    found = kq.gradient(measure, X, IRIS.y, lambda A, B: kernel(A, B))
    assert_allclose(found, expected, atol=1e-7 * np.abs(expected).max())


def test_numerical_derivatives_near_the_edge_of_a_kernels_domain():
    X, y = np.array([[0.001], [1], [4], [9]]), [0, 0, 1, 1]

    def roots(A, B):
        return np.sqrt(A @ B.T)

    expected = kq.gradient(kq.csm, np.sqrt(X), y, kq.Linear()) / (2 * np.sqrt(X))
    assert_allclose(kq.gradient(kq.csm, X, y, roots), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="sigma may be too large"):
        kq.monte_carlo(kq.csm, X, y, roots, 0.1, seed=0)


def test_a_gradient_that_overflows_is_an_error():
    with pytest.raises(ValueError, match="too large for floating point"):
        kq.gradient(kq.kta, *LINE, kq.Gaussian(1e-310))


@pytest.mark.parametrize("scale", [1e-100, 1e50])
@pytest.mark.parametrize("measure", MEASURES)
def test_units_change_nothing(measure, scale):
    for kernel, scaled in (kq.Linear(), kq.Linear()), (kq.Gaussian(1), kq.Gaussian(scale)):
        expected = kq.first_order_std(measure, IRIS.X, IRIS.y, kernel, 0.1)
        found = kq.first_order_std(measure, scale * IRIS.X, IRIS.y, scaled, scale * 0.1)
        assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("measure", "X", "kernel", "message"),
    [
        (kq.csm, [[0], [0], [1], [1]], kq.Linear(), "single spot"),
        (kq.fsm, [[0], [0], [1], [2]], kq.Gaussian(1), "no variance"),
        (kq.fsm, [[0], [3], [1], [2]], kq.Linear(), "centres coincide"),
        (kq.kta, [[0, 1], [0, 2], [1, 3], [2, 5]], laplacian, "not smooth in column 0"),
    ],
)
def test_no_derivative_is_an_error_and_monte_carlo_still_works(measure, X, kernel, message):
    with pytest.raises(ValueError, match=f"{message}.*kq.monte_carlo"):
        kq.gradient(measure, X, [0, 0, 1, 1], kernel)
    result = kq.monte_carlo(measure, X, [0, 0, 1, 1], kernel, 0.1, samples=10, seed=0)
    assert result.std > 0
    assert not result.first_order_holds
    assert "no derivative" in repr(result)
    assert "nan" not in repr(result)


@pytest.mark.parametrize("measure", [kq.kta, kq.csm])
def test_a_level_point_is_no_quiet_zero(measure):
    with pytest.warns(UserWarning, match="first order sees no change"):
        assert kq.first_order_std(measure, *kq.data.xor(), kq.Linear(), 0.1) == 0
    with pytest.raises(ValueError, match="nothing to share"):
        kq.error_shares(measure, *kq.data.xor(), kq.Linear(), delta=0.1)


@pytest.mark.parametrize("measure", MEASURES)
def test_first_order_range_is_that_of_the_corners_of_a_tiny_box(measure):
    (X, y), kernel, delta = LINE, kq.Gaussian(2), np.array([1e-6, 3e-6])
    corners = [X + np.reshape(signs, (4, 2)) * delta for signs in product([-1, 1], repeat=8)]
    values = [measure(corner, y, kernel) for corner in corners]
    found = kq.first_order_range(measure, X, y, kernel, delta)
    assert tuple(found) == pytest.approx((min(values), max(values)), abs=1e-4 * found.width)


@pytest.mark.parametrize("measure", MEASURES)
def test_first_order_holds_for_small_errors(measure):
    problem = (measure, IRIS.X, IRIS.y, kq.Gaussian(1), [0.001, 0.004, 0.002, 0])
    result = kq.monte_carlo(*problem, seed=0)
    assert result.first_order_std == kq.first_order_std(*problem)
    assert result.std == pytest.approx(result.first_order_std, rel=0.07)
    assert result.first_order_holds


def test_real_errors_shift_the_mean_by_twice_the_first_order_spread():
    data = kq.data.breast_cancer().standardized()
    result = kq.monte_carlo(kq.kta, data.X, data.y, kq.Gaussian(3), data.sigma, 200, seed=0)
    assert result.first_order_std == pytest.approx(0.004563, abs=1e-6)
    assert result.shift == pytest.approx(-0.010, abs=0.001)
    assert "do not trust" in repr(result)


def test_monte_carlo_repeats_with_a_seed_and_is_exact_without_errors():
    a, b, c = (kq.monte_carlo(kq.csm, *LINE, kq.Linear(), 0.1, 5, seed) for seed in (1, 1, 2))
    assert_array_equal(a.values, b.values)
    assert a.mean != c.mean
    for data in LINE, kq.data.xor():
        exact = kq.monte_carlo(kq.fsm, *data, kq.Linear(), 0, samples=7)
        assert (exact.mean, exact.std, exact.shift) == (kq.fsm(*data), 0, 0)


def test_a_share_is_what_an_exact_measurement_would_remove():
    problem, errors = (kq.fsm, *LINE, kq.Polynomial(2)), np.arange(1, 9).reshape(4, 2) / 100
    without_feature, without_point = errors * [0, 1], errors * [[1], [1], [0], [1]]
    kept = kq.first_order_std(*problem, without_feature) / kq.first_order_std(*problem, errors)
    assert kq.error_shares(*problem, sigma=errors).per_feature[0] == pytest.approx(1 - kept**2)
    less, full = (kq.first_order_range(*problem, e).width for e in (without_point, errors))
    assert kq.error_shares(*problem, delta=errors).per_point[2] == pytest.approx(1 - less / full)


def test_errors_per_feature_and_per_cell_agree():
    forms = [0.1, [0.1, 0.1], pd.Series([0.1, 0.1]), pd.DataFrame(np.full((4, 2), 0.1))]
    assert len({kq.first_order_std(kq.kta, *LINE, kq.Linear(), form) for form in forms}) == 1


@pytest.mark.parametrize(
    "function",
    [kq.first_order_std, kq.first_order_range, kq.monte_carlo, kq.guaranteed_range, kq.exact_range],
)
@pytest.mark.parametrize(
    ("measure", "kernel", "errors", "message"),
    [
        ("kta", kq.Linear(), 0.1, "measure must be"),
        (kq.kta, "precomputed", 0.1, "Pass the points"),
        (kq.kta, "rbf", 0.1, "kernel must be"),
        (kq.kta, kq.Polynomial(2, -9), 0.1, "not positive semidefinite"),
        (kq.csm, kq.Polynomial(500), 0.1, "too large"),
        (kq.kta, kq.Linear(), -1, "is -1.0. .* cannot be negative"),
        (kq.kta, kq.Linear(), [0, math.nan], "nan for column 1"),
        (kq.kta, kq.Linear(), [[0, 0]] * 3 + [[math.inf, 0]], "inf at row 3, column 0"),
        (kq.kta, kq.Linear(), [1, 2, 3, 4], "2 numbers .* shape is"),
        (kq.kta, kq.Linear(), None, "one number"),
        (kq.kta, kq.Linear(), "small", "one number"),
        (kq.kta, kq.Linear(), [[1, 2], [3]], "one number"),
    ],
)
def test_bad_input_is_named(function, measure, kernel, errors, message):
    with pytest.raises(ValueError, match=message):
        function(measure, *LINE, kernel, errors)


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (kq.monte_carlo, {"sigma": 1, "samples": 1}, "samples must be"),
        (kq.monte_carlo, {"sigma": 1, "samples": 10**12}, "samples is limited"),
        (kq.monte_carlo, {"sigma": 1, "seed": -1}, "seed must be"),
        (kq.error_shares, {}, "either sigma"),
        (kq.error_shares, {"sigma": 1, "delta": 1}, "either sigma"),
        (kq.exact_range, {"delta": 1, "tol": 0}, "tol must be"),
        (kq.exact_range, {"delta": 1, "time_limit": -1}, "time_limit must be"),
        (kq.exact_range, {"delta": 1, "max_boxes": 0}, "max_boxes must be"),
    ],
)
def test_bad_options_are_named(function, options, message):
    with pytest.raises(ValueError, match=message):
        function(kq.kta, *LINE, kq.Linear(), **options)


def test_a_spread_that_is_a_quarter_off_is_not_trusted():
    X, y = kq.data.separable(8, seed=2)
    result = kq.monte_carlo(kq.kta, X, y, kq.Gaussian(2), 1, samples=300, seed=0)
    assert 0.7 < result.std / result.first_order_std < 0.8
    assert not result.first_order_holds
