"""An answer may not use the part of kqlib that it is meant to rebuild."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import kqlib as kq
from kqlib.course import all_exercises, find
from kqlib.course._borrowing import _code_ids

VOID = "This leaves the work to kqlib"


def by_a_helper(X, Z, sigma, alias=kq.Gaussian):
    return (lambda: alias(sigma))()(X, Z)


def by_hand(X, Z, sigma):
    return np.exp(-cdist(X, Z, "sqeuclidean") / (2 * sigma**2))


def with_the_kernel(alpha, y, b, kernel, X, X_new):
    return kernel(X_new, X) @ (alpha * y) + b


def with_a_copy(alpha, y, b, kernel, X, X_new):
    return with_the_kernel(alpha, y, b, kq.Polynomial(kernel.degree), X, X_new)


def with_features(alpha, y, b, kernel, X, X_new):
    return kernel.features(X_new) @ ((alpha * y) @ kernel.features(X)) + b


@pytest.mark.parametrize(
    ("name", "replaces", "answer", "is_void"),
    [
        ("gaussian_kernel", "Gaussian", by_a_helper, True),
        ("gaussian_kernel", "Gaussian", lambda X, Z, sigma: 3 * by_a_helper(X, Z, sigma), True),
        ("gaussian_kernel", "Gaussian", by_hand, False),
        ("gaussian_kernel", "Polynomial", by_a_helper, False),
        ("could_be_gram", "mercer_test", lambda K: kq.mercer_test(K, "precomputed").passed, True),
        ("solve_dual", "SVM", lambda X, y: kq.SVM(C=np.inf).fit(X, y).alpha_, True),
        ("kernel_scores", "Polynomial", with_the_kernel, False),
        ("kernel_scores", "Polynomial.__call__", with_the_kernel, False),
        ("kernel_scores", "Polynomial", with_features, False),
        ("kernel_scores", "Polynomial", with_a_copy, True),
        ("kernel_scores", "Polynomial.features", with_features, True),
    ],
)
def test_what_voids_an_answer(name, replaces, answer, is_void):
    profiler = sys.getprofile()
    feedback = replace(find(name), replaces=(replaces,)).judge(answer, 0)
    expected = ("wrong", VOID) if is_void else ("correct", None)
    assert (feedback.status, feedback.mistake) == expected
    assert (f"`kq.{replaces}`" in feedback.message) == is_void
    assert sys.getprofile() is profiler


def test_a_function_that_we_pass_in_may_use_anything():
    scores = find("kernel_scores")

    def inputs(rng):
        return scores.inputs(rng) | {"kernel": lambda A, B: kq.Gaussian(2)(A, B)}

    exercise = replace(scores, inputs=inputs, solution=with_the_kernel, replaces=("Gaussian",))
    assert exercise.judge(with_the_kernel, 0).status == "correct"


def test_all_that_the_exercises_replace_can_be_watched():
    names = {name for e in all_exercises().values() for name in getattr(e, "replaces", ())}
    assert [name for name in {"kta", "SVM", *names} if not _code_ids(name)] == []
