"""The chain rule through a user's own kernel, whose derivative we must find by differences."""

from contextlib import suppress

import numpy as np

from kqlib._gram import evaluate
from kqlib._inputs import Array
from kqlib._progress import tracked
from kqlib.kernels import Kernel
from kqlib.quality._shared import NoDerivativeError


def numerical_gradient(kernel: Kernel, X: Array, G: Array) -> Array:
    """∂Q/∂xᵢ = 2 Σⱼ Gᵢⱼ ∇ₓk(xᵢ, xⱼ), where G = ∂Q/∂K."""
    K, d = evaluate(kernel, X, X), X.shape[1]
    features = tracked(range(d), "Gradient")
    return 2 * np.column_stack([np.sum(G * _slopes(kernel, X, K, k), axis=1) for k in features])


def _slopes(kernel: Kernel, X: Array, K: Array, feature: int) -> Array:
    """∂k(x, z)/∂x[feature] for every pair, by the five-point rule.

    The step shrinks until the kernel looks like a parabola over it, which a corner never does.
    The diagonal may have one: exp(−|x − z|) does, but there x and z move together.
    """
    spreads = np.ptp(X, axis=0)
    widest = spreads.max() or np.abs(X).max() or 1.0
    step = 2.0 ** np.round(np.log2(widest / 1000))  # a power of 2 is added with little rounding
    precision = np.finfo(np.float32 if K.dtype == np.float32 else float).eps
    noise, off_diagonal = 1000 * precision * np.abs(K).max(), ~np.eye(len(X), dtype=bool)
    while step > 1e-7 * (spreads[feature] or widest):
        move = step * (np.arange(X.shape[1]) == feature)
        with suppress(ValueError):  # a long step may leave the kernel's domain
            a, b, c, d = (evaluate(kernel, X + t * move, X).astype(float) for t in (-2, -1, 1, 2))
            bend, wide_bend = (b + c - 2.0 * K)[off_diagonal], (a + d - 2.0 * K)[off_diagonal]
            if np.abs(wide_bend - 4 * bend).max() <= 1e-4 * np.abs(bend).max() + noise:
                return (8 * (c - b) - (d - a)) / (12 * step)
        step /= 8
    raise NoDerivativeError(
        f"The kernel is not smooth in column {feature} (counting from 0) at these points"
    )
