"""Every function that takes (X, y, kernel) treats its input alike."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_matrix

import kqlib as kq

X = [[0, 0], [1, 0], [3, 2], [4, 3]]
Y = [-1, -1, 1, 1]


def margin(X, y, kernel):
    return kq.SVM(kernel).fit(X, y).margin_


pytestmark = pytest.mark.parametrize("function", [margin, kq.kta, kq.csm, kq.fsm])


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        (np.array(X, dtype="int8"), [0, 0, 1, 1]),
        (np.array(X, dtype="float32"), [False, False, True, True]),
        (pd.DataFrame(X, columns=["a", "b"]), pd.Series(["no", "no", "yes", "yes"])),
        (pd.DataFrame(X, dtype="Int64"), pd.Categorical(["b", "b", "a", "a"])),
        (tuple(map(tuple, X)), [0.5, 0.5, 1.5, 1.5]),
    ],
)
def test_common_forms_just_work(function, points, labels):
    expected = function(X, Y, kq.Gaussian(2))
    assert function(points, labels, kq.Gaussian(2)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[0, 0], [1, np.nan], [3, 2], [4, 3]], Y, "NaN .* at row 1, column 1"),
        ([[0, 0], [1, 0], [np.inf, 2], [4, 3]], Y, "infinite value at row 2, column 0"),
        ([[0, 0], [1, 0], [3, 2], [4, "n/a"]], Y, "'n/a' at row 3, column 1.*Correct it"),
        (pd.DataFrame([[0, 0], [None, 0], [3, 2], [4, 3]], dtype="Int64"), Y, "row 1, column 0"),
        ([[0, 0], [1], [3, 2], [4, 3]], Y, "differ in length"),
        ([0, 1, 3, 4], Y, "one row per point"),
        (np.empty((0, 2)), [], "empty"),
        (csr_matrix(X), Y, "toarray"),
        (X, [1, 1, 1, 1], "need two classes.* only one class"),
        (X, [0.1, 0.2, 0.3, 0.1], "3 different continuous values: 0.1, 0.2, 0.3. Make two"),
        (["ab", "ac", "cd", "dd"], Y, "strings or other objects.*precomputed"),
        ([["ab"], ["ac"], ["cd"], ["dd"]], Y, "strings or other objects.*precomputed"),
        (pd.Series(["01", "00", "10", "11"]), Y, "strings or other objects.*precomputed"),
        ([{1}, {1, 2}, {3}, {4}], Y, "strings or other objects.*precomputed"),
        ([["a"], ["a", "b"], ["c"], ["d"]], Y, "strings or other objects.*precomputed"),
        (X, [1, -1, 1], "4 rows but y has 3 labels"),
        (X, [1, np.nan, 1, np.nan], "no usable label at row 1"),
        (X, ["a", "a", np.nan, np.nan], "no usable label at row 2"),
        (X, pd.Series(["a", "a", "b", None], dtype="string"), "no usable label at row 3"),
        (X, pd.Series([1, 1, "b", "b"]), "mixes labels"),
        (X, np.eye(4), "one label per point"),
    ],
)
def test_bad_data_is_named(function, points, labels, message):
    with pytest.raises(ValueError, match=message):
        function(points, labels, kq.Linear())


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("rbf", "kernel must be"),
        (kq.Gaussian, "kernel must be"),
        (lambda x, z: np.dot(x, z), "takes two tables"),
        (lambda x, z: np.sum(x * z), "takes two tables"),
        (lambda A, B: np.log(A @ B.T), "points 0 and 0 is -inf"),
        (kq.Polynomial(500), "too large"),
        (kq.Polynomial(2, -4), "not positive semidefinite"),
        (lambda A, B: A @ B.T + A[:, :1], "differs from"),
        ("precomputed", "square matrix"),
    ],
)
def test_bad_kernels_are_named(function, kernel, message):
    with pytest.raises(ValueError, match=message):
        function(X, Y, kernel)


def test_too_many_points_are_refused(function):
    with pytest.raises(ValueError, match="is limited to"):
        function(np.zeros((200_000, 1)), np.arange(200_000) % 2, lambda A, B: A @ B.T)


def test_inputs_are_never_modified(function):
    def careless(A, B):
        A *= 2
        return A @ B.T

    points, labels = np.array(X, dtype=float), np.array(Y, dtype=float)
    for kernel in kq.Linear(), careless:
        function(points, labels, kernel)
    assert_array_equal(points, X)
    assert_array_equal(labels, Y)
