"""A slow model is scored at few points, unless that would change its picture."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import kqlib as kq
from kqlib import viz
from kqlib.viz._grid import every_score, scores_to_draw

X, y = kq.data.overlapping(60)
XS, YS = np.linspace(-5, 5, 100), np.linspace(-4, 6, 90)


def pretend_that_the_probes_take(seconds, monkeypatch):
    clock = SimpleNamespace(thread_time=count(step=seconds).__next__)
    monkeypatch.setattr("kqlib.viz._grid.time", clock)


@pytest.fixture(autouse=True)
def every_model_is_slow(monkeypatch):
    pretend_that_the_probes_take(0.03, monkeypatch)


def test_a_model_in_long_decimals_is_scored_at_few_points(monkeypatch):
    svm = kq.SVM(kq.Gaussian(10), C=1e12).fit(X, y)
    f, scored = svm.decision_function, []
    monkeypatch.setattr(svm, "decision_function", lambda grid: scored.extend(grid) or f(grid))
    viz.boundary(svm, X, y)
    assert len(scored) <= 600


@pytest.mark.parametrize("kernel", [kq.Polynomial(3), kq.Gaussian(3), kq.Gaussian(1)])
def test_interpolation_gives_a_smooth_models_scores(kernel):
    f = kq.SVM(kernel).fit(X, y).decision_function
    assert_allclose(scores_to_draw(f, XS, YS, X), every_score(f, XS, YS), atol=1e-3)


@pytest.mark.parametrize(
    "f",
    [
        kq.SVM(kq.Gaussian(0.1)).fit(X, y).decision_function,
        lambda grid: np.sign(grid[:, 0]),
        lambda grid: 2.0 * (np.abs(grid - X[0]).max(axis=1) < 0.06) - 0.5,
    ],
    ids=["narrow", "step", "one small island"],
)
def test_a_rough_model_is_scored_everywhere(f):
    assert_array_equal(scores_to_draw(f, XS, YS, X), every_score(f, XS, YS))


def test_a_quick_model_is_scored_everywhere(monkeypatch):
    pretend_that_the_probes_take(0, monkeypatch)
    f = kq.SVM(kq.Gaussian(3)).fit(X, y).decision_function
    assert_array_equal(scores_to_draw(f, XS, YS, X), every_score(f, XS, YS))


def test_one_slow_call_does_not_make_the_grid_coarse(monkeypatch):
    clock = SimpleNamespace(thread_time=iter([0, 1, 1, 1, 1, 1]).__next__)
    monkeypatch.setattr("kqlib.viz._grid.time", clock)
    f = kq.SVM(kq.Gaussian(0.1)).fit(X, y).decision_function
    assert_array_equal(scores_to_draw(f, XS, YS, X), every_score(f, XS, YS))


def test_a_rough_and_very_slow_model_is_drawn_coarsely_with_a_warning(monkeypatch):
    scored = []
    clock = SimpleNamespace(thread_time=lambda: 0.005 * len(scored))
    monkeypatch.setattr("kqlib.viz._grid.time", clock)

    def f(grid):
        scored.extend(grid)
        return np.abs(grid[:, 0]) - grid[:, 1]

    with pytest.warns(UserWarning, match="coarse grid"):
        found = scores_to_draw(f, XS, YS, X)
    assert len(scored) < 1400
    assert_allclose(found, every_score(f, XS, YS), atol=0.25)
