"""A classifier's scores on a picture's grid, from far fewer points if it is slow and smooth.

An SVM is slow to score if it has thousands of support vectors, or was fitted in long decimals.
Its scores are often so smooth that a polynomial through a few hundred gives the same picture.
"""

import math
import time
import warnings
from collections.abc import Callable

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from numpy.typing import NDArray
from scipy.interpolate import RectBivariateSpline

from kqlib._inputs import Array

Score = Callable[[Array], Array]

_QUICK_SECONDS = 0.5  # a grid that takes less is scored point by point
_MOST_SECONDS = 4.0  # a grid that takes more is made coarser
_PROBES = 100  # of each of two kinds
_NODES = (20, 40)  # along each axis, in the first and the second attempt


def every_score(f: Score, xs: Array, ys: Array) -> Array:
    """f at every (x, y), with a row for each y."""
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    return np.reshape(f(grid), (len(ys), len(xs)))


def scores_to_draw(f: Score, xs: Array, ys: Array, X: Array) -> Array:
    """`every_score`, or an interpolation that draws the same lines, or else a coarser one.

    X holds the points that f was fitted to.
    """
    rows, columns = _probes(xs, ys, X)
    start = time.thread_time()  # CPU time, so that a busy machine draws the same picture
    exact = np.ravel(f(np.column_stack([xs[columns], ys[rows]])))
    seconds_per_point = (time.thread_time() - start) / len(rows)
    if seconds_per_point * len(xs) * len(ys) <= _QUICK_SECONDS:
        return every_score(f, xs, ys)

    to_nearest_line = np.abs(exact[:, None] - [-1, 0, 1]).min(axis=1)
    for nodes in _NODES:
        if nodes > _most_steps(seconds_per_point):
            break
        start = time.thread_time()
        scores = _interpolated(f, xs, ys, nodes)
        # The first call may have paid for something that happens once, so keep the best time.
        seconds_per_point = min(seconds_per_point, (time.thread_time() - start) / nodes**2)
        error = np.abs(scores[rows, columns] - exact)
        change_per_cell = np.hypot(*np.gradient(scores))[rows, columns]
        # An error is unseen if it moves a line by a small part of a cell, or is far from any line.
        if np.all(error <= 0.02 * change_per_cell + 0.001 * to_nearest_line):
            return scores
    if seconds_per_point * len(xs) * len(ys) <= _MOST_SECONDS:
        return every_score(f, xs, ys)
    return _coarse(f, xs, ys, _most_steps(seconds_per_point))


def _most_steps(seconds_per_point: float) -> int:
    """The side of the finest square grid that there is time for, but at least 20."""
    points = _MOST_SECONDS / max(seconds_per_point, 1e-9)  # a coarse clock may have shown 0
    return max(math.isqrt(int(points)), _NODES[0])


def _probes(xs: Array, ys: Array, X: Array) -> NDArray[np.intp]:
    """Rows and columns at which to test: some anywhere, and some at X, where f has most detail."""
    rng = np.random.default_rng(0)
    anywhere = rng.integers([len(ys), len(xs)], size=(_PROBES, 2))
    corner = np.array([xs[0], ys[0]])
    cell = np.array([xs[1], ys[1]]) - corner
    nearest = np.round((X - corner) / cell).clip(0, [len(xs) - 1, len(ys) - 1])
    at_points = np.unique(nearest[:, ::-1].astype(np.intp), axis=0)
    return np.vstack([anywhere, rng.permutation(at_points)[:_PROBES]]).T


def _interpolated(f: Score, xs: Array, ys: Array, nodes: int) -> Array:
    """The polynomial through f at nodes × nodes Chebyshev points, on the evenly spaced grid.

    Those points crowd towards the edges, where a polynomial through even ones would swing wildly.
    """
    t = chebpts1(nodes)  # between −1 and 1
    known = every_score(f, np.interp(t, [-1, 1], xs[[0, -1]]), np.interp(t, [-1, 1], ys[[0, -1]]))
    to_coefficients = np.linalg.inv(chebvander(t, nodes - 1))
    along_x = chebvander(np.linspace(-1, 1, len(xs)), nodes - 1) @ to_coefficients
    along_y = chebvander(np.linspace(-1, 1, len(ys)), nodes - 1) @ to_coefficients
    return along_y @ known @ along_x.T


def _coarse(f: Score, xs: Array, ys: Array, steps: int) -> Array:
    """Straight lines between the scores on a grid of only steps × steps, with a warning."""
    warnings.warn(
        f"This model is slow to score, so it is drawn from a coarse grid of {steps} × {steps} "
        "points, and fine detail may be missing. An SVM is quicker with fewer support vectors, "
        "standardised features and a moderate C.",
        stacklevel=2,
    )
    few_xs, few_ys = np.linspace(xs[0], xs[-1], steps), np.linspace(ys[0], ys[-1], steps)
    known = every_score(f, few_xs, few_ys)
    return RectBivariateSpline(few_ys, few_xs, known, kx=1, ky=1)(ys, xs)
