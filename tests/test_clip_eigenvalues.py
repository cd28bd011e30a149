"""A Gram matrix that is slightly indefinite: the refusal, and the repair that it offers."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import kqlib as kq

X, y = kq.data.moons(60)
NEW, _ = kq.data.moons(20, seed=5)
KERNEL = kq.Gaussian(1)
TRUE = KERNEL(X)
NOISE = np.random.default_rng(0).normal(scale=1e-4, size=TRUE.shape)
DAMAGED = {"rounded": TRUE.round(4), "noisy": TRUE + NOISE + NOISE.T, "asymmetric": TRUE + NOISE}
USES = {
    "SVM": lambda K: kq.SVM("precomputed").fit(K, y).margin_,
    "solve_dual": lambda K: kq.solve_dual(K, y, 1).sum(),
    "kta": lambda K: kq.kta(K, y, "precomputed"),
    "csm": lambda K: kq.csm(K, y, "precomputed"),
    "fsm": lambda K: kq.fsm(K, y, "precomputed"),
}


def refusal(use, K):
    with pytest.raises(kq.NotPositiveSemidefiniteError) as error:
        use(K)
    return str(error.value)


@pytest.mark.parametrize("use", USES.values(), ids=USES)
@pytest.mark.parametrize("K", DAMAGED.values(), ids=DAMAGED)
def test_the_repair_in_the_message_gives_nearly_the_true_result(K, use):
    names = {"kq": kq, "K": K}
    exec(re.search("use (K = .*?);", refusal(use, K))[1], names)
    assert use(names["K"]) == pytest.approx(use(TRUE), rel=2e-3)


def test_the_repair_for_a_function_runs_too():
    def kernel(A, B):
        return KERNEL(A, B).round(4)

    message = refusal(lambda X: kq.kta(X, y, kernel), X)
    names = {"kq": kq, "kernel": kernel, "X": X}
    exec(re.search("use (K = .*?) in place of X", message)[1], names)
    assert USES["kta"](names["K"]) == pytest.approx(USES["kta"](TRUE), rel=1e-4)


@pytest.mark.parametrize("scale", [1, 1e-200, 1e100])
def test_the_refusal_says_how_much_the_repair_changes(scale):
    K = DAMAGED["noisy"]
    change = kq.clip_eigenvalues(K * scale) / scale - K
    message = refusal(USES["kta"], K * scale)
    assert f"is {100 * np.linalg.norm(change) / np.linalg.norm(K):.3g}% away" in message
    assert f"change by {scale * np.sqrt(np.mean(change**2)):.2g}." in message


def test_the_refusal_says_how_far_from_symmetric():
    assert "by up to 0.01, among values up to 2." in refusal(
        lambda K: kq.kta(K, [0, 1], "precomputed"), [[2, 1], [1.01, 2]]
    )


def test_the_repair_is_the_nearest_valid_matrix():
    """It is, just when it and the change are both valid, and their product is 0."""
    K = DAMAGED["noisy"]
    repaired = kq.clip_eigenvalues(K)
    assert kq.mercer_test(repaired, "precomputed")
    assert np.linalg.eigvalsh(repaired - K)[0] > -1e-12
    assert_allclose(repaired @ (repaired - K), 0, atol=1e-11)
    assert_allclose(kq.clip_eigenvalues(TRUE), TRUE, atol=1e-12)


def test_new_points_are_treated_as_the_training_points_were():
    K = DAMAGED["rounded"]
    assert_allclose(kq.clip_eigenvalues(K, K[:7]), kq.clip_eigenvalues(K)[:7], atol=1e-12)
    svm = kq.SVM("precomputed").fit(kq.clip_eigenvalues(K), y)
    found = svm.decision_function(kq.clip_eigenvalues(K, KERNEL(NEW, X).round(4)))
    assert_allclose(found, kq.SVM(KERNEL).fit(X, y).decision_function(NEW), atol=2e-3)


def test_bad_shapes_are_named():
    with pytest.raises(ValueError, match="K must be the square"):
        kq.clip_eigenvalues(X)
    with pytest.raises(ValueError, match="a column for each of the 60 training points"):
        kq.clip_eigenvalues(TRUE, KERNEL(X, NEW))
