"""How far a feature vector can move, for each form of kernel: step 1 of the outer bound."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics.forms import (
    PowerForm,
    RadialForm,
    power_form,
    radial_form,
    values_from,
    with_offset,
)
from kqlib._numerics.ranges.points import MovingPoints, norms, times


def outer_corners(X: Array, delta: Array) -> tuple[Array, Array]:
    """X − delta and X + delta, rounded outwards so that they hold the whole box."""
    lower = np.where(delta > 0, np.nextafter(X - delta, -np.inf), X)
    upper = np.where(delta > 0, np.nextafter(X + delta, np.inf), X)
    return lower, upper


def moving_points(kernel: object, lower: Array, upper: Array, up_to_shift: bool) -> MovingPoints:
    """The points of a stack of boxes, each given by two corners, under a kernel of known form.

    Lengths in feature space may come in another unit, which cancels in a measure's ratio.
    """
    X = lower + (upper - lower) / 2
    radius = np.maximum(upper - X, X - lower) * (1 + 2.0**-51)
    if radial := radial_form(kernel):
        return _RadialPoints(radial, X, radius, up_to_shift)
    power = power_form(kernel)
    assert power is not None
    # Work in a unit that keeps the powers of the coordinates from overflowing.
    largest = max(float(np.max(np.abs(X) + radius)), math.sqrt(power.offset))
    unit = math.ldexp(1, math.frexp(largest)[1])  # a power of 2, so dividing by it is exact
    power = with_offset(power, power.offset / unit / unit)
    return _PowerPoints(power, X / unit, radius / unit, up_to_shift)


class _PowerPoints(MovingPoints):
    """φ(x) is the p-th tensor power of (x, √offset), so its bounds follow those of (a + r)^p."""

    def __init__(self, kernel: PowerForm, X: Array, radius: Array, up_to_shift: bool) -> None:
        p = kernel.degree
        if up_to_shift and p == 1:
            X = X - X.mean(axis=1, keepdims=True)
            kernel = with_offset(kernel, 0)
        self._kernel, self.X, self.radius = kernel, X, radius
        self.precision = _precision(X, p)
        self.amplification = np.ones(len(X))

        a = np.hypot(norms(X), math.sqrt(kernel.offset))
        r = norms(radius)
        self.length = a**p
        self.tails = [_binomial_tail(a, r, p, order) for order in (1, 2, 3)]
        self.max_derivative = p * (a + r) ** (p - 1)
        self.max_derivative_change = p * _binomial_tail(a, r, p - 1, 1)
        s = X @ X.mT
        self._first, self._second = kernel.derivatives(s, [1, 2])
        if up_to_shift and p > 1:
            mean = X.mean(axis=1, keepdims=True)
            m = np.hypot(norms(mean), math.sqrt(kernel.offset))
            self.K = values_from(mean, kernel, X, X)
            distance_from_mean = _binomial_tail(m, norms(X - mean), p, 1)  # in feature space
            self.size = np.minimum(distance_from_mean, 4 * np.maximum(a, m) ** p)
        else:
            self.K = kernel.profile(s)
            self.size = self.length

    def _squared(self) -> MovingPoints:
        return _PowerPoints(self._kernel.squared(), self.X, self.radius, up_to_shift=False)

    def _gradients(self, W: Array) -> Array:
        """∇ₓk = g′(s)·z"""
        return (W * self._first) @ self.X

    def _hessians(self, W: Array) -> Array:
        """∇ₓ²k = g″(s)·zzᵀ"""
        return _sums_of_outer_squares(W * self._second, self.X)


class _RadialPoints(MovingPoints):
    """In units of σ. Along any line, φ's derivatives have squared norms g′, 3g″ and 15g‴ at 0."""

    def __init__(self, kernel: RadialForm, X: Array, radius: Array, up_to_shift: bool) -> None:
        self._kernel, self._given_X, self._given_radius = kernel, X, radius
        self.X = (X - X.mean(axis=1, keepdims=True)) / kernel.sigma
        self.radius = radius / kernel.sigma
        # Subtract the coordinates as given: after centring and scaling they would be rounded.
        self._squared_distances = np.zeros((*X.shape[:2], X.shape[1]))
        for x in np.moveaxis(X, -1, 0):
            self._squared_distances += ((x[:, :, None] - x[:, None]) / kernel.sigma) ** 2
        s = -self._squared_distances / 2
        self.K, self._first, self._second = kernel.derivatives(s, [0, 1, 2])

        g1, g2, g3 = kernel.derivatives(np.zeros(1), [1, 2, 3])
        norm1, norm2, norm3 = np.sqrt(g1), np.sqrt(3 * g2), np.sqrt(15 * g3)
        r = norms(self.radius)
        T1 = np.sqrt(-2 * kernel.profile_minus_one(-(r**2) / 2))  # ‖u‖² = 2 − 2k(x, x + δ)
        self.tails = [T1, norm2 * r**2 / 2, norm3 * r**3 / 6]
        self.length = self.size = np.ones_like(r)
        self.max_derivative = norm1 * self.length
        self.max_derivative_change = norm2 * r

        extent = norm1 * norms(self.X).max(axis=1)  # bounds ‖φ(x) − φ(the mean point)‖
        self.precision = _precision(X, 1)
        self.amplification = 1 + 2 * extent
        if up_to_shift and extent.max() < 1:  # K is near 1, and K − 1 keeps more digits
            self.K = kernel.profile_minus_one(s)
            self.size = 2 * extent[:, None] * self.length

    def _squared(self) -> MovingPoints:
        squared = self._kernel.squared()
        return _RadialPoints(squared, self._given_X, self._given_radius, up_to_shift=False)

    def _gradients(self, W: Array) -> Array:
        """∇ₓk = g′(s)·(z − x)"""
        A = W * self._first
        return A @ self.X - A.sum(axis=-1, keepdims=True) * self.X

    def _hessians(self, W: Array) -> Array:
        """∇ₓ²k = g″(s)·(z − x)(z − x)ᵀ − g′(s)·I, multiplied out."""
        X, A = self.X, W * self._second
        zx = _outer(A @ X, X)
        xx = A.sum(axis=-1)[..., None, None] * _outer(X, X)
        diagonal = np.einsum("...j,...j->...", W, self._first)[..., None, None] * np.eye(
            X.shape[-1]
        )
        return _sums_of_outer_squares(A, X) - zx - zx.mT + xx - diagonal

    def _max_move(self, v: Array) -> Array:
        """Points far apart move in nearly perpendicular directions, so their moves add less."""
        steps = np.abs(v) * norms(self.radius)
        first_order = np.sqrt(np.sum(steps * times(self._coupling, steps), axis=-1))
        bound = first_order + np.sum(np.abs(v) * self.tails[1], axis=-1)
        return np.fmin(super()._max_move(v), bound * (1 + self.precision))

    @cached_property
    def _coupling(self) -> Array:
        """The norm of the matrix ∂²k/∂x∂z, whose eigenvalues are g′ and g′ − g″‖x − z‖²."""
        return np.maximum(self._first, self._second * self._squared_distances - self._first)


def _precision(X: Array, degree: int) -> float:
    """Several times the textbook bound on the rounding of sums over points and features."""
    _, n, d = X.shape
    return 4 * (n + degree * (d + 4)) * float(np.finfo(float).eps)


def _binomial_tail(a: Array, r: Array, p: int, order: int) -> Array:
    """The terms of (a + r)^p from r^order on, built one factor at a time with no subtraction."""
    tails = [np.ones_like(a * r)] + [np.zeros_like(a * r)] * order
    for _ in range(p):
        tails = [(a + r) * tails[0]] + [a * t + r * below for below, t in pairwise(tails)]
    return tails[order]


def _outer(X: Array, Y: Array) -> Array:
    """xᵢyᵢᵀ for each i."""
    return X[..., :, None] * Y[..., None, :]


def _sums_of_outer_squares(A: Array, X: Array) -> Array:
    """Σⱼ Aᵢⱼ xⱼxⱼᵀ for each i."""
    d = X.shape[-1]
    flat = _outer(X, X).reshape(*X.shape[:-1], d * d)
    return (A @ flat).reshape(*A.shape[:-1], d, d)
