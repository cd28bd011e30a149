"""Models and results that were pickled with the release open whole, and work as they did.

The fixture was written by running this file as a script under 306c418. Never write it again:
give a later release a fixture of its own.
"""

import gzip
import math
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import InconsistentVersionWarning

import kqlib as kq

FIXTURE = Path(__file__).with_name("fixtures") / "objects_306c418.pickle.gz"
X, Y = kq.data.moons(14)
NEW = X[:5] + 0.1
ATTRIBUTES = ["alpha_", "support_", "support_vectors_", "intercept_", "margin_", "slack_"]

# Each way in which a fitted model keeps its decision function: (kernel, C, X, new points).
FITS = {
    "linear": (kq.Linear(), 1, X, NEW),
    "explicit features": (kq.Polynomial(2, 0.5), 10, X, NEW),
    "no offset": (kq.Polynomial(2, 0), 10, X, NEW),
    "polynomial": (kq.Polynomial(4), 10, X, NEW),
    "Gaussian": (kq.Gaussian(0.7), math.inf, X, NEW),
    "function": (np.inner, 1, X, NEW),
    "precomputed": ("precomputed", 1, X @ X.T, NEW @ X.T),
    "linear, in decimals": (kq.Linear(), 1, X * [1e9, 1], NEW * [1e9, 1]),
    "features, in decimals": (kq.Polynomial(2), 1, X + 1e6, NEW + 1e6),
    "polynomial, in decimals": (kq.Polynomial(3), 1, X + 1e6, NEW + 1e6),
    "Gaussian, in decimals": (kq.Gaussian(1000), math.inf, X[:, :1], NEW[:, :1]),
}
PROBLEM = (kq.fsm, X, Y, kq.Linear())
RESULTS = {
    "Scatter": lambda: kq.scatter(X, Y),
    "MercerTest": lambda: kq.mercer_test(X[:3], kq.Polynomial(2, -1)),
    "Interval": lambda: kq.first_order_range(*PROBLEM, 0.01),
    "ErrorShares": lambda: kq.error_shares(*PROBLEM, sigma=0.01),
    "MonteCarlo": lambda: kq.monte_carlo(*PROBLEM, 0.01, samples=5, seed=0),
    "GuaranteedRange": lambda: kq.guaranteed_range(*PROBLEM, 0.01),
    "ExactRange": lambda: kq.exact_range(*PROBLEM, 0.01, time_limit=math.inf, max_boxes=3),
    "PartitionReduction": lambda: kq.partition_reduction(kq.kta, [1, 2, 3]),
    "Polynomials": lambda: kq.shatter(kq.Polynomials(2), [[0], [1], [2], [3]]),
    "Hyperplanes": lambda: kq.shatter(kq.Hyperplanes(), [[0, 0], [1, 1], [2, 2 + 1e-12]]),
    "Circles": lambda: kq.shatter(kq.Circles(), [[1, 0], [0, 2]]),
    "Sines": lambda: kq.shatter(kq.Sines(), [[0.1], [0.01]]),
    "ShatterSearch": lambda: kq.search_shattered(kq.Circles()),
    "distributions": lambda: (kq.TwoGaussians(2), kq.CubicBoundary()),
    "errors": lambda: (kq.NotSeparableError("a"), kq.NotPositiveSemidefiniteError("b")),
    "Dataset": lambda: kq.Dataset(X, Y, ("a", "b")),
}


def write_fixture():
    stored = {"measures": pickle.dumps([kq.kta, kq.csm, kq.fsm])}
    for name, (kernel, C, points, new) in FITS.items():
        svm = kq.SVM(kernel, C, warm_start=True).fit(points, Y)
        stored[name] = pickle.dumps((svm, svm.decision_function(new)))
    for name, make in RESULTS.items():
        stored[name] = pickle.dumps((make(), repr(make())))
    FIXTURE.write_bytes(gzip.compress(pickle.dumps(stored), mtime=0))


def load(name):
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return pickle.loads(pickle.loads(gzip.decompress(FIXTURE.read_bytes()))[name])


@pytest.mark.parametrize("name", FITS)
def test_a_pickled_svm_gives_the_scores_that_it_gave(name):
    (svm, scores), new = load(name), FITS[name][3]
    assert type(svm) is kq.SVM
    assert_allclose(svm.decision_function(new), scores, rtol=1e-9)
    assert_array_equal(svm.predict(new), np.where(scores > 0, 1, -1))
    assert_allclose(pickle.loads(pickle.dumps(svm)).decision_function(new), scores, rtol=1e-9)


@pytest.mark.parametrize("name", FITS)
def test_a_pickled_svm_agrees_with_a_new_fit_and_can_be_fitted_again(name):
    (svm, _), (_, _, points, new) = load(name), FITS[name]
    fresh = clone(svm).fit(points, Y)
    for attribute in ATTRIBUTES:
        assert_allclose(getattr(svm, attribute), getattr(fresh, attribute), rtol=1e-5, atol=1e-6)
    assert hasattr(svm, "coef_") == hasattr(fresh, "coef_") == name.startswith("linear")
    assert_allclose(getattr(svm, "coef_", 0), getattr(fresh, "coef_", 0), rtol=1e-5)
    scores = svm.fit(points, -Y).decision_function(new)
    assert_allclose(scores, -fresh.decision_function(new), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("name", RESULTS)
def test_a_pickled_result_reads_as_it_did(name):
    result, text = load(name)
    assert repr(result) == text
    assert type(result) is type(RESULTS[name]())


@pytest.mark.parametrize("name", ["Polynomials", "Hyperplanes", "Circles", "Sines"])
def test_the_models_in_a_pickled_shattering_still_predict(name):
    result, _ = load(name)
    predicted = [tuple(model.predict(result.points)) for model in result.models.values()]
    assert predicted == list(result.models) != []


def test_pickled_measures_are_the_measures():
    assert load("measures") == [kq.kta, kq.csm, kq.fsm]


if __name__ == "__main__":
    write_fixture()
