"""The SVM as a scikit-learn classifier."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from kqlib._gram import is_precomputed
from kqlib._inputs import Array, as_labels, as_points, require_positive
from kqlib.kernels import Kernel, Linear
from kqlib.svm._solution import solve


class SVM(ClassifierMixin, BaseEstimator):
    """A support vector machine for two classes, with decision values exact to 1e-6.

        minimise ½‖w‖² + C Σᵢ ξᵢ   subject to   yᵢ f(xᵢ) ≥ 1 − ξᵢ,  ξᵢ ≥ 0

        f(x) = w·φ(x) + b = Σᵢ αᵢ yᵢ k(xᵢ, x) + b

    It takes up to 10,000 points, or up to a million with few features and a linear or polynomial
    kernel. A fit that cannot reach that accuracy warns or raises.

    Parameters
    ----------
    kernel : a kqlib kernel, a function k(X, Y), or "precomputed"
        With "precomputed", `fit` takes the Gram matrix, and `predict` the kernel values between
        the new points (rows) and the training points (columns).
    C : float
        The price of slack. `math.inf` allows none: the hard margin.
    warm_start : bool
        Start from the last fit's α if the number of points is the same. The model is just as
        exact, and comes much sooner after a small change, such as one point moved.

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

    def __init__(
        self, kernel: Kernel | str = Linear(), C: float = 1.0, warm_start: bool = False
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.warm_start = warm_start

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from points X of shape (n, d) and their n labels."""
        self.__dict__.pop("alpha_", None)  # a failed fit must not leave an old model in use
        require_positive("C", self.C, or_infinite=True)
        points = self._points(X, reset=True)
        classes, signs = as_labels(y, len(points))
        column_or_1d(y, warn=True)
        before = getattr(self, "_solution", None) if self.warm_start else None
        if is_precomputed(self.kernel) and np.asarray(X).dtype == np.float32:
            points = np.asarray(X)  # Mercer's test must know how coarsely K was rounded
        solution = solve(points, signs, self.kernel, float(self.C), before)

        self.classes_ = classes
        self.intercept_ = solution.f.intercept()
        self.alpha_ = solution.alpha.copy()
        self.support_ = solution.f.support.copy()
        self.support_vectors_ = points[self.support_]
        self.margin_ = 2 / solution.w_norm if solution.w_norm else math.inf
        self.slack_ = np.where(self.alpha_ == self.C, (1 - signs * solution.decision).clip(0), 0.0)
        self.kkt_residual_ = solution.kkt_residual
        self._solution, self._linear = solution, type(self.kernel) is Linear
        return self

    @property
    def coef_(self) -> Array:
        """w = Σᵢ αᵢ yᵢ xᵢ"""
        check_is_fitted(self)
        if not self._linear:
            raise AttributeError("coef_ exists only for kq.Linear(). Use decision_function.")
        return self._solution.f.weights.astype(float)

    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for each row of X: 0 on the boundary, and ±1 on the edges of the margin."""
        check_is_fitted(self)
        return self._solution.f(self._points(X, reset=False))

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
