"""Points that may be anywhere in their boxes, and the vectors that they make in feature space.

Point i moves by δᵢ, and its feature vector by uᵢ = φ(xᵢ + δᵢ) − φ(xᵢ). Arrays run over boxes
first, then points, then features. The steps are those of "The outer bound" in docs/methods.md.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib._numerics.ranges.taylor import MovingVector, TaylorModel, for_each_cell

_MAX_HESSIAN_VALUES = 4_000_000


class MovingPoints(ABC):
    """A subclass bounds the feature map φ of one form of kernel, throughout the box."""

    X: Array
    radius: Array
    K: Array
    """The Gram matrix at the centre, from a shifted origin if the measure allows one."""
    size: Array
    """The terms that make up Kᵢⱼ are no larger than sizeᵢ·sizeⱼ."""
    length: Array
    """‖φ(xᵢ)‖"""
    tails: list[Array]
    """T₁, T₂, T₃: bounds on the norm of φ's Taylor series from that order on. ‖uᵢ‖ ≤ T₁."""
    max_derivative: Array
    """S, a bound on ‖∂φ/∂xᵢₖ‖."""
    max_derivative_change: Array
    """R, a bound on how far ∂φ/∂xᵢₖ can be from its value at the centre."""
    precision: float
    """The allowance for the relative error of a computed sum."""
    amplification: Array
    """How much each derivative of k magnifies that error, per box."""

    def combination(self, v: Array) -> MovingVector:
        """F = Σᵢ vᵢφ(xᵢ), for which ⟨F, e⟩ = Σᵢ ⟨vᵢF, uᵢ⟩."""
        square, round_off = self._quadratic_form(v)
        max_move = self._max_move(v)
        lengths = np.abs(v) * np.sqrt(square + round_off)[:, None]
        slope, low, high, error = self._changes(np.outer(v, v), lengths)
        error += self._slope_change(np.abs(v) * max_move[:, None])
        return MovingVector(square, round_off, max_move, slope, low.sum(1), high.sum(1), error)

    def gram_norm(self) -> TaylorModel:
        """‖K‖, which is the length of Σᵢ φ(xᵢ) in the feature space of the kernel k²."""
        return self._squared().combination(np.ones(self.X.shape[1])).norm()

    def deviations(self, y: Array) -> MovingVector:
        """All the deviations fᵢ = φ(xᵢ) − φ_c from the class centres, as one long vector."""
        same_class = y[:, None] == y
        P = np.eye(len(y)) - same_class / same_class.sum(axis=0)  # subtracts the class means
        C, round_off = self._gram_of_deviations(y)
        squares = np.maximum(np.einsum("bii->bi", C), 0)
        slope, low, high, error = self._changes(P, np.sqrt(squares + round_off))
        moves = self.tails[0] * (1 + self.precision)
        error += self._slope_change(moves @ np.abs(P))
        return MovingVector(
            squares.sum(1), round_off.sum(1), norms(moves), slope, low.sum(1), high.sum(1), error
        )

    def spreads_along(self, F: MovingVector, v: Array, y: Array) -> list[TaylorModel]:
        """For each class, +1 first, the standard deviation of ⟨F, φ(xᵢ)⟩. F is `combination(v)`."""
        F_length = np.sqrt(F.square + F.round_off)[:, None]
        F_move = F.max_move[:, None]
        C, C_round_off = self._gram_of_deviations(y)
        products = self.K @ v

        # How ⟨F, φ(xᵢ)⟩ changes with xᵢ while F stands still, and the most that its slope can be.
        slope, low, high, error = self._changes(np.tile(v, (len(y), 1)), F_length)
        own_change = np.abs(slope).sum(axis=2) + np.maximum(-low, high)
        own_slope = np.abs(slope) + error + self._slope_change(F_move)

        def spread(c: NDArray[np.bool_]) -> TaylorModel:
            # The moving vector is b, which lists ⟨F, φ(xᵢ) − φ_c⟩ over the class c.
            b = (products - products[:, c].mean(axis=1, keepdims=True)) * c
            b_error = 2 * self.precision * self._magnitude(v) * norms(self.size[:, c])
            # Anywhere in the box, no unit combination of the class's deviations is longer.
            longest = np.sqrt(norms(norms(C[:, c][:, :, c])) + C_round_off[:, c].sum(axis=1))
            longest += norms(self.tails[0][:, c])
            b_move = norms(own_change[:, c]) + longest * F.max_move
            b_move = b_move * (1 + self.precision) + b_error

            # With g = Σ bᵢφ(xᵢ), b's product with its move is Σ ⟨bᵢF + vᵢg, uᵢ⟩ ± both_move.
            g_length = np.sqrt(sum(self._quadratic_form(b)))[:, None]
            g_move = self._max_move(b)
            both_move = g_move * F.max_move
            W = b[:, :, None] * v + v[:, None] * b[:, None]
            slope, low, high, error = self._changes(W, np.abs(b) * F_length + np.abs(v) * g_length)
            g_change = (g_move + longest * b_move)[:, None]  # g's weights b move as well
            error += self._slope_change(np.abs(b) * F_move + np.abs(v) * g_change)
            error += for_each_cell(b_move) * own_slope * c[:, None]
            moving_b = MovingVector(
                square=norms(b) ** 2,
                round_off=b_error * (2 * norms(b) + 2 * b_move + b_error),
                max_move=b_move,
                slope=slope,
                low=low.sum(1) - both_move,
                high=high.sum(1) + both_move,
                slope_error=error,
            )
            return moving_b.norm() * (1 / math.sqrt(c.sum() - 1))

        return [spread(y > 0), spread(y < 0)]

    @abstractmethod
    def _squared(self) -> "MovingPoints":
        """The same points under the kernel k²."""

    @abstractmethod
    def _gradients(self, W: Array) -> Array:
        """Σⱼ Wᵢⱼ ∇ₓk(xᵢ, xⱼ) for each i, at the centre."""

    @abstractmethod
    def _hessians(self, W: Array) -> Array:
        """Σⱼ Wᵢⱼ ∇ₓ²k(xᵢ, xⱼ) for each i, at the centre."""

    def _max_move(self, v: Array) -> Array:
        """A bound on ‖Σᵢ vᵢuᵢ‖."""
        return np.sum(np.abs(v) * self.tails[0], axis=-1) * (1 + self.precision)

    def _quadratic_form(self, v: Array) -> tuple[Array, Array]:
        """‖Σᵢ vᵢφ(xᵢ)‖² = vᵀKv, and the allowance for its rounding and underflow."""
        square = np.sum(v * times(self.K, v), axis=-1)
        return np.maximum(square, 0), self.precision * self._magnitude(v) ** 2 + 1e-280

    def _magnitude(self, v: Array) -> Array:
        """How long Σᵢ vᵢφ(xᵢ) would be if nothing in it cancelled."""
        return np.sum(np.abs(v) * self.size, axis=-1)

    def _changes(self, W: Array, lengths: Array) -> tuple[Array, Array, Array, Array]:
        """Enclose ⟨fᵢ, uᵢ⟩ = fᵢ(xᵢ + δᵢ) − fᵢ(xᵢ), where fᵢ = Σⱼ Wᵢⱼ φ(xⱼ) and ‖fᵢ‖ ≤ lengthsᵢ.

        Returns its slope, its remainder's two ends, and how far its slope can be off in the box.
        """
        _, n, d = self.X.shape
        _, T2, T3 = self.tails
        radius, amplification = self.radius, self.amplification[:, None]
        slope = self._gradients(W) * radius
        f_error = self.precision * amplification * times(np.abs(W), self.length)
        high = lengths * T2
        low = -high
        if T2.any() and n * d * d <= _MAX_HESSIAN_VALUES:
            # The second-order term itself, δᵀHδ/2, is often far smaller than T₂ allows.
            A = self._hessians(W) * radius[..., :, None] * radius[..., None, :] / 2
            diagonal = np.einsum("...kk->...k", A)  # these multiply εₖ², which is from 0 to 1
            rest = np.abs(A).sum(axis=(-2, -1)) - np.abs(diagonal).sum(axis=-1)
            rest += lengths * T3 + f_error * amplification * T2 * d
            low = np.fmax(low, np.minimum(diagonal, 0).sum(axis=-1) - rest)
            high = np.fmin(high, np.maximum(diagonal, 0).sum(axis=-1) + rest)
        slope_round_off = f_error * self.max_derivative
        round_off = slope_round_off * radius.sum(axis=-1) + self.precision * (high - low)
        slope_error = (lengths * self.max_derivative_change + slope_round_off)[..., None] * radius
        return slope, low - round_off, high + round_off, slope_error

    def _slope_change(self, moves: Array) -> Array:
        """How much the slope of fᵢ at point i can change if fᵢ itself moves by movesᵢ."""
        return (moves * self.max_derivative)[..., None] * self.radius

    def _gram_of_deviations(self, y: Array) -> tuple[Array, Array]:
        """C, the Gram matrix of the φ(xᵢ) − φ_c, and the allowance for rounding in each Cᵢᵢ."""
        member = np.column_stack([y > 0, y < 0]).astype(float)
        mean = member / member.sum(axis=0)
        C = self.K - self.K @ mean @ member.T
        C -= member @ (mean.T @ C)
        return C, self.precision * (self.size + self.size @ mean @ member.T) ** 2


def norms(vectors: Array) -> Array:
    """The length of each vector along the last axis."""
    return np.sqrt(np.einsum("...k,...k->...", vectors, vectors))


def times(A: Array, v: Array) -> Array:
    """Av, box by box."""
    return (A @ v[..., None])[..., 0]
