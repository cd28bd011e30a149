"""The SVM as a scikit-learn classifier."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from kqlib._gram import evaluate, is_precomputed
from kqlib._inputs import Array, as_labels, as_points, require_at_most, require_positive
from kqlib.kernels import Kernel, Linear
from kqlib.mercer import _valid_gram_matrix
from kqlib.svm._separable import require_separable
from kqlib.svm._solution import solve

_MAX_POINTS = 5_000


class SVM(ClassifierMixin, BaseEstimator):
    """A support vector machine for two classes and up to 5,000 points.

        minimise ½‖w‖² + C Σᵢ ξᵢ   subject to   yᵢ f(xᵢ) ≥ 1 − ξᵢ,  ξᵢ ≥ 0

        f(x) = w·Φ(x) + b = Σᵢ αᵢ yᵢ k(xᵢ, x) + b

    Parameters
    ----------
    kernel : a kqlib kernel, a function k(X, Y), or "precomputed"
        With "precomputed", `fit` takes the Gram matrix, and `predict` the kernel values between
        the new points (rows) and the training points (columns).
    C : float
        The price of slack. `math.inf` allows none: the hard margin.

    Attributes
    ----------
    classes_ : the two labels in sort order. The second is y = +1.
    alpha_ : one multiplier per training point, from 0 to C, exactly 0 off the support.
    support_, support_vectors_ : the indices with α > 0, and those rows of X.
    intercept_ : b.
    coef_ : w, of shape (d,). Linear kernel only.
    margin_ : the full width 2/‖w‖. Infinite when w = 0.
    slack_ : ξ, one per training point, exactly 0 where α < C.
    kkt_residual_ : the worst breach of an optimality condition, in units of f.

    Examples
    --------
    >>> svm = SVM(C=math.inf).fit([[0, 0], [2, 0], [5, 1]], ["no", "yes", "yes"])
    >>> svm.support_, round(svm.margin_, 9), svm.predict([[3, 3]]).tolist()
    (array([0, 1]), 2.0, ['yes'])
    """

    def __init__(self, kernel: Kernel | str = Linear(), C: float = 1.0) -> None:
        self.kernel = kernel
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from points X of shape (n, d) and their n labels."""
        require_positive("C", self.C, or_infinite=True)
        self.__dict__.pop("alpha_", None)  # a failed fit must not leave an old model in use
        points = self._points(X, reset=True)
        require_at_most(_MAX_POINTS, len(points), "kq.SVM")
        classes, signs = as_labels(y, len(points))
        column_or_1d(y, warn=True)

        # A shift changes only a linear SVM's bias, and far-off data would drown K in rounding.
        linear = type(self.kernel) is Linear
        center = points.mean(axis=0) if linear else 0.0
        centered = points - center
        K = _valid_gram_matrix(X if is_precomputed(self.kernel) else centered, self.kernel)
        if math.isinf(self.C):
            require_separable(centered if linear else K, signs)
        solution = solve(K, signs, float(self.C))

        self.classes_ = classes
        self.alpha_ = solution.alpha
        self.support_ = np.flatnonzero(self.alpha_)
        self.support_vectors_ = points[self.support_]
        self.margin_ = 2 / solution.w_norm if solution.w_norm else math.inf
        self.slack_ = np.where(self.alpha_ == self.C, (1 - signs * solution.decision).clip(0), 0.0)
        self.kkt_residual_ = solution.kkt_residual
        self._kernel, self._center, self._bias = self.kernel, center, solution.bias
        self._weights = (self.alpha_ * signs)[self.support_]
        self._w = self._weights @ centered[self.support_] if linear else None
        self.intercept_ = self._bias - float(0 if self._w is None else np.sum(self._w * center))
        return self

    @property
    def coef_(self) -> Array:
        """w = Σᵢ αᵢ yᵢ xᵢ"""
        check_is_fitted(self)
        if self._w is None:
            raise AttributeError("coef_ exists only for kq.Linear(). Use decision_function.")
        return self._w

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for each row of X: 0 on the boundary, and ±1 on the edges of the margin."""
        check_is_fitted(self)
        points = self._points(X, reset=False)
        if self._w is not None:
            return (points - self._center) @ self._w + self._bias
        if is_precomputed(self._kernel):
            return points[:, self.support_] @ self._weights + self._bias
        blocks = np.array_split(points, math.ceil(len(points) / 2000))  # bounds the memory
        sums = [evaluate(self._kernel, b, self.support_vectors_) @ self._weights for b in blocks]
        return np.concatenate(sums) + self._bias

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The second of `classes_` where f(x) > 0, and the first elsewhere."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def set_params(self, **params: Any) -> Self:
        """Set `C`, `kernel`, or a setting of the kernel such as `kernel__sigma`."""
        kernel = params.get("kernel", self.kernel)
        if dataclasses.is_dataclass(kernel) and not isinstance(kernel, type):
            names = [f.name for f in dataclasses.fields(kernel) if f"kernel__{f.name}" in params]
            if settings := {name: params.pop(f"kernel__{name}") for name in names}:
                params["kernel"] = dataclasses.replace(kernel, **settings)
        for name in params:
            if name.startswith("kernel__") and not hasattr(kernel, "set_params"):
                raise ValueError(f"Cannot set {name}: the kernel {kernel!r} has no such setting.")
        return super().set_params(**params)

    def _points(self, X: ArrayLike, reset: bool) -> Array:
        points = as_points(X)
        validate_data(self, X, reset=reset, skip_check_array=True)  # feature names and count
        return points

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "alpha_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.pairwise = is_precomputed(self.kernel)
        return tags
