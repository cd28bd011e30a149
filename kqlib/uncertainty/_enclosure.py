"""Each measure as a ratio of lengths of moving vectors, which Taylor models can bound."""

import math

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array
from kqlib.quality import csm, fsm, kta
from kqlib.quality._shared import center_weights, harmonic_size
from kqlib.uncertainty._model import Model, Ratio, Vector, each
from kqlib.uncertainty._motion import Motion, motion
from kqlib.uncertainty._problem import Problem


def enclose(problem: Problem, lower: Array, upper: Array) -> Ratio:
    """Model KTA, √CSM or FSM over each of a stack of boxes."""
    center = lower + (upper - lower) / 2
    radius = np.maximum(upper - center, center - lower) * (1 + 2.0**-51)
    points = motion(problem.kernel, center, radius, may_shift=problem.measure is not kta)
    return {kta: _kta, csm: _root_csm, fsm: _fsm}[problem.measure](points, problem.y)


def _kta(points: Motion, y: Array) -> Ratio:
    """KTA = ‖Σ yᵢφ(xᵢ)‖² / n‖K‖"""
    norm_of_K = points.squared().combination(np.ones(len(y))).norm()
    return Ratio(points.combination(y).squared_norm(), norm_of_K * len(y))


def _root_csm(points: Motion, y: Array) -> Ratio:
    """√CSM = √(n⁺n⁻/n) ‖φ⁺ − φ⁻‖ / ‖the list of all deviations fᵢ = φ(xᵢ) − φ_c‖"""
    P, (C, noise) = _class_centering(y), _centered_gram(points, y)
    squares = np.maximum(np.einsum("bii->bi", C), 0)
    slope, low, high, error = points.changes(P, np.sqrt(squares + noise))
    moves = points.tails[0] * (1 + points.rounding)
    error += points.pushed(moves @ np.abs(P))
    drift = np.linalg.norm(moves, axis=1)
    deviations = Vector(squares.sum(1), noise.sum(1), drift, slope, low.sum(1), high.sum(1), error)
    step = points.combination(center_weights(y))
    return Ratio(step.norm() * math.sqrt(harmonic_size(y)), deviations.norm())


def _fsm(points: Motion, y: Array) -> Ratio:
    """FSM = Σ_c ‖b_c‖/√(n_c − 1) / ‖F‖², where F = φ⁺ − φ⁻ and bᵢ = ⟨F, φ(xᵢ) − φ_c⟩"""
    w = center_weights(y)
    step, (C, C_noise) = points.combination(w), _centered_gram(points, y)
    length, drift = np.sqrt(step.square + step.noise)[:, None], step.drift[:, None]
    # How ⟨F, φ(xᵢ)⟩ changes with xᵢ while F stands still, and the most that its slope can be.
    slope, low, high, error = points.changes(np.tile(w, (len(y), 1)), length)
    own_change = np.abs(slope).sum(axis=2) + np.maximum(-low, high)
    own_slope = np.abs(slope) + error + points.pushed(drift)
    Kw = points.K @ w

    def spread(c: NDArray[np.bool_]) -> Model:
        b = (Kw - Kw[:, c].mean(axis=1, keepdims=True)) * c
        norm_b, norm_f = _norm(b), np.sqrt(sum(points.square(b)))[:, None]
        # No unit combination of the class's deviations is longer than `reach`, anywhere in the box.
        reach = np.sqrt(_norm(_norm(C[:, c][:, :, c])) + C_noise[:, c].sum(axis=1))
        reach += _norm(points.tails[0][:, c])
        slip = 2 * points.rounding * points.weight(w) * _norm(points.size[:, c])
        moved = (_norm(own_change[:, c]) + reach * step.drift) * (1 + points.rounding) + slip

        W = b[:, :, None] * w + w[:, None] * b[:, None]
        slope, low, high, error = points.changes(W, np.abs(b) * length + np.abs(w) * norm_f)
        drift_f = points.drift(b)
        error += points.pushed(np.abs(b) * drift + np.abs(w) * (drift_f + reach * moved)[:, None])
        error += each(moved) * own_slope * c[:, None]
        both, noise = drift_f * step.drift, slip * (2 * norm_b + 2 * moved + slip)
        vector = Vector(
            norm_b**2, noise, moved, slope, low.sum(1) - both, high.sum(1) + both, error
        )
        return vector.norm() * (1 / math.sqrt(c.sum() - 1))

    return Ratio(spread(y > 0) + spread(y < 0), step.squared_norm())


def _class_centering(y: Array) -> Array:
    """The matrix P that subtracts from each point the mean of its class."""
    same = y[:, None] == y
    return np.eye(len(y)) - same / same.sum(axis=0)


def _centered_gram(points: Motion, y: Array) -> tuple[Array, Array]:
    """C = PKP, the Gram matrix of the deviations, and the allowance for rounding in each Cᵢᵢ."""
    member = np.column_stack([y > 0, y < 0]).astype(float)
    mean = member / member.sum(axis=0)
    C = points.K - points.K @ mean @ member.T
    C -= member @ (mean.T @ C)
    return C, points.rounding * (points.size + points.size @ mean @ member.T) ** 2


def _norm(values: Array) -> Array:
    return np.linalg.norm(values, axis=-1)
