"""Each fast routine gives what its plain twin gives."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import kqlib as kq
from kqlib._numerics import (
    HullsMeet,
    Monomials,
    gram_of,
    identity,
    outer,
    separating_weights,
    valid_gram_matrix,
)
from kqlib._numerics.forms import values_from
from kqlib._numerics.solver.active_set import active_set_method
from kqlib._numerics.solver.interior_point import interior_point
from kqlib._numerics.solver.limits import DistinctPoints
from kqlib._numerics.solver.matrix import Budget, Factored
from kqlib._numerics.solver.pivoting import block_pivoting
from kqlib._numerics.solver.precision import FLOAT, Precision
from kqlib._numerics.solver.rows import Rows
from kqlib._numerics.solver.space import space_of

KNOWN = [kq.Linear(), kq.Polynomial(1), kq.Polynomial(3, 0.5), kq.Polynomial(2, 0)]
KNOWN += [kq.Gaussian(0.02), kq.Gaussian(1), kq.Gaussian(30)]
every_kernel = pytest.mark.parametrize("kernel", [*KNOWN, np.inner], ids=str)
every_known_kernel = pytest.mark.parametrize("kernel", KNOWN, ids=str)
DECIMALS = Precision(50)


def sample(n, d=3, seed=0):
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) % 3, 1.0, -1.0)
    return rng.normal(size=(n, d)) + 0.5 * y[:, None], y, rng.normal(size=n)


def centered(K):
    return K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()


def unlimited():
    return Budget(math.inf)


def assert_close(found, expected, tolerance=1e-10):
    assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@every_kernel
@pytest.mark.parametrize("n", [7, 450])
def test_a_gram_matrix_in_tiles_is_the_matrix_for_every_vector(kernel, n):
    X, y, v = sample(n)
    K, whole = gram_of(X, y, kernel, up_to_shift=False), kernel(X, X)
    for fast, plain in (K, whole), (K.centered(), centered(whole)):
        for vector in v, y, y > 0, np.eye(n)[3], list(v):
            assert_close(fast @ vector, plain @ vector)
        assert fast.quadratic_form(v) == pytest.approx(v @ plain @ v)
        assert fast.norm == pytest.approx(np.linalg.norm(plain))
        assert_close(fast.diagonal, plain.diagonal())


def test_a_gram_matrix_refuses_what_is_no_vector_of_its_length():
    X, y, v = sample(7)
    for wrong in v[1:], np.eye(7):
        with pytest.raises(ValueError, match="shape"):
            gram_of(X, y, kq.Gaussian(1), up_to_shift=False) @ wrong


@every_kernel
def test_up_to_a_shift_means_that_centring_gives_the_same_matrix(kernel):
    X, y, _ = sample(9)
    K = gram_of(X, y, kernel, up_to_shift=True)
    assert_close(centered(np.array([K @ e for e in np.eye(9)])), centered(kernel(X, X)))


@every_kernel
@pytest.mark.parametrize("up_to_shift", [False, True])
def test_the_chain_rule_in_tiles_is_that_of_the_whole_matrices(kernel, up_to_shift):
    X, y, v = sample(230, d=2)
    K = gram_of(X, y, kernel, up_to_shift)
    ones, u, v = np.ones(230), y - y.mean(), v - v.mean()  # so that the rows of W sum to 0
    W = (outer(v, u) + outer(u, v) - 3 * identity(230) + 3 * outer(ones, ones) / 230) / 7 + 2 * K
    whole_W = (np.outer(v, u) + np.outer(u, v) - 3 * np.eye(230) + 3 / 230) / 7
    whole_W += 2 * K.tile(slice(None), slice(None))
    steps = 1e-6 * np.eye(2)
    slopes = [(kernel(X + step, X) - kernel(X - step, X)) / 2e-6 for step in steps]
    assert_close(K.weighted_gradients(W), np.einsum("ij,kij->ik", whole_W, slopes), 1e-6)


@pytest.mark.parametrize("kernel", KNOWN[1:], ids=str)
def test_what_a_kernel_says_of_itself_follows_from_its_profile(kernel):
    s, (X, _, _) = np.linspace(-2, -0.1, 5), sample(5)
    assert_close(kernel.derivatives(s, [0])[0], kernel.profile(s))
    for order in 0, 1, 2:
        above, below = (kernel.derivatives(s + h, [order])[0] for h in (1e-6, -1e-6))
        assert_allclose(kernel.derivatives(s, [order + 1])[0], (above - below) / 2e-6, atol=1e-7)
    assert_close(kernel.squared()(X), kernel(X) ** 2)


@pytest.mark.parametrize("kernel", KNOWN[1:4], ids=str)
def test_values_from_another_origin_are_those_of_the_shifted_features(kernel):
    X, _, _ = sample(6)
    shifted = kernel.features(X[1:]) - kernel.features(X[:1])
    assert_close(values_from(X[:1], kernel, X[1:], X[1:4]), shifted @ shifted[:3].T)


def test_a_subclass_that_changes_the_formula_is_only_ever_called():
    @dataclass(frozen=True)
    class Doubled(kq.Gaussian):
        def __call__(self, X, Y=None):
            return 2 * super().__call__(X, Y)

    X, y, _ = sample(9)
    assert kq.scatter(X, y, Doubled(1)).within == pytest.approx(
        2 * kq.scatter(X, y, kq.Gaussian(1)).within
    )
    with pytest.raises(ValueError, match="needs bounds on the kernel's derivatives"):
        kq.guaranteed_range(kq.kta, X, y, Doubled(1), 0.1)


@given(st.integers(0, 10**6), st.sampled_from([0, 1e-13, 1e-7, 1]), st.booleans())
def test_choleskys_test_is_mercers(seed, damage, symmetric):
    X, _, v = sample(8, seed=seed)
    K = X @ X.T - damage * np.outer(v, v if symmetric else X[:, 0])
    if result := kq.mercer_test(K, "precomputed"):
        assert_close(valid_gram_matrix(K, "precomputed"), K)
    else:
        with pytest.raises(kq.NotPositiveSemidefiniteError) as error:
            valid_gram_matrix(K, "precomputed")
        assert f"({result})" in str(error.value)


@every_known_kernel
@pytest.mark.parametrize(("n", "d"), [(6, 5), (50, 2)])
def test_the_solvers_matrices_are_the_kernels_up_to_a_shift(kernel, n, d):
    X, _, _ = sample(n, d)
    space, everything = space_of(kernel, X), np.arange(n)
    floats = space.matrix(X, unlimited()).block(everything, everything)
    with DECIMALS.in_force():
        decimals = space.decimal_matrix(X, DECIMALS, unlimited()).block(everything, everything)
    for K in floats, FLOAT(decimals):
        assert_close(centered(K), centered(kernel(X)))


def test_choleskys_and_woodburys_steps_solve_the_system():
    Z, _, r = sample(30)
    D = np.linspace(0.5, 9, 30)
    expected = np.linalg.solve(Z @ Z.T + np.diag(D), r)
    assert_close(Factored(Z, FLOAT, unlimited()).inverse_with(D)(r), expected)
    assert_close(Rows.of_whole(Z @ Z.T, unlimited()).inverse_with(D)(r), expected)


@given(st.integers(0, 10**6), st.sampled_from([0.01, 1, 100]))
def test_every_solver_finds_the_w_of_the_plain_qp(seed, C):
    Z, y, _ = sample(20, seed=seed)
    expected = (kq.solve_dual(Z @ Z.T, y, C) * y) @ Z
    limits = DistinctPoints(Z, y, np.ones(20)).limits(C)
    for K in Rows.of_whole(Z @ Z.T, unlimited()), Factored(Z, FLOAT, unlimited()):
        assert_allclose((interior_point(K, y, limits.caps) * y) @ Z, expected, atol=0.01)
        assert_allclose(active_set_method(K, limits, np.zeros(20)).beta @ Z, expected, atol=1e-3)
    with DECIMALS.in_force():
        K = Factored(DECIMALS(Z), DECIMALS, unlimited())
        assert_allclose(FLOAT(active_set_method(K, limits, 0 * y).beta) @ Z, expected, atol=1e-3)


@given(st.integers(0, 10**6), st.sampled_from([0.01, 1, 100]))
def test_block_pivoting_alone_reaches_the_scores_of_the_plain_qp(seed, C):
    X, y, _ = sample(60, seed=seed)
    K, limits = kq.Gaussian(1)(X), DistinctPoints(X, y, np.ones(60)).limits(C)
    beta, is_close = block_pivoting(Rows.of_whole(K, unlimited()), limits, np.zeros(60))
    assert is_close
    assert_allclose(K @ beta, K @ (kq.solve_dual(K, y, C) * y), atol=2e-3)


@given(st.integers(0, 10**6), st.integers(1, 2))
def test_exact_separation_agrees_with_a_linear_program(seed, degree):
    X, _, v = sample(8, d=2, seed=seed)
    y, phi = np.sign(v).astype(int), Monomials.around(X, degree, bias=True)
    A = y[:, None] * kq.Polynomial(degree).features(X)
    feasible = linprog(np.zeros(A.shape[1]), -A, -np.ones(8), bounds=(None, None)).success
    w = separating_weights(phi, X, y)
    assert isinstance(w, HullsMeet) != feasible
    assert not feasible or np.all(y * phi.combine(X, w) > 0)
