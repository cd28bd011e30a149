"""The SVM against an independent solver that works to 400 digits, on every kind of hard input."""

import decimal
import math
from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kqlib as kq

long = np.frompyfunc(Decimal, 1, 1)


def long_gram(kernel, X, Y):
    X, Y = long(X), long(Y)
    if isinstance(kernel, kq.Gaussian):
        exponents = -((X[:, None] - Y) ** 2).sum(axis=2) / (2 * Decimal(kernel.sigma) ** 2)
        return np.frompyfunc(decimal.Context(100, Emin=-200).exp, 1, 1)(exponents)
    if isinstance(kernel, kq.Polynomial):
        return (X @ Y.T + Decimal(kernel.offset)) ** kernel.degree
    return X @ Y.T


def lemke(M, q):
    """Find z ≥ 0 with Mz + q ≥ 0 and zᵀ(Mz + q) = 0, by Lemke's pivoting. None if there is none."""
    m = len(q)
    q = q + long(np.random.default_rng(0).uniform(1, 2, m)) * Decimal("1e-170")  # breaks ties
    table = np.column_stack([long(np.eye(m)), -M, long(-np.ones(m)), q])
    basic, entering, row = list(range(m)), 2 * m, q.argmin()
    while True:
        pivot = table[row] / table[row, entering]
        used = np.flatnonzero(pivot)
        table[:, used] -= np.outer(table[:, entering], pivot[used])
        table[:, entering] = Decimal(0)
        table[row] = pivot
        leaving, basic[row] = basic[row], entering
        if leaving == 2 * m:
            values = dict(zip(basic, table[:, -1]))
            return np.array([values.get(m + i, Decimal(0)) for i in range(m)])
        entering = (leaving + m) % (2 * m)
        rows = np.flatnonzero(table[:, entering] > Decimal("1e-250"))
        if not len(rows):
            return None
        row = rows[(table[rows, -1] / table[rows, entering]).argmin()]


def oracle(X, y, kernel, C, at):
    """Return f at the points `at`, and ‖w‖. None if there is no hard margin."""
    with decimal.localcontext(decimal.Context(400)):
        n, y, K = len(y), long(y.astype(float)), long_gram(kernel, X, X)
        limits = np.vstack([y, -y, *([] if math.isinf(C) else long(-np.eye(n)))])
        zeros = long(np.zeros((len(limits), len(limits))))
        M = np.block([[np.outer(y, y) * K, -limits.T], [limits, zeros]])
        z = lemke(M, long(np.array([-1.0] * n + [0, 0] + [C] * (len(limits) - 2))))
        if z is None:
            return None
        alpha, tiny = z[:n], Decimal("1e-120")
        biases = y - K @ (alpha * y)
        below_C, above_0 = alpha < Decimal(C) - tiny, alpha > tiny
        lowest = biases[np.where(y > 0, below_C, above_0)].max()
        highest = biases[np.where(y > 0, above_0, below_C)].min()
        assert lowest - highest < 1e-30  # the KKT conditions, so the oracle checks itself
        f = long_gram(kernel, at, X) @ (alpha * y) + (lowest + highest) / 2
        return f.astype(float), float(abs((alpha * y) @ K @ (alpha * y)).sqrt())


def plain(X, rng):
    return X


def huge(X, rng):
    return X * 10 ** rng.uniform(2, 9)


def tiny(X, rng):
    return X * 10 ** rng.uniform(-9, -2)


def mixed_scales(X, rng):
    return X * 10 ** rng.uniform(-6, 9, X.shape[1])


def timestamps(X, rng):
    return X + np.eye(X.shape[1])[0] * 10 ** rng.uniform(2, 10)


def repeats(X, rng):
    return X.round() * rng.choice([1, 1, 1024, 2**-10])


def near_repeats(X, rng):
    X[1:6:2] = X[0:6:2] + 10 ** rng.uniform(-9, -2) * rng.normal(size=X[:3].shape)
    return X


def far_outlier(X, rng):
    X[0] *= 10 ** rng.uniform(1, 5)
    return X


def twin_columns(X, rng):
    return np.column_stack([X[:, 0], X[:, 0] + 10 ** rng.uniform(-9, -3) * rng.normal(size=len(X))])


FAULTS = [
    *(plain, huge, tiny, mixed_scales, timestamps),
    *(repeats, near_repeats, far_outlier, twin_columns),
]


def problem(fault, kind, seed, sizes=range(6, 13)):
    """Training points, their labels, a kernel, C, and some new points."""
    rng = np.random.default_rng([seed, *fault.__name__.encode(), *kind.encode()])
    n, d = rng.choice(sizes), rng.integers(1, 4)
    X = rng.normal(size=(n + 5, d))
    y = np.where(X[:n].sum(axis=1) + rng.choice([0, 1]) * rng.normal(size=n) > 0, 1, -1)
    y[[X[:n].sum(axis=1).argmin(), X[:n].sum(axis=1).argmax()]] = -1, 1
    X = fault(X, rng)
    kernel = {
        "linear": kq.Linear(),
        "polynomial": kq.Polynomial(rng.integers(1, 6), float(rng.choice([0, 1, 1, 30]))),
        "gaussian": kq.Gaussian(rng.choice([1, X.std(axis=0).max()]) * 10 ** rng.uniform(-1, 2)),
    }[kind]
    C = [1.0, math.inf, 10 ** rng.uniform(-12, 0), 10 ** rng.uniform(0, 15)][seed % 4]
    return X[:n], y, kernel, C, X[n:]


def assert_exact(svm, X, y, new):
    at = np.vstack([X, new])
    expected = oracle(X, y, svm.kernel, svm.C, at)
    if expected is None:
        with pytest.raises(kq.NotSeparableError):
            svm.fit(X, y)
        return
    svm.fit(X, y)
    f, w_norm = expected
    # Past 1e8 or so, a float has no digit for the millionths.
    assert_allclose(svm.decision_function(at), f, atol=1e-6, rtol=1e-14)
    if np.ptp(f[: len(X)]) > 1e-6 or svm.margin_ < math.inf:
        assert 2 / svm.margin_ == pytest.approx(w_norm, rel=1e-4, abs=0)


@pytest.mark.parametrize("kind", ["linear", "polynomial", "gaussian"])
@pytest.mark.parametrize("fault", FAULTS)
def test_old_and_new_points_are_exact(fault, kind):
    for seed in range(8):
        X, y, kernel, C, new = problem(fault, kind, seed)
        assert_exact(kq.SVM(kernel, C), X, y, new)


@pytest.mark.parametrize("fault", FAULTS)
def test_weights_are_exactly_repeated_rows(fault):
    for seed, kind in (0, "polynomial"), (2, "linear"), (3, "gaussian"), (7, "linear"):
        X, y, kernel, C, new = problem(fault, kind, seed, sizes=[6])
        X, y = np.vstack([X, X[:1]]), np.append(y, -y[0])  # a point in both classes
        counts = np.array([3, 1, 2, 1, 1, 1, 2])
        f, _ = oracle(X.repeat(counts, axis=0), y.repeat(counts), kernel, C, new)
        svm = kq.SVM(kernel, C).fit(X, y, sample_weight=counts)
        assert_allclose(svm.decision_function(new), f, atol=1e-6, rtol=1e-14)


@pytest.mark.parametrize("first", range(6))
def test_a_warm_start_is_exact_whatever_changed(first):
    """One estimator meets unrelated problems in turn: new points, labels, kernel and C."""
    svm, rng = kq.SVM(warm_start=True), np.random.default_rng(first)
    for seed in range(100 * first, 100 * first + 10):
        kind = rng.choice(["linear", "polynomial", "gaussian"])
        X, y, kernel, C, new = problem(rng.choice(FAULTS), kind, seed, sizes=[9])
        assert_exact(svm.set_params(kernel=kernel, C=C), X, y, new)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(2), kq.Gaussian(1)])
@pytest.mark.parametrize("C", [1e-30, 1e30])
def test_C_far_beyond_any_grid_search(kernel, C):
    X, y = kq.data.moons(11, noise=1)
    X[0] = X[-1]  # in both classes, so that some α reaches C
    assert_exact(kq.SVM(kernel, C), X, y, kq.data.on_circle(5))


def test_a_steep_f_at_an_outlier_is_no_reason_to_refuse_a_hard_margin():
    X, y, kernel, C, new = problem(far_outlier, "polynomial", 73, sizes=range(6, 15))
    assert_exact(kq.SVM(kernel, C), X, y, new)


@pytest.mark.parametrize("kernel", [kq.Linear(), kq.Polynomial(2), kq.Gaussian(1)])
@pytest.mark.parametrize("C", [1, 1e22])
def test_a_speck_of_points_and_one_far_from_it(kernel, C):
    X, y = kq.data.moons(10, noise=1)
    X[1:] *= 1e-10
    assert_exact(kq.SVM(kernel, C), X, y, 1e-10 * kq.data.on_circle(5))
