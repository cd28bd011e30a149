"""Risk on a sample, and on two made-up distributions where the true risk can be worked out.

A classifier is an object with `predict`, or a function of the table X. It returns labels ±1.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import quad
from scipy.special import expit, ndtr, ndtri
from scipy.stats.qmc import Sobol

from kqlib._inputs import Array, Labels, as_points, require_count, require_positive
from kqlib.capacity._family import as_signs


def empirical_risk(classifier: Any, X: ArrayLike, y: ArrayLike) -> float:
    """R_emp = (1 / 2n) Σᵢ |classifier(xᵢ) − yᵢ|: the share of the labels ±1 that it gets wrong.

    >>> empirical_risk(lambda X: np.sign(X[:, 0]), [[-2], [-1], [1], [2]], [-1, 1, 1, 1])
    0.25
    """
    X = as_points(X)
    y = as_signs(y, len(X), "y")
    return float(np.abs(_predict(classifier, X) - y).mean() / 2)


@dataclass(frozen=True)
class TwoGaussians:
    """y = ±1 with equal chance, and x = yμ + noise · (a standard normal vector), μ = (0.8, 0.6).

    >>> problem = TwoGaussians()
    >>> round(problem.bayes_risk, 3), round(problem.true_risk(lambda X: np.sign(X[:, 0])), 3)
    (0.159, 0.212)
    """

    noise: float = 1.0

    def __post_init__(self) -> None:
        require_positive("noise", self.noise)

    @property
    def mean(self) -> Array:
        """μ, the centre of the positive class. The best classifier is sign(μ·x)."""
        return np.array([0.8, 0.6])

    @property
    def bayes_risk(self) -> float:
        """The least possible risk, Φ(−‖μ‖ / noise), where Φ is the normal distribution function."""
        return float(ndtr(-1 / self.noise))

    def sample(self, n: int, seed: int | None = 0) -> tuple[Array, Labels]:
        """n independent draws (X, y). A small sample may hold only one class."""
        require_count("n", n, at_least=1)
        draws = np.random.default_rng(seed).normal(size=(int(n), 3))
        y = np.where(draws[:, 2] > 0, 1, -1)
        return np.outer(y, self.mean) + self.noise * draws[:, :2], y

    def true_risk(self, classifier: Any) -> float:
        """R = P(classifier(x) ≠ y). For sign(w·x + b), R = ½ Σ_y Φ(−(w·μ + yb) / (noise ‖w‖)).

        That exact formula is used if the classifier follows its `coef_` and `intercept_`.
        Any other is integrated numerically, to about 0.001.
        """
        probes, _ = self.sample(64)
        line = _as_line(classifier, probes)
        if line is not None:
            w, b = line
            distances = (w @ self.mean + np.array([b, -b])) / math.hypot(*w)
            return float(ndtr(-distances / self.noise).mean())
        cloud = self.noise * ndtri(_even_points())
        errors = [_predict(classifier, y * self.mean + cloud) != y for y in (-1, 1)]
        return float(np.mean(errors))


@dataclass(frozen=True)
class CubicBoundary:
    """x is uniform on the square [−1, 1]², and P(y = +1 | x) = 1 / (1 + exp(−g(x) / noise)).

    With g(x) = x₂ − 0.8 (4x₁³ − 3x₁), lines and conics are too simple, a cubic is exactly right,
    and higher degrees can only fit the noise.

    >>> round(CubicBoundary().bayes_risk, 4)
    0.0676
    """

    noise: float = 0.1

    def __post_init__(self) -> None:
        require_positive("noise", self.noise)

    def boundary(self, x1: ArrayLike) -> Array:
        """The height x₂ = 0.8 (4x₁³ − 3x₁) above which the best classifier says +1."""
        x1 = np.asarray(x1, dtype=float)
        return 0.8 * (4 * x1**3 - 3 * x1)

    @property
    def bayes_risk(self) -> float:
        """The least possible risk, E min(P(+1 | x), P(−1 | x)), in closed form along x₂."""

        def column(x1: float) -> float:
            room = 1 + np.array([-1, 1]) * self.boundary(x1)  # above and below the boundary
            return -self.noise * np.log1p(np.expm1(-room / self.noise) / 2).sum()

        return quad(column, -1, 1)[0] / 4

    def sample(self, n: int, seed: int | None = 0) -> tuple[Array, Labels]:
        """n independent draws (X, y). A small sample may hold only one class."""
        require_count("n", n, at_least=1)
        draws = np.random.default_rng(seed).random((int(n), 3))
        X = 2 * draws[:, :2] - 1
        return X, np.where(draws[:, 2] < expit(self._log_odds(X)), 1, -1)

    def true_risk(self, classifier: Any) -> float:
        """R = E P(y ≠ classifier(x) | x), integrated numerically, to about 0.001."""
        X = 2 * _even_points() - 1
        return float(expit(-_predict(classifier, X) * self._log_odds(X)).mean())

    def _log_odds(self, X: Array) -> Array:
        return (X[:, 1] - self.boundary(X[:, 0])) / self.noise


def _even_points() -> Array:
    """2¹⁶ points that cover the unit square more evenly than random ones, always the same."""
    return Sobol(2, scramble=False).random_base2(16) + 2.0**-17


def _predict(classifier: Any, X: Array) -> Labels:
    predict = getattr(classifier, "predict", classifier)
    if isinstance(classifier, type) or not callable(predict):
        raise ValueError(
            "classifier must be a fitted model with a method predict, or a function from the "
            f"table X to labels -1 and +1, not {classifier!r}."
        )
    return as_signs(predict(X.copy()), len(X), "The classifier's predictions")


def _as_line(classifier: Any, probes: Array) -> tuple[Array, float] | None:
    """Return w ≠ 0 and b, if the classifier has them and they explain its predictions."""
    w, b = (np.ravel(getattr(classifier, name, [])) for name in ("coef_", "intercept_"))
    if len(w) == 2 and len(b) == 1 and w.any():
        line = np.where(probes @ w + b > 0, 1, -1)
        if np.array_equal(_predict(classifier, probes), line):
            return w, float(b[0])
    return None
