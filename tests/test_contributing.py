"""The contributing page's new kernel and new measure work, each by a change to one file."""

import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal, localcontext
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import kernels as their_kernels

import kqlib as kq

ROOT = Path(__file__).parents[1]
X, Y = (part[4:] for part in kq.data.moons(14))  # the classes differ in size


def test_both_examples_work_in_a_copy_of_the_package(tmp_path):
    page = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    kernel, measure = re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    shutil.copytree(ROOT / "kqlib", tmp_path / "kqlib")
    with (tmp_path / "kqlib/kernels.py").open("a", encoding="utf-8") as file:
        file.write(f"\n\n{kernel}")
    (tmp_path / "kqlib/quality/_balanced.py").write_text(measure, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", __file__], env=environment, check=True
    )


def check_the_kernel(kernel):
    theirs = their_kernels.RationalQuadratic(kernel.sigma / kernel.power**0.5, kernel.power)
    assert_allclose(kernel(X), theirs(X))
    scores = kq.SVM("precomputed", 10).fit(theirs(X), Y).decision_function(theirs(X))
    assert_allclose(kq.SVM(kernel, 10).fit(X, Y).decision_function(X), scores, atol=1e-6)
    many, labels = kq.data.moons(450)
    for measure in kq.kta, kq.csm, kq.fsm:
        expected = measure(theirs(many), labels, "precomputed")
        assert measure(many, labels, kernel) == pytest.approx(expected)


def check_a_fit_that_needs_decimals(kernel):
    """Points that differ by 1e-12 in feature space are beyond floats, but f must still be ±1."""
    points, y = np.array([[0], [1e-12], [1]]), np.array([-1, 1, -1])
    svm = kq.SVM(kernel, np.inf).fit(points, y)
    assert_allclose(svm.decision_function(points[:2]), y[:2], atol=1e-6)
    with localcontext(prec=80):  # the margin is the height of the triangle in feature space
        x = np.array([Decimal(value) for value in points[:, 0]]) / Decimal(kernel.sigma)
        K = kernel.profile(-((x[:, None] - x) ** 2) / 2)
        side, base = np.array([-1, 1, 0]), np.array([-1, 0, 1])
        height = (side @ K @ side - (side @ K @ base) ** 2 / (base @ K @ base)).sqrt()
    assert svm.margin_ == pytest.approx(float(height), rel=1e-4, abs=0)


def check_the_errors(measure, kernel):
    nudges = 1e-6 * np.eye(X.size).reshape(-1, *X.shape)
    slopes = [(measure(X + h, Y, kernel) - measure(X - h, Y, kernel)) / 2e-6 for h in nudges]
    assert_allclose(kq.gradient(measure, X, Y, kernel).ravel(), slopes, rtol=1e-5, atol=1e-8)
    for delta, loosest in (1e-5, 1.01), (0.002, np.inf), (0.1, np.inf):  # excess shrinks as Δ²
        result = kq.guaranteed_range(measure, X, Y, kernel, delta)
        # `outer` is widened to hold `attained`, so a bound that is too tight would equal it.
        assert (
            result.outer.lower < result.attained.lower < result.attained.upper < result.outer.upper
        )
        assert result.outer.width <= loosest * result.attained.width


if __name__ == "__main__":  # with the changed copy of kqlib
    from kqlib.kernels import RationalQuadratic
    from kqlib.quality._balanced import balanced_kta

    new_kernels = [RationalQuadratic(1), RationalQuadratic(0.7, 3), RationalQuadratic(20, 2)]
    for new_kernel in new_kernels:
        check_the_kernel(new_kernel)
        check_a_fit_that_needs_decimals(new_kernel)
    for pair in product([kq.kta, kq.csm, kq.fsm], new_kernels):
        check_the_errors(*pair)

    v = np.where(Y > 0, 1 / np.sum(Y > 0), -1 / np.sum(Y < 0))
    for any_kernel in kq.Linear(), kq.Polynomial(2), kq.Gaussian(1), new_kernels[0]:
        K = any_kernel(X)
        cosine = np.sum(K * np.outer(v, v)) / np.linalg.norm(K) / np.linalg.norm(np.outer(v, v))
        assert balanced_kta(X, Y, any_kernel) == pytest.approx(cosine)
        check_the_errors(balanced_kta, any_kernel)
    comparison = kq.compare_kernels(X, Y, [kq.Linear(), new_kernels[0]], delta=0.001)
    assert "RationalQuadratic(1, 1)" in comparison.verdicts["KTA"].ranges
