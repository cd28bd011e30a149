"""Big fits, warm starts, limits, and what happens when the solver cannot be exact."""

import decimal
import math
import pickle
import tracemalloc

import cvxopt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from tqdm import tqdm

import kqlib as kq
from kqlib._numerics.solver import active_set, matrix, pivoting, problem, rows
from kqlib._numerics.solver.limits import DistinctPoints
from kqlib._numerics.solver.matrix import Budget
from kqlib._numerics.solver.space import space_of
from kqlib._numerics.solver.start import start_from_cvxopt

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
@pytest.mark.parametrize("solver", ["auto", "qp"])
def test_every_route_reaches_the_optimum(n, d, gap, kernel, C, solver, qp_sizes):
    X, y = clouds(n, d, gap)
    svm = kq.SVM(kernel, C, solver=solver).fit(X, y)
    is_for_cvxopt = solver == "qp" or n <= 70 or (d == 2 and not isinstance(kernel, kq.Gaussian))
    assert bool(qp_sizes) == is_for_cvxopt
    assert_optimal(svm, X, y)
    assert_f_is_the_kernel_sum(svm, X, y)


@pytest.mark.parametrize(("n", "d"), [(200, 20), (600, 2), (3000, 20)])
def test_if_pivoting_does_not_end_another_method_takes_over(n, d, qp_sizes, monkeypatch):
    monkeypatch.setattr(pivoting, "_MAX_STEPS", 3)
    X, y = clouds(n, d, gap=6)
    assert_optimal(kq.SVM(kq.Gaussian(d), 10).fit(X, y), X, y)
    assert qp_sizes == ([n] if n < 3000 else [])


def test_many_points_in_the_plane_go_to_cvxopt_as_a_few_features(qp_sizes):
    X, y = kq.data.moons(3000)
    assert_optimal(kq.SVM(kq.Gaussian(2)).fit(X, y), X, y)
    assert qp_sizes == [3000]


def test_only_the_rows_near_the_margin_are_computed(monkeypatch):
    computed, profile = [], kq.Gaussian.profile
    monkeypatch.setattr(
        kq.Gaussian, "profile", lambda k, s: computed.append(len(s)) or profile(k, s)
    )
    X, y = clouds(12_000, 10, gap=6)
    svm = kq.SVM(kq.Gaussian(3), 10).fit(X, y)
    assert len(svm.support_) <= sum(computed) < 1000
    assert_optimal(svm, X, y)


def test_with_room_for_too_few_rows_the_fit_is_the_same(monkeypatch):
    X, y = clouds(500, 6, gap=2)
    expected = kq.SVM(kq.Gaussian(3)).fit(X, y)
    assert len(expected.support_) > 150
    monkeypatch.setattr(rows, "_MAX_STORED_VALUES", 150 * 500)
    assert_allclose(kq.SVM(kq.Gaussian(3)).fit(X, y).alpha_, expected.alpha_, atol=1e-9)


def test_a_path_of_C_with_warm_start_gives_the_cold_fits(qp_sizes):
    X, y = clouds(300, 8, gap=2)
    warm = kq.SVM(kq.Gaussian(2), warm_start=True)
    for C in 0.01, 0.1, 1, 100, 1e4, math.inf, 3, 0.02:
        scores = kq.SVM(kq.Gaussian(2), C).fit(X, y).decision_function(X)
        assert_allclose(warm.set_params(C=C).fit(X, y).decision_function(X), scores, atol=1e-6)
    assert not qp_sizes
    warm.set_params(solver="qp").fit(X, y)
    assert qp_sizes == [300]


@pytest.fixture
def decimal_steps(monkeypatch):
    """An entry for each step that is taken in decimals: those are what takes minutes."""
    steps, advance = [], active_set._ActiveSet._advance

    def spy(method, *arguments):
        if method.K.precision.digits:
            steps.append(method.K.precision.digits)
        return advance(method, *arguments)

    monkeypatch.setattr(active_set._ActiveSet, "_advance", spy)
    return steps


@pytest.mark.parametrize("C", [100, 1e4])
def test_unscaled_diabetes_data_take_few_steps_in_decimals(C, decimal_steps):
    X, progression = load_diabetes(return_X_y=True, scaled=False)
    y = np.where(progression > np.median(progression), 1, -1)
    assert_optimal(kq.SVM(kq.Polynomial(2), C).fit(X, y), X, y)
    assert 0 < len(decimal_steps) < 10


@pytest.mark.parametrize(("n", "d"), [(600, 6), (5000, 4), (1000, 9)])
def test_repeated_rows_in_both_classes_need_no_decimals_for_a_huge_C(n, d, decimal_steps):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (n, d))
    y = np.where(X.sum(axis=1) + rng.normal(size=n) > d / 2, 1, -1)
    assert_optimal(kq.SVM(kq.Gaussian(1), 1e6).fit(X, y), X, y)
    assert not decimal_steps


def test_a_long_walk_in_decimals_is_cut_short_with_advice(monkeypatch, decimal_steps):
    monkeypatch.setattr(matrix, "_FEW_SECONDS", 1e7)
    monkeypatch.setattr(problem, "start_from_cvxopt", lambda K, limits: np.zeros(len(limits.y)))
    X, y = kq.data.moons(200)
    with pytest.raises(ValueError, match="Standardise the features"):
        kq.SVM(kq.Polynomial(3)).fit(X * [1e5, 50], y)
    assert 10 <= len(decimal_steps) < 20


@pytest.mark.parametrize("kernel", KERNELS)
def test_cvxopt_alone_comes_close(kernel):
    """The active-set method would mend a wrong QP, so look at the QP's own answer."""
    X, y = kq.data.moons()
    K = space_of(kernel, X).matrix(X, Budget(math.inf))
    alpha = y * start_from_cvxopt(K, DistinctPoints(X, 1.0 * y, np.ones(len(y))).limits(3.0))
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
    ("n", "d", "svm"),
    [
        (50_001, 2, kq.SVM(kq.Gaussian(1))),
        (50_001, 40, kq.SVM(kq.Polynomial(3))),
        (1_000_001, 1, kq.SVM()),
        (10_001, 2, kq.SVM(kq.Gaussian(1), solver="qp")),
        (10_001, 2, kq.SVM(np.inner)),
    ],
)
def test_past_the_limit_it_says_what_to_use(n, d, svm):
    with pytest.raises(ValueError, match=r"limited to 50,000 points, or to 10,000.*sample.*SVC"):
        svm.fit(np.zeros((n, d)), np.arange(n) % 2)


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
        svm.fit(*clouds(2000, 10, gap=1))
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
