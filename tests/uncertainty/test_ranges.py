"""Try to break the guarantee, and check branch and bound against grids and PARTITION."""

import math
from decimal import Decimal, localcontext
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import kqlib as kq
from kqlib._numerics import BranchAndBound, Search, moving_points
from kqlib.uncertainty import Problem

IRIS = kq.data.iris()
PETALS, FOUR = IRIS.X[:, 2:], [0, 1, 50, 51]
MEASURES = [kq.kta, kq.csm, kq.fsm]
KERNELS = [kq.Linear(), kq.Polynomial(2), kq.Gaussian(1)]
HARD = (kq.fsm, PETALS[FOUR], IRIS.y[FOUR], kq.Gaussian(1), 0.05)

every_measure = pytest.mark.parametrize("measure", MEASURES)
every_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=str)

to_decimal = np.vectorize(Decimal, otypes=[object])


def true_parts(measure, X, y, kernel):
    """The numerator and denominator of KTA, √CSM or FSM, for Decimal points."""
    if isinstance(kernel, kq.Gaussian):
        K = np.exp(-((X[:, None] - X) ** 2).sum(axis=2) / (2 * Decimal(kernel.sigma) ** 2))
    else:
        K = (X @ X.T + Decimal(getattr(kernel, "offset", 0))) ** getattr(kernel, "degree", 1)
    if measure is kq.kta:
        return abs(to_decimal(y) @ K @ to_decimal(y)), len(y) * (K * K).sum().sqrt()
    plus, minus = y > 0, y < 0
    sizes = int(plus.sum()), int(minus.sum())
    p = K[:, plus].sum(axis=1) / sizes[0] - K[:, minus].sum(axis=1) / sizes[1]
    distance_squared = abs(p[plus].sum() / sizes[0] - p[minus].sum() / sizes[1])
    classes = list(zip((plus, minus), sizes))
    if measure is kq.csm:
        within = K.trace() - sum(K[c][:, c].sum() / n for c, n in classes)
        return (distance_squared * math.prod(sizes) / len(y)).sqrt(), abs(within).sqrt()
    spreads = [(((p[c] - p[c].sum() / n) ** 2).sum() / (n - 1)).sqrt() for c, n in classes]
    return sum(spreads), distance_squared


@pytest.fixture
def many_digits():
    with localcontext(prec=120):
        yield


def awkward_case(seed):
    """A small problem, often degenerate, with a box of any size from nothing to huge."""
    rng = np.random.default_rng(seed)
    n, d = rng.integers(4, 7), rng.integers(1, 4)
    y = np.where(np.arange(n) < 2, 1.0, -1.0)
    X = rng.normal(size=(n, d)) + rng.choice([0, 2]) * y[:, None]
    if seed % 6 == 1:  # no variance in one class
        X[1] = X[0]
    if seed % 6 == 2:  # none in either
        X = X[np.where(y > 0, 0, 2)]
    if seed % 6 == 3:  # coinciding centres
        X[y > 0] += X[y < 0].mean(axis=0) - X[y > 0].mean(axis=0)
    if seed % 6 == 4:
        X += 1e7
    size = rng.choice([0, 1e-12, 1e-6, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 5])
    delta = size * rng.random((n, d)) * (rng.random((n, d)) < rng.choice([0.3, 1]))
    polynomial = kq.Polynomial(rng.integers(1, 5), rng.choice([0.0, 1.0, 10.0]))
    gaussian = kq.Gaussian(rng.choice([0.1, 1, 3, 1e4]))
    return X, y, [kq.Linear(), polynomial, gaussian][seed // 6 % 3], delta


def try_to_break(measure, seed):
    """Compare the bare models and bounds, not yet widened to `attained`, with 120-digit values."""
    X, y, kernel, delta = awkward_case(seed)
    rng = np.random.default_rng(seed)
    (lower, upper), ratio = Problem(measure, X, y, kernel).bounds(delta)
    tries = [np.zeros(X.shape), *rng.uniform(-1, 1, (2, *X.shape))]
    tries += [*rng.choice([-1.0, 1.0], (2, *X.shape))]
    tries += [sign * np.sign(model.slope[0]) for model in (ratio.N, ratio.D) for sign in (1, -1)]
    points = [to_decimal(X) + to_decimal(np.nan_to_num(e)) * to_decimal(delta) for e in tries]
    points += map(to_decimal, kq.guaranteed_range(measure, X, y, kernel, delta).witnesses)
    for point in points:
        N, D = true_parts(measure, point, y, kernel)
        if D > 1e-50:
            value = (N / D) ** (2 if measure is kq.csm else 1)
            assert Decimal(lower) <= value <= Decimal(upper) + Decimal("1e-100"), seed


@every_measure
def test_no_data_set_in_the_box_escapes(measure, many_digits):
    for seed in range(72):
        try_to_break(measure, seed)


def check_models(measure, seed):
    """Branch and bound relies on each part of a model: its remainder, its range and its slope."""
    rng = np.random.default_rng(seed)
    X, y, kernel, delta = awkward_case(6 * seed)
    delta = rng.choice([0.01, 0.1, 0.5]) * rng.random(X.shape) * (rng.random(X.shape) < 0.6)
    _, ratio = Problem(measure, X, y, kernel).bounds(delta)

    def parts(e):
        return np.array(true_parts(measure, to_decimal(X) + e * to_decimal(delta), y, kernel))

    # A model may be in other units than the data. The centre tells which.
    unit = ratio.D.center[0] / float(parts(0)[1])
    for e in *rng.choice([-1.0, 1.0], (3, *X.shape)), rng.uniform(-1, 1, X.shape):
        cell, h = rng.integers(X.size), Decimal("1e-30")
        step = h * (np.arange(X.size) == cell).astype(int).astype(object).reshape(X.shape)
        here = parts(to_decimal(e))
        slopes = ((parts(to_decimal(e) + step) - here) / h).astype(float) * unit
        for model, value, slope in zip((ratio.N, ratio.D), here.astype(float) * unit, slopes):
            blur = 1e-9 * value
            rest = value - model.center[0] - np.sum(model.slope[0] * e)
            assert model.low[0] - blur <= rest <= model.high[0] + blur, seed
            assert model.floor[0] - blur <= value <= model.ceiling[0] + blur, seed
            assert abs(slope - model.slope.flat[cell]) <= model.slope_error.flat[cell] + blur, seed


@every_measure
def test_models_hold_their_quantities_and_derivatives(measure, many_digits):
    for seed in range(90):
        check_models(measure, seed)


@pytest.mark.parametrize("r", [0.01, 0.3, 2])
def test_gaussian_tails_against_explicit_features(r):
    """On a line, φⱼ(x) = exp(−x²/2)·xʲ/√j!, whose Taylor series at 0 can be read off."""
    j = np.arange(40)
    moved = np.exp(-(r**2) / 2) * float(r) ** j / np.sqrt([float(math.factorial(i)) for i in j])
    terms = [1.0 * (j == 0), r * (j == 1), r**2 * ((j == 2) / 2**0.5 - (j == 0) / 2)]
    tails = np.linalg.norm(moved - np.cumsum(terms, axis=0), axis=1)
    change = np.linalg.norm(moved * (j / r - r) - (j == 1))
    points = moving_points(kq.Gaussian(1), np.full((1, 1, 1), -r), np.full((1, 1, 1), r), False)
    shares = np.array([*tails, change]) / np.ravel([*points.tails, points.max_derivative_change])
    assert np.all(shares <= 1 + 1e-9)
    assert r > 0.01 or np.all(shares > 0.999)


@every_measure
def test_witnesses_lie_in_the_box_and_give_the_attained_values(measure):
    for seed in range(200, 236):
        X, y, kernel, delta = awkward_case(seed)
        result = kq.guaranteed_range(measure, X, y, kernel, delta)
        assert measure(X, y, kernel) in result.attained
        assert result.attained in result.outer
        for witness, value in zip(result.witnesses, result.attained):
            assert np.all(np.abs(witness - X) <= delta)
            assert measure(witness, y, kernel) == value


@pytest.mark.parametrize(
    ("data", "delta", "sigma", "limits"),
    [
        (IRIS, 0.05, 1, [1.35, 1.35, 2.5]),
        (IRIS, 0.005, 1, [1.03, 1.03, 1.12]),
        (kq.data.breast_cancer().standardized(), 0.01, 3, [1.1, 1.1, 1.3]),
    ],
)
def test_the_guarantee_is_tight_on_real_data(data, delta, sigma, limits):
    for kernel in kq.Linear(), kq.Polynomial(2), kq.Gaussian(sigma):
        for measure, limit in zip(MEASURES, limits):
            result = kq.guaranteed_range(measure, data.X, data.y, kernel, delta)
            assert 1 < result.outer.width / result.attained.width <= limit


@pytest.mark.parametrize(
    ("measure", "lower", "upper"),
    [(kq.kta, 0.21581, 0.33217), (kq.csm, 0.25533, 0.47610), (kq.fsm, 0.46686, 0.72946)],
)
def test_the_search_reaches_known_values(measure, lower, upper):
    result = kq.guaranteed_range(measure, IRIS.X, IRIS.y, kq.Gaussian(1), IRIS.delta)
    assert kq.Interval(lower + 1e-5, upper - 1e-5) in result.attained


def test_the_search_leaves_a_point_with_no_gradient():
    X, y, delta = [[0], [0], [1], [1]], [1, 1, -1, -1], [[0.1], [0.1], [0], [0]]
    result = kq.guaranteed_range(kq.fsm, X, y, kq.Linear(), delta)
    assert tuple(result.attained) == pytest.approx((0, 0.1 * math.sqrt(2)))


def test_the_search_finds_a_peak_among_very_many_cells_without_scipy(monkeypatch):
    monkeypatch.delattr("kqlib._numerics.ranges.search.minimize")  # which is slow on so many
    rng = np.random.default_rng(0)
    peak, bend = rng.normal(size=(4, 5000)), rng.uniform(1, 5, size=(4, 5000))

    def hill(x):
        return -np.sum(bend * (x - peak) ** 2), 2 * bend * (peak - x)

    search = Search(hill, 0 * peak, 1 + 0 * peak)
    search.climb(0 * peak)
    assert search.point == pytest.approx(peak.clip(-1, 1), abs=0.01)


def test_a_wide_table_gets_the_range_that_lbfgs_finds(monkeypatch):
    y = np.arange(10) % 2
    X = np.random.default_rng(0).normal(size=(10, 100))
    expected = kq.guaranteed_range(kq.csm, X, y, kq.Gaussian(10), 0.05).attained
    monkeypatch.setattr("kqlib._numerics.ranges.search._MAX_LBFGS_CELLS", 0)
    found = kq.guaranteed_range(kq.csm, X, y, kq.Gaussian(10), 0.05).attained
    assert (found.lower, found.upper) == pytest.approx((expected.lower, expected.upper), rel=1e-5)


def test_the_search_serves_any_function():
    peak = np.array([[0.3, 2.0]])
    search = Search(lambda x: (-np.sum((x - peak) ** 2), 2 * (peak - x)), 0 * peak, 1 + 0 * peak)
    search.climb(0 * peak)
    assert search.point == pytest.approx(np.array([[0.3, 1]]))


@every_measure
@every_kernel
def test_exact_data_leave_only_the_rounding_allowance(measure, kernel):
    result = kq.exact_range(measure, IRIS.X, IRIS.y, kernel, 0, tol=1e-300)
    assert result.attained.width == 0
    assert 0 < result.outer.width < 1e-9


@every_measure
@pytest.mark.parametrize("scale", [1e-100, 1e50])
def test_units_change_nothing(measure, scale):
    expected = kq.guaranteed_range(measure, IRIS.X, IRIS.y, kq.Linear(), 0.01)
    found = kq.guaranteed_range(measure, scale * IRIS.X, IRIS.y, kq.Linear(), scale * 0.01)
    assert (*found.outer, *found.attained) == pytest.approx((*expected.outer, *expected.attained))


@pytest.mark.parametrize("measure", [kq.csm, kq.fsm])
@every_kernel
def test_a_far_shift_keeps_the_guarantee_tight(measure, kernel):
    result = kq.guaranteed_range(measure, IRIS.X + 1e7, IRIS.y, kernel, 0.005)
    assert result.outer.width < 1.12 * result.attained.width


def test_a_loose_guarantee_says_so():
    result = kq.guaranteed_range(kq.fsm, IRIS.X, IRIS.y, kq.Gaussian(1), 0.5)
    assert result.outer.upper == math.inf
    assert "loose" in repr(result)


@pytest.mark.parametrize("function", [kq.guaranteed_range, kq.exact_range])
def test_what_cannot_be_guaranteed_is_refused(function):
    with pytest.raises(ValueError, match="A guarantee needs bounds"):
        function(kq.kta, IRIS.X, IRIS.y, lambda A, B: A @ B.T, 0.1)
    with pytest.raises(ValueError, match="limited to 3,000 points"):
        function(kq.kta, np.ones((3001, 1)), np.arange(3001) % 2, kq.Linear(), 0.1)
    with pytest.raises(ValueError, match="all zeros"):
        function(kq.kta, [[0], [0]], [0, 1], kq.Linear(), 0.1)


@every_measure
@every_kernel
def test_exact_range_matches_a_dense_grid(measure, kernel):
    X, y = np.array([[0.1, 0.3], [0.5, -0.2], [0.2, 0.6], [1.5, 1.0], [0.9, 1.4]]), [1, 1, 1, 0, 0]
    first, second = np.zeros((2, 5, 2))
    first[0, 0], second[3, 1] = 1.0, 0.8
    result = kq.exact_range(measure, X, y, kernel, first + second)
    grid = product(np.linspace(-1, 1, 31), repeat=2)
    values = [measure(X + a * first + b * second, y, kernel) for a, b in grid]
    assert result.closed
    assert result.outer.width - result.attained.width <= 2e-6
    assert kq.Interval(min(values), max(values)) in result.outer
    assert result.outer.width < 1.03 * np.ptp(values)


@every_measure
def test_branch_and_bound_finds_the_extremes_with_no_search_to_help(measure, monkeypatch):
    """A good first guess would hide a rule that throws away too much."""
    cases = [awkward_case(6 * seed)[:3] for seed in range(9)]
    cases = [
        (X, y, kernel, 0.3 * (np.arange(X.size) < 3).reshape(X.shape)) for X, y, kernel in cases
    ]
    helped = [kq.guaranteed_range(measure, *case).attained for case in cases]
    monkeypatch.setattr(Search, "climb", Search.visit)
    monkeypatch.setattr(Search, "starts", lambda *_: [])
    for case, attained in zip(cases, helped):
        assert attained in kq.exact_range(measure, *case, 1e-4, math.inf, max_boxes=150).outer


@every_measure
@every_kernel
def test_eight_uncertain_coordinates_close(measure, kernel):
    problem = (measure, PETALS[FOUR], IRIS.y[FOUR], kernel, 0.05)
    assert kq.exact_range(*problem, time_limit=math.inf, max_boxes=10_000).closed


def test_two_hundred_close_for_linear_kta():
    problem = (kq.kta, PETALS, IRIS.y, kq.Linear(), 0.05)
    assert kq.exact_range(*problem, time_limit=math.inf, max_boxes=100).closed


def test_a_box_limit_stops_at_the_same_place_with_a_history():
    a, b = (kq.exact_range(*HARD, time_limit=math.inf, max_boxes=60) for _ in range(2))
    assert (a.boxes, a.closed) == (60, False)
    assert_array_equal(a.history, b.history)
    h, start = a.history, kq.guaranteed_range(*HARD)
    assert (h.outer_lower[0], h.outer_upper[0]) == tuple(start.outer)
    assert (h.outer_lower[-1], h.outer_upper[-1]) == tuple(a.outer) != tuple(start.outer)
    assert np.all(
        np.diff([h.outer_lower, -h.attained_lower, h.attained_upper, -h.outer_upper]) >= 0
    )


def test_the_time_limit_leaves_valid_bounds():
    stopped = kq.exact_range(*HARD, time_limit=1e-9)
    assert not stopped.closed
    assert kq.exact_range(*HARD, time_limit=math.inf).attained in stopped.outer


@pytest.mark.parametrize(
    ("owner", "method"), [(Search, "visit"), (Problem, "taylor_model"), (BranchAndBound, "_divide")]
)
@pytest.mark.parametrize("calls", [0, 7])
def test_ctrl_c_leaves_valid_bounds(monkeypatch, owner, method, calls):
    exact = kq.exact_range(*HARD, time_limit=math.inf)
    original, countdown = getattr(owner, method), iter(range(calls))

    def interrupted(*arguments):
        if next(countdown, None) is None:
            raise KeyboardInterrupt
        return original(*arguments)

    monkeypatch.setattr(owner, method, interrupted)
    stopped = kq.exact_range(*HARD, time_limit=math.inf)
    assert not stopped.closed
    assert exact.attained in stopped.outer
    assert stopped.attained in exact.outer


@every_measure
@pytest.mark.parametrize(
    "numbers", [[1, 1], [273, 274], [2, 3, 5], [2, 2, 6], [3, 1, 1, 2, 2, 1], [1, 2, 4, 5, 9, 10]]
)
def test_each_measure_solves_partition(measure, numbers):
    splits = any(np.dot(signs, numbers) == 0 for signs in product([-1, 1], repeat=len(numbers)))
    p = kq.partition_reduction(measure, numbers)
    result = kq.exact_range(measure, p.X, p.y, kq.Linear(), p.delta, p.tol, math.inf)
    end, groups = getattr(result.attained, p.end), p.answer(result)
    assert result.closed
    if splits:
        assert end == pytest.approx(p.if_yes, abs=p.tol)
        assert sum(groups[0]) == sum(groups[1])
        assert sorted(groups[0] + groups[1]) == sorted(numbers)
    else:
        assert groups is None
        assert end <= p.if_no if p.end == "upper" else end >= p.if_no


def test_a_loose_range_gives_no_answer_to_partition():
    p = kq.partition_reduction(kq.kta, [2, 2, 6])
    with pytest.raises(ValueError, match="too loose"):
        p.answer(kq.guaranteed_range(kq.kta, p.X, p.y, kq.Linear(), p.delta))
    with pytest.raises(ValueError, match="other data"):
        p.answer(kq.guaranteed_range(*HARD))


@pytest.mark.parametrize(
    ("numbers", "message"),
    [([3], "two or more"), (3, "two or more"), ([1, 2.5], r"numbers\[1\]"), ([1, 10**6], "large")],
)
def test_bad_partition_input_is_named(numbers, message):
    with pytest.raises(ValueError, match=message):
        kq.partition_reduction(kq.csm, numbers)
