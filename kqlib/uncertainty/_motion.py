"""How far the feature vectors can move while each point stays in its box.

Write uᵢ = φ(xᵢ + δᵢ) − φ(xᵢ). Arrays run over boxes first, then points, then features.
"""

import math
from abc import ABC, abstractmethod
from itertools import pairwise

import numpy as np

from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Polynomial
from kqlib.uncertainty._model import Vector

_MAX_HESSIAN_VALUES = 4_000_000


class Motion(ABC):
    """What a kernel must tell of its feature map φ. All bounds hold throughout the box."""

    kernel: Polynomial | Gaussian
    X: Array
    radius: Array
    K: Array
    """The Gram matrix at the centre, from a shifted origin if the measure allows one."""
    plain_K: Array
    size: Array
    """The terms that make up Kᵢⱼ are no larger than sizeᵢ·sizeⱼ."""
    length: Array
    """‖φ(xᵢ)‖"""
    tails: list[Array]
    """Bounds on the norm of φ's Taylor series from order 1, 2 and 3 on. The first bounds ‖uᵢ‖."""
    speed: Array
    """A bound on ‖∂φ/∂xᵢₖ‖."""
    turn: Array
    """A bound on how far ∂φ/∂xᵢₖ can be from its value at the centre."""
    lever: Array
    """How much each derivative of k magnifies rounding, per box."""
    rounding: float
    """The allowance for the relative error of a computed sum."""

    @abstractmethod
    def squared(self) -> "Motion":
        """The same under the kernel k², in whose feature space ‖Σᵢ φ(xᵢ)‖ is our ‖K‖."""

    def drift(self, v: Array) -> Array:
        """A bound on ‖Σᵢ vᵢuᵢ‖."""
        return np.sum(np.abs(v) * self.tails[0], axis=-1) * (1 + self.rounding)

    def square(self, v: Array) -> tuple[Array, Array]:
        """‖Σᵢ vᵢφ(xᵢ)‖² = vᵀKv, and the allowance for its rounding."""
        square = np.sum(v * (self.K @ v[..., None])[..., 0], axis=-1)
        return np.maximum(square, 0), self.rounding * self.weight(v) ** 2 + 1e-280

    def weight(self, v: Array) -> Array:
        return np.sum(np.abs(v) * self.size, axis=-1)

    def changes(self, W: Array, norms: Array) -> tuple[Array, Array, Array, Array]:
        """Enclose ⟨fᵢ, uᵢ⟩ = fᵢ(xᵢ + δᵢ) − fᵢ(xᵢ), where fᵢ = Σⱼ Wᵢⱼ φ(xⱼ) and ‖fᵢ‖ ≤ normsᵢ.

        Returns its slope, its remainder's two ends, and how far its slope can be off in the box.
        """
        X, K, radius, lever = self.X, self.plain_K, self.radius, self.lever[:, None]
        slope = self.kernel._gradients(X, X, W, K) * radius
        noise = self.rounding * lever * (np.abs(W) @ self.length[..., None])[..., 0]
        high = norms * self.tails[1]
        low = -high
        if self.tails[1].any() and X[0].size * X.shape[-1] <= _MAX_HESSIAN_VALUES:
            # The second-order term itself, δᵀHδ/2, is often far smaller than its tail allows.
            A = self.kernel._hessians(X, X, W, K) * radius[..., :, None] * radius[..., None, :] / 2
            squares = np.einsum("...kk->...k", A)
            rest = np.abs(A).sum(axis=(-2, -1)) - np.abs(squares).sum(axis=-1)
            rest += norms * self.tails[2] + noise * lever * self.tails[1] * X.shape[-1]
            low = np.fmax(low, np.minimum(squares, 0).sum(axis=-1) - rest)
            high = np.fmin(high, np.maximum(squares, 0).sum(axis=-1) + rest)
        slip = noise * self.speed * radius.sum(axis=-1) + self.rounding * (high - low)
        slope_error = (norms * self.turn + noise * self.speed)[..., None] * radius
        return slope, low - slip, high + slip, slope_error

    def pushed(self, drifts: Array) -> Array:
        """How much the slope of fᵢ at point i can change if fᵢ itself moves by driftsᵢ."""
        return (drifts * self.speed)[..., None] * self.radius

    def combination(self, v: Array) -> Vector:
        """The moving vector F = Σᵢ vᵢφ(xᵢ), for which ⟨F, e⟩ = Σᵢ ⟨vᵢF, uᵢ⟩."""
        (square, noise), drift = self.square(v), self.drift(v)
        norms = np.abs(v) * np.sqrt(square + noise)[:, None]
        slope, low, high, error = self.changes(np.outer(v, v), norms)
        error += self.pushed(np.abs(v) * drift[:, None])
        return Vector(square, noise, drift, slope, low.sum(axis=1), high.sum(axis=1), error)


class PolynomialMotion(Motion):
    """φ(x) is the p-th tensor power of (x, √offset), so its bounds follow those of (a + r)^p."""

    kernel: Polynomial

    def __init__(self, kernel: Polynomial, X: Array, radius: Array, may_shift: bool) -> None:
        p = kernel.degree
        if may_shift and p == 1:
            X, kernel = X - X.mean(axis=1, keepdims=True), Polynomial(1, offset=0)
        self.kernel, self.X, self.radius = kernel, X, radius
        self.rounding, self.lever = _allowance(X, p), np.ones(len(X))

        a, r = np.hypot(_norms(X), math.sqrt(self.kernel.offset)), _norms(radius)
        self.length = self.size = a**p
        self.tails = [_binomial_tail(a, r, p, order) for order in (1, 2, 3)]
        self.speed, self.turn = p * (a + r) ** (p - 1), p * _binomial_tail(a, r, p - 1, 1)
        self.K = self.plain_K = self.kernel._values(X, X)
        if may_shift and p > 1:
            mean = X.mean(axis=1, keepdims=True)
            m = np.hypot(_norms(mean), math.sqrt(self.kernel.offset))
            self.K = self.kernel._values_from(mean, X, X)
            self.size = np.minimum(
                _binomial_tail(m, _norms(X - mean), p, 1), 4 * np.maximum(a, m) ** p
            )

    def squared(self) -> Motion:
        kernel = Polynomial(2 * self.kernel.degree, self.kernel.offset)
        return PolynomialMotion(kernel, self.X, self.radius, may_shift=False)


class GaussianMotion(Motion):
    """Along any line, φ's derivatives have norms 1/σ, √3/σ² and √15/σ³."""

    kernel: Gaussian

    def __init__(self, kernel: Gaussian, X: Array, radius: Array, may_shift: bool) -> None:
        self._given, sigma = (kernel, X, radius), kernel.sigma
        self._z = sum(((x[:, :, None] - x[:, None]) / sigma) ** 2 for x in np.moveaxis(X, -1, 0))
        self.kernel, self.radius = Gaussian(1), radius / sigma
        self.X = (X - X.mean(axis=1, keepdims=True)) / sigma
        reach, r = _norms(self.X).max(axis=1), _norms(self.radius)
        self.rounding, self.lever = _allowance(X, 1), 1 + 2 * reach

        self.length = self.size = self.speed = np.ones_like(r)
        self.tails = [np.sqrt(-2 * np.expm1(-(r**2) / 2)), 3**0.5 * r**2 / 2, 15**0.5 * r**3 / 6]
        self.turn = 3**0.5 * r
        self.K = self.plain_K = np.exp(-self._z / 2)
        if may_shift and reach.max() < 1:
            self.K, self.size = np.expm1(-self._z / 2), 2 * reach[:, None] * self.length

    def squared(self) -> Motion:
        kernel, X, radius = self._given
        return GaussianMotion(Gaussian(kernel.sigma / 2**0.5), X, radius, may_shift=False)

    def drift(self, v: Array) -> Array:
        """Points far apart move in nearly perpendicular directions, so their moves add less."""
        a = np.abs(v) * _norms(self.radius)
        overlap = self.plain_K * np.maximum(1, self._z - 1)
        linear = np.sqrt(np.sum(a * (overlap @ a[..., None])[..., 0], axis=-1))
        bound = linear + np.sum(np.abs(v) * self.tails[1], axis=-1)
        return np.fmin(super().drift(v), bound * (1 + self.rounding))


def motion(kernel: object, X: Array, radius: Array, may_shift: bool) -> Motion:
    """For a built-in kernel, in units that keep powers of the coordinates from overflowing."""
    if isinstance(kernel, Gaussian):
        return GaussianMotion(kernel, X, radius, may_shift)
    p, offset = (kernel.degree, kernel.offset) if isinstance(kernel, Polynomial) else (1, 0.0)
    largest = max(float(np.max(np.abs(X) + radius)), math.sqrt(offset))
    unit = math.ldexp(1, math.frexp(largest)[1])  # a power of 2, so that dividing is exact
    return PolynomialMotion(Polynomial(p, offset / unit / unit), X / unit, radius / unit, may_shift)


def _allowance(X: Array, degree: int) -> float:
    """Several times the textbook bound on the rounding of sums over points and features."""
    _, n, d = X.shape
    return 4 * (n + degree * (d + 4)) * float(np.finfo(float).eps)


def _binomial_tail(a: Array, r: Array, p: int, order: int) -> Array:
    """The terms of (a + r)^p from r^order on, built one factor at a time."""
    tails = [np.ones_like(a * r)] + [np.zeros_like(a * r)] * order
    for _ in range(p):
        tails = [(a + r) * tails[0]] + [a * t + r * below for below, t in pairwise(tails)]
    return tails[order]


def _norms(X: Array) -> Array:
    return np.sqrt(np.einsum("...k,...k->...", X, X))
