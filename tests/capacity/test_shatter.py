import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn.preprocessing import PolynomialFeatures

import kqlib as kq
from kqlib import data
from kqlib._numerics.separation import decide

LINES, THROUGH_ORIGIN = kq.Hyperplanes(), kq.Hyperplanes(bias=False)
CIRCLES, SIGNED = kq.Circles(), kq.Circles(signed=True)
CONICS, CUBICS = kq.Polynomials(2), kq.Polynomials(3)
FEATURES = {
    LINES: PolynomialFeatures(1).fit_transform,
    THROUGH_ORIGIN: np.asarray,
    CIRCLES: lambda X: np.column_stack([(X**2).sum(axis=1), np.ones(len(X))]),
    SIGNED: lambda X: np.column_stack([(X**2).sum(axis=1), np.ones(len(X))]),
    CONICS: PolynomialFeatures(2).fit_transform,
    CUBICS: PolynomialFeatures(3).fit_transform,
}

# So small a grid is full of repeated, collinear and equally distant points.
grid_points = st.lists(st.tuples(*[st.integers(-2, 2)] * 2), min_size=1, max_size=5).map(np.array)


def realised(family, points):
    return set(kq.shatter(family, points, progress=False).models)


def feasible(family, X, y):
    rows = np.array(y)[:, None] * FEATURES[family](X)
    limits = [(0, None), (None, None)] if family == CIRCLES else (None, None)
    return linprog(np.zeros(rows.shape[1]), -rows, -np.ones(len(y)), bounds=limits).success


@pytest.mark.parametrize("family", FEATURES, ids=repr)
@settings(max_examples=15)
@given(X=grid_points)
def test_every_answer_agrees_with_a_linear_program(family, X):
    result = kq.shatter(family, X)
    assert set(result.models) == {y for y in result.labellings if feasible(family, X, y)}
    assert len(result.impossible) == 2 ** len(X) - result.count
    for y, model in result.models.items():
        assert_array_equal(model.predict(X), y)
    for y, why in result.impossible.items():
        culprits = list(why.culprits)
        assert not feasible(family, X[culprits], np.array(y)[culprits])
        if not isinstance(family, kq.Circles):
            assert why.weights.min() >= 0 and why.weights.sum() == pytest.approx(1)
            assert_allclose((why.weights * y) @ FEATURES[family](X), 0, atol=1e-12)


@settings(max_examples=20)
@given(X=grid_points)
def test_the_common_point_is_in_both_hulls(X):
    for y, why in kq.shatter(LINES, X).impossible.items():
        for side in (X[np.array(y) > 0], X[np.array(y) < 0]):
            rows, target = np.vstack([side.T, np.ones(len(side))]), [*why.common_point, 1]
            assert linprog(np.zeros(len(side)), A_eq=rows, b_eq=target).success


@pytest.mark.parametrize("family", FEATURES, ids=repr)
@settings(max_examples=12)
@given(X=grid_points, scale=st.sampled_from([1e-200, 1e-9, 1 / 3, 1e200]), angle=st.floats(0, 6))
def test_turning_and_scaling_change_nothing(family, X, scale, angle):
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    assert realised(family, scale * X @ turn) == realised(family, X)


@pytest.mark.parametrize("family", [LINES, CONICS, CUBICS], ids=repr)
@settings(max_examples=12)
@given(X=grid_points, shift=st.sampled_from([1e3, -1e6, 1e10]))
def test_far_off_points(family, X, shift):
    assert realised(family, X / 7 + [shift, shift / 3]) == realised(family, X)


@pytest.mark.parametrize(
    ("family", "points", "count"),
    [
        (LINES, data.on_circle(3), 8),
        (LINES, data.on_circle(4), 14),
        (LINES, data.on_circle(5), 22),
        (LINES, data.on_ray(3), 6),
        (LINES, [[0, 0], [1, 1 + 1e-12], [2, 2]], 8),
        (LINES, [[0, 0], [1e-30, 0], [0, 1e-30], [1, 1]], 14),
        (THROUGH_ORIGIN, [[1e9, 1e9], [1e9, 1e9 + 1]], 4),
        (THROUGH_ORIGIN, data.on_circle(2), 2),
        (THROUGH_ORIGIN, [[0, 0], [1, 2]], 0),
        (SIGNED, data.on_circle(5), 2),
        (CONICS, data.on_circle(6), 62),
        (CUBICS, [[0], [1], [1e9], [1e9 + 1]], 16),
        (LINES, np.eye(4, 1000), 16),
    ],
)
def test_known_counts(family, points, count):
    assert kq.shatter(family, points).count == count


def test_rounding_is_admitted():
    assert "rounding" not in LINES.separate(data.on_ray(3), [1, -1, 1]).reason
    assert "rounding" in CONICS.separate(data.on_circle(6), [1, -1] * 3).reason


@pytest.mark.parametrize("family", FEATURES, ids=repr)
@pytest.mark.parametrize(("n", "d"), [(4, 1), (7, 2), (6, 3)])
def test_points_in_general_position_reach_the_growth_function(family, n, d):
    X = np.random.default_rng(n).normal(size=(n, d))
    assert len(realised(family, X)) == family.growth(n, d)


def test_the_answer_does_not_depend_on_the_floating_point_guess(monkeypatch):
    X = [[0, 0], [2, 0], [1, 0], [1, 3], [0, 0.5]]
    expected = realised(LINES, X)
    monkeypatch.setattr(decide, "_guess_weights", lambda A: np.ones(len(A)))
    assert realised(LINES, X) == expected


def test_decision_functions_take_a_grid():
    model = LINES.separate([[-1, 0], [1, 0]], [-1, 1])
    grid = data.square_grid(5)
    assert_allclose(model.decision_function(grid), grid[:, 0], atol=1e-12)
    tiny = CUBICS.separate(1e-200 * data.on_circle(4), [1, -1, 1, 1])
    assert np.isfinite(tiny.decision_function(grid)).all()


@pytest.mark.parametrize(
    ("family", "points", "labels", "words"),
    [
        (LINES, [[1, 2], [1, 2]], [1, -1], "Points 0 and 1 are in the same place"),
        (THROUGH_ORIGIN, [[1, 2], [0, 0]], [1, 1], "Point 1 is at the origin"),
        (THROUGH_ORIGIN, data.on_circle(3), [1, 1, 1], "origin lies in the convex hull"),
        (THROUGH_ORIGIN, data.on_ray(2), [1, -1], "A ray from the origin"),
        (CONICS, data.on_ray(4), [1, -1, 1, -1], "In feature space"),
        (CIRCLES, [[0, 1], [1, 0]], [-1, 1], "equally far"),
        (SIGNED, [[3], [1], [-2]], [1, 1, -1], "points 1, 2 and 0 change label twice"),
        (kq.Sines(), [[1], [0]], [1, 1], "Point 1 is at 0"),
    ],
)
def test_reasons(family, points, labels, words):
    assert words in family.separate(points, labels).reason


@pytest.mark.parametrize(
    ("family", "d", "h"),
    [
        (LINES, 2, 3),
        (LINES, 4, 5),
        (THROUGH_ORIGIN, 2, 2),
        (CIRCLES, 2, 1),
        (SIGNED, 2, 2),
        (CONICS, 2, 6),
    ],
)
def test_the_search_finds_the_vc_dimension(family, d, h):
    found = kq.search_shattered(family, d, tries=5)
    assert found.lower_bound == family.vc_dimension(d) == h
    assert kq.shatter(family, found.points).shattered
    assert_array_equal(found.points, kq.search_shattered(family, d, tries=5).points)


def test_growth_stays_under_sauers_bound():
    table = kq.growth_table(LINES, up_to=70)
    assert table["growth"].tolist() == [n * n - n + 2 for n in table.index]
    assert table["Sauer's bound"].tolist() == [(n**3 + 5 * n + 6) // 6 for n in table.index]
    assert table["all labellings"].iloc[-1] == 2**70
    assert kq.growth_table(kq.Sines(), d=1).loc[10].tolist() == [1024] * 3


@pytest.mark.parametrize("seed", range(5))
def test_a_sine_labels_fifty_points(seed):
    y = np.random.default_rng(seed).choice([-1, 1], 50).tolist()
    x = [Fraction(1, 10**i) for i in range(1, 51)]
    model = kq.Sines().separate([[float(v)] for v in x], y)
    assert [1 if 0 < model.alpha_over_pi * v % 2 < 1 else -1 for v in x] == y
    assert model.predict([[v] for v in x]).tolist() == y
    in_floats = np.sin(math.pi * float(model.alpha_over_pi) * np.array(x, dtype=float))
    assert np.sign(in_floats).tolist() != y


@settings(max_examples=30)
@given(x=st.lists(st.integers(-6, 6).filter(bool), min_size=1, max_size=5))
def test_sines_agree_with_a_scan_of_one_period(x):
    alphas = math.pi * (np.arange(120) + 0.5) / 60  # signs change only at multiples of π/60
    expected = {tuple(signs) for signs in np.sign(np.sin(np.outer(alphas, x)))}
    assert realised(kq.Sines(), [[Fraction(v, 3)] for v in x]) == expected


def test_sines_shatter_powers_of_ten():
    x = 10.0 ** -np.arange(1, 7)[:, None]
    result = kq.shatter(kq.Sines(), x)
    assert result.shattered
    model = result.models[1, -1, -1, 1, 1, -1]
    expected = np.sin(math.pi * float(model.alpha_over_pi) * x[:, 0])
    assert_allclose(model.decision_function(x), expected, atol=1e-8)


class Intervals(kq.Family):
    def separate(self, points, labels):
        x = points[:, 0]
        inside = x[labels > 0]
        low, high = inside.min(initial=np.inf), inside.max(initial=-np.inf)
        if np.any((low <= x) & (x <= high) & (labels < 0)):
            return kq.Impossible("A negative point lies among the positive ones.")
        return lambda X: np.where((low <= X[:, 0]) & (X[:, 0] <= high), 1, -1)


def test_families_of_ones_own():
    assert kq.shatter(Intervals(), [[1], [2], [3], [4]]).count == 11
    assert kq.search_shattered(Intervals(), d=1).lower_bound == 2
    any_circle = kq.Hyperplanes(features=lambda X: np.column_stack([X, (X**2).sum(axis=1)]))
    assert kq.search_shattered(any_circle).lower_bound == any_circle.vc_dimension(2) == 4
    assert kq.shatter(any_circle, data.on_circle(4)).count == 14


def test_a_wrong_model_is_caught():
    class Boastful(kq.Family):
        def separate(self, points, labels):
            return lambda X: -np.ones(len(X))

    with pytest.raises(ValueError, match=r"Boastful\(\) did not separate the labels \(1,\)"):
        kq.shatter(Boastful(), [[1]])


def test_the_result_keeps_its_own_points_and_prints_nothing(capsys):
    X = data.on_circle(3)
    result = kq.shatter(LINES, X)
    X[:] = 0
    assert_array_equal(result.points, data.on_circle(3))
    assert list(result.models) == list(product((-1, 1), repeat=3))
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kq.shatter(LINES, data.on_circle(13)), "limited to 12 points"),
        (lambda: kq.search_shattered(LINES, up_to=13), "limited to 12 points"),
        (lambda: kq.shatter(LINES, [[0, np.nan]]), "points holds NaN"),
        (lambda: kq.shatter(kq.Hyperplanes, [[0]]), "family must be"),
        (lambda: kq.shatter(kq.Polynomial(2), [[0]]), "family must be"),
        (lambda: kq.shatter(kq.Polynomials(5), np.eye(3, 100)), "2,000 weights"),
        (lambda: kq.shatter(LINES, np.pi * np.outer([1, 2, 3], np.arange(500))), "settle"),
        (lambda: kq.shatter(kq.Sines(), [[1, 2]]), "one coordinate"),
        (
            lambda: kq.Sines().separate([[1], [1 + 1e-9], [1 + 2e-9]], [1, -1, 1]),
            "found or ruled out",
        ),
        (lambda: kq.shatter(kq.Hyperplanes(features=np.log), [[0]]), r"features\(X\) holds"),
        (lambda: kq.shatter(kq.Hyperplanes(features=np.transpose), [[0, 1]]), "one row per"),
        (lambda: kq.Hyperplanes(2), "True or False"),
        (lambda: kq.Circles("yes"), "True or False"),
        (lambda: kq.Polynomials(0), "degree must be"),
        (lambda: LINES.separate([[0], [1]], [1, 0]), "row 1"),
        (lambda: LINES.separate([[0], [1]], [1]), "one value per point"),
        (lambda: LINES.separate([[0]], [1]).predict([[0, 1]]), "this model takes 1"),
        (lambda: kq.growth_table(Intervals()), "does not state its VC dimension"),
        (lambda: kq.sauer_bound(-1, 3), "h must be"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ValueError, match=words):
        call()
