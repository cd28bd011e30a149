"""Big fits, warm starts, limits, and what happens when the solver cannot be exact."""

import decimal
import math
import pickle
import tracemalloc

import cvxopt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from tqdm import tqdm

import kqlib as kq
from kqlib._numerics.solver import problem
from kqlib._numerics.solver.matrix import Budget
from kqlib._numerics.solver.space import space_of
from kqlib._numerics.solver.start import cold_start

KERNELS = [kq.Linear(), kq.Polynomial(3), kq.Gaussian(1)]


def assert_optimal(svm, X, y):
    """The KKT conditions, from the public attributes alone."""
    alpha, yf = svm.alpha_, y * svm.decision_function(X)
    assert 0 <= alpha.min() <= alpha.max() <= svm.C
    assert abs(alpha @ y) <= 1e-12 * alpha.sum()
    assert yf[alpha < svm.C].min(initial=1) > 1 - 1e-6
    assert yf[alpha > 0].max() < 1 + 1e-6


def assert_f_is_the_kernel_sum(svm, X, y):
    f = svm.kernel(X, svm.support_vectors_) @ (svm.alpha_ * y)[svm.support_] + svm.intercept_
    assert_allclose(svm.decision_function(X), f, rtol=0, atol=1e-7)


def clouds(n, d, gap):
    y = np.where(np.arange(n) % 3, 1, -1)
    return np.random.default_rng(0).normal(size=(n, d)) + gap / 2 * y[:, None] / np.sqrt(d), y


@pytest.fixture
def qp_sizes(monkeypatch):
    """The number of points in each problem that cvxopt is given."""
    sizes, qp = [], cvxopt.solvers.qp

    def spy(P, q, *args, **kwargs):
        sizes.append(len(q))
        return qp(P, q, *args, **kwargs)

    monkeypatch.setattr(cvxopt.solvers, "qp", spy)
    return sizes


@pytest.mark.parametrize(
    ("n", "d", "gap", "kernel"),
    [
        (1500, 2, 2, kq.Linear()),
        (1500, 2, 2, kq.Polynomial(3)),
        (60, 200, 2, kq.Linear()),
        (400, 30, 2, kq.Polynomial(2)),
        (900, 2, 2, kq.Gaussian(2)),
        (600, 20, 5, kq.Gaussian(4)),
        (400, 20, 1, kq.Gaussian(2)),
    ],
    ids=["features", "expanded", "wide", "unexpanded", "low rank", "few vectors", "all vectors"],
)
@pytest.mark.parametrize("C", [1e-4, 10])
def test_every_route_reaches_the_optimum_from_cvxopt(n, d, gap, kernel, C, qp_sizes):
    X, y = clouds(n, d, gap)
    svm = kq.SVM(kernel, C).fit(X, y)
    assert qp_sizes
    assert_optimal(svm, X, y)
    assert_f_is_the_kernel_sum(svm, X, y)


@pytest.mark.parametrize("kernel", KERNELS)
def test_cvxopt_alone_comes_close(kernel):
    """The active-set method would mend a wrong QP, so look at the QP's own answer."""
    X, y = kq.data.moons()
    K = space_of(kernel, X).matrix(X, Budget(math.inf, tqdm(disable=True)))
    alpha = cold_start(K, y.astype(float), 3.0)
    assert_allclose(alpha, kq.SVM(kernel, 3).fit(X, y).alpha_, atol=1e-3)


@pytest.mark.parametrize("labels", ["moons", "noise"])
def test_a_linear_fit_builds_no_square_matrix(labels):
    X, y = kq.data.moons(12_000)
    if labels == "noise":  # w = 0, so every point of the larger class lies on the margin
        y = np.where(np.arange(len(y)) % 10, 1, -1)
    tracemalloc.start()
    svm = kq.SVM().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert_optimal(svm, X, y)


@pytest.mark.parametrize(
    ("kernel", "C", "scale", "shift"),
    [
        (kq.Linear(), 1, [1e8, 1e-3], 0),
        (kq.Linear(), 1e14, 1, [1.7e9, 0]),
        (kq.Polynomial(3), 1, 1000, 0),
        (kq.Polynomial(3), 1, 10, 2000),
    ],
)
def test_many_badly_scaled_points(kernel, C, scale, shift):
    X, y = kq.data.moons(1000)
    X = X * scale + shift
    assert_optimal(kq.SVM(kernel, C).fit(X, y), X, y)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(3)])
def test_real_data_in_their_own_units(kernel):
    data = kq.data.breast_cancer(all_features=True)
    assert_optimal(kq.SVM(kernel).fit(data.X, data.y), data.X, data.y)


@pytest.mark.parametrize("scale", [2.0**-200, 2.0**-30, 2.0**30, 2.0**200])
@pytest.mark.parametrize("C", [1e-15, 1])
def test_w_follows_a_change_of_units(scale, C):
    X, y = (part[5:] for part in kq.data.overlapping())
    plain, scaled = kq.SVM(C=C).fit(X, y), kq.SVM(C=C / scale**2).fit(scale * X, y)
    assert_array_equal(scaled.support_, plain.support_)
    assert_allclose(scaled.coef_ * scale, plain.coef_, rtol=1e-9)
    assert scaled.margin_ / scale == pytest.approx(plain.margin_)


@pytest.mark.parametrize("gap", [1e-3, 1e-7, 1e-11])
def test_a_narrow_hard_margin_is_found_and_an_overlap_as_narrow_is_not(gap):
    X, y = np.array([[0, 0], [0, 1], [-1, 0.5], [gap, 0.25], [1, 0]]), [-1, -1, -1, 1, 1]
    assert kq.SVM(C=math.inf).fit(X, y).margin_ == pytest.approx(gap, rel=1e-9, abs=0)
    X[3, 0] = -gap
    with pytest.raises(kq.NotSeparableError):
        kq.SVM(C=math.inf).fit(X, y)


@pytest.mark.parametrize("shift", [0, 0.1, 1000.3, 1.7e9])
def test_points_in_line_but_for_rounding_are_not_separable(shift):
    with pytest.raises(kq.NotSeparableError):
        kq.SVM(C=math.inf).fit(kq.data.on_ray(3) + shift, [1, -1, 1])


def test_a_users_kernel_can_be_not_separable_too():
    with pytest.raises(kq.NotSeparableError):
        kq.SVM(lambda A, B: A @ B.T, math.inf).fit(*kq.data.overlapping())


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [0.01, 10, 1e4])
def test_dragging_a_point_needs_no_cvxopt(kernel, C, qp_sizes):
    X, y = kq.data.moons()
    grid, warm = 2 * kq.data.square_grid(), kq.SVM(kernel, C, warm_start=True).fit(X, y)
    for position in np.linspace([-2, -1], [2, 1], 8):
        X[0] = position
        qp_sizes.clear()
        warm.fit(X, y)
        assert not qp_sizes
        cold = kq.SVM(kernel, C).fit(X, y)
        assert_allclose(warm.decision_function(grid), cold.decision_function(grid), atol=1e-6)


def test_a_start_is_cold_unless_asked_and_able(qp_sizes):
    kq.SVM().fit(*kq.data.moons(20)).fit(*kq.data.moons(20))
    kq.SVM(warm_start=True).fit(*kq.data.moons(30)).fit(*kq.data.moons(31))
    assert qp_sizes == [20, 20, 30, 31]


def test_a_warm_start_recovers_from_a_refusal():
    X, y = kq.data.separable()
    svm = kq.SVM(C=math.inf, warm_start=True).fit(X, y)
    margin = svm.margin_
    with pytest.raises(kq.NotSeparableError):
        svm.fit(X, np.roll(y, 3))
    assert svm.fit(X, y).margin_ == pytest.approx(margin)


def test_a_users_kernel_has_only_floats_so_it_may_warn_or_be_refused():
    X, y = kq.data.overlapping()
    with pytest.warns(ConvergenceWarning, match="only accurate to about") as caught:
        rough = kq.SVM(lambda A, B: A @ B.T, 1e9).fit(X, y)
    stated = float(str(caught[0].message).split("about ")[1].split(".")[0])
    exact = kq.SVM(C=1e9).fit(X, y)
    assert_allclose(rough.decision_function(X), exact.decision_function(X), rtol=0, atol=stated)
    with pytest.raises(ValueError, match="cannot be solved accurately"):
        kq.SVM(lambda A, B: A @ B.T, 1e16).fit(X, y)


def test_a_fit_that_would_take_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(problem, "_ALLOWANCE", 1e7)
    X, y = kq.data.moons(200)
    kq.SVM().fit(X, y)
    with pytest.raises(ValueError, match="cannot be solved accurately"):
        kq.SVM().fit(X * [1e9, 1], y)


@pytest.mark.parametrize(
    ("n", "d", "kernel"),
    [(10_001, 2, kq.Gaussian(1)), (10_001, 40, kq.Polynomial(3)), (1_000_001, 1, kq.Linear())],
)
def test_past_the_limit_it_says_what_to_use(n, d, kernel):
    with pytest.raises(ValueError, match=r"limited to 10,000 points.*random sample.*SVC"):
        kq.SVM(kernel).fit(np.zeros((n, d)), np.arange(n) % 2)


def test_overflow_is_named():
    X, y = kq.data.moons()
    with pytest.raises(ValueError, match="too large"):
        kq.SVM().fit(X * 1e200, y)
    with pytest.raises(ValueError, match="too large"):
        kq.SVM(kq.Gaussian(1e-200)).fit(X * 1e200, y)
    with pytest.raises(ValueError, match=r"row 1 of X .* too large"):
        kq.SVM(kq.Polynomial(3)).fit(X, y).predict([[0, 0], [1e200, 1e200]])


def test_a_long_fit_shows_progress_and_can_be_interrupted(monkeypatch, capsys):
    class Impatient(tqdm):
        def __init__(self, *arguments, **settings):
            super().__init__(
                *arguments, **settings | {"delay": 0, "mininterval": 0, "disable": False}
            )

        def update(self):
            super().update()
            if self.n == 10:
                raise KeyboardInterrupt

    monkeypatch.setattr("kqlib._progress.tqdm", Impatient)
    svm = kq.SVM(kq.Gaussian(1))
    with pytest.raises(KeyboardInterrupt):
        svm.fit(*kq.data.moons(200))
    assert "Fitting the SVM: 9 steps" in capsys.readouterr().err
    with pytest.raises(NotFittedError):
        svm.predict([[0, 0]])


def test_a_fit_in_decimals_ignores_the_users_decimal_settings_and_can_be_pickled():
    X, y = kq.data.moons(20)
    X += 1e6
    with decimal.localcontext(decimal.Context(3, traps=[decimal.FloatOperation, decimal.Inexact])):
        svm = pickle.loads(pickle.dumps(kq.SVM(kq.Polynomial(3)).fit(X, y)))
        assert_optimal(svm, X, y)
    assert svm.alpha_.dtype == svm.slack_.dtype == svm.decision_function(X).dtype == float
