"""Small made-up data sets. Labels are ±1, and the same seed gives the same points."""

from collections.abc import Callable

import numpy as np

from kqlib._inputs import Array, Labels, require_count, require_positive

Sample = tuple[Array, Labels]


def separable(n: int = 20, seed: int | None = 0) -> Sample:
    """Two clouds with an empty band between them.

    >>> X, y = separable()
    >>> X.shape, bool(np.all(y * (X @ [0.8, 0.6]) >= 0.6))
    ((20, 2), True)
    """
    rng, y = _rng_and_labels(n, seed)
    across = y * rng.uniform(0.6, 2.2, n)
    along = _spread(rng, y, -2.4, 2.4)
    return np.outer(across, [0.8, 0.6]) + np.outer(along, [-0.6, 0.8]), y


def outlier(n: int = 20, seed: int | None = 0) -> Sample:
    """`separable`, plus one positive point, the last, that lies close to the negative cloud.

    >>> X, y = outlier()
    >>> len(y), X[-1], int(y[-1])
    (21, array([-0.32, -0.24]), 1)
    """
    X, y = separable(n, seed)
    return np.vstack([X, [-0.32, -0.24]]), np.append(y, 1)


def overlapping(n: int = 40, seed: int | None = 0) -> Sample:
    """Two round Gaussian clouds that run into each other.

    >>> X, y = overlapping(100_000)
    >>> X[y > 0].mean(axis=0).round(1)
    array([0.9, 0.7])
    """
    rng, y = _rng_and_labels(n, seed)
    return np.outer(y, [0.9, 0.7]) + rng.normal(size=(n, 2)), y


def xor() -> Sample:
    """The corners of a square, positive where exactly one coordinate is positive.

    >>> X, y = xor()
    >>> y, -X[:, 0] * X[:, 1]
    (array([-1,  1,  1, -1]), array([-1.,  1.,  1., -1.]))
    """
    return np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]), np.array([-1, 1, 1, -1])


def interval() -> Sample:
    """Nine points on a line, of shape (9, 1): negative in the middle, positive at both ends.

    >>> X, y = interval()
    >>> X[y > 0, 0]
    array([-2. , -1.5,  1.5,  2. ])
    """
    x = np.linspace(-2, 2, 9)
    return x[:, None], np.where(np.abs(x) > 1.2, 1, -1)


def rings(n: int = 60, seed: int | None = 0) -> Sample:
    """A negative disc inside a positive ring.

    >>> X, y = rings()
    >>> bool(np.all(y * (np.hypot(*X.T) - 1.5) > 0))
    True
    """
    rng, y = _rng_and_labels(n, seed)
    radius = np.where(y > 0, rng.uniform(1.8, 2.4, n), np.sqrt(rng.uniform(0, 1.3, n)))
    angle = _spread(rng, y, 0, 2 * np.pi)
    return radius[:, None] * _unit(angle), y


def moons(n: int = 60, seed: int | None = 0, noise: float = 0.4) -> Sample:
    """Two interlocking arcs, blurred by Gaussian noise.

    >>> X, y = moons(noise=0)
    >>> np.ptp(np.hypot(*(X[y > 0] + [0.9, 0.4]).T)).round(9).item()  # all on one circle
    0.0
    """
    rng, y = _rng_and_labels(n, seed)
    angle = _spread(rng, y, 0, np.pi)
    arcs = y[:, None] * (1.8 * _unit(angle) - [0.9, 0.4])
    return arcs + noise * rng.normal(size=(n, 2)), y


def wave(n: int = 60, seed: int | None = 0, noise: float = 0.3) -> Sample:
    """Positive points above the curve x₂ = sin(1.6 x₁) and negative below, blurred by noise.

    >>> X, y = wave(noise=0)
    >>> np.array_equal(np.sign(X[:, 1] - np.sin(1.6 * X[:, 0])), y)
    True
    """
    return _either_side(lambda x: np.sin(1.6 * x), n, seed, noise)


def bowl(n: int = 60, seed: int | None = 0, noise: float = 0.3) -> Sample:
    """Positive points above the parabola x₂ = 0.4 x₁² − 1 and negative below, blurred by noise.

    >>> X, y = bowl(noise=0)
    >>> np.array_equal(np.sign(X[:, 1] - 0.4 * X[:, 0] ** 2 + 1), y)
    True
    """
    return _either_side(lambda x: 0.4 * x**2 - 1, n, seed, noise)


def stretched(n: int = 40, seed: int | None = 0, stretch: float = 5.0) -> Sample:
    """x₁ is the label itself. x₂ is noise of size `stretch`, with mean 0 in each class.

    >>> X, y = stretched(4)
    >>> X[:, 0], y
    (array([-1., -1.,  1.,  1.]), array([-1, -1,  1,  1]))
    """
    require_positive("stretch", stretch)
    rng, y = _rng_and_labels(n, seed)
    noise = rng.normal(size=n)
    noise -= np.where(y > 0, noise[y > 0].mean(), noise[y < 0].mean())
    return np.column_stack([y, stretch * noise]), y


def four_tables() -> list[tuple[Sample, Sample]]:
    """Four pairs (training set, test set) that differ only in the labels of the two test points.

    >>> [y_test.tolist() for _, (_, y_test) in four_tables()]
    [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    """
    train, test = [[0.7, 0.5], [-0.5, 0.9], [-0.2, -1.2], [0.3, 0.6]], [[-0.2, 0.5], [0.8, -0.2]]
    return [
        ((np.array(train), np.array([-1, 1, 1, 1])), (np.array(test), np.array([first, second])))
        for first in (-1, 1)
        for second in (-1, 1)
    ]


def on_circle(n: int = 3) -> Array:
    """n unlabelled points, evenly spaced on the unit circle, so that no three are in line.

    >>> on_circle(3)[1:].round(2).tolist()
    [[-0.87, -0.5], [0.87, -0.5]]
    """
    require_count("n", n, at_least=1)
    return _unit(np.pi / 2 + 2 * np.pi * np.arange(n) / n)


def on_ray(n: int = 2) -> Array:
    """n unlabelled points in line, at distances 1, 2, ... from the origin.

    >>> on_ray(2).tolist()
    [[0.8, 0.6], [1.6, 1.2]]
    """
    require_count("n", n, at_least=1)
    return np.outer(np.arange(1, n + 1), [0.8, 0.6])


def square_grid(n: int = 11) -> Array:
    """An unlabelled n × n grid that fills the square from −1 to 1, row by row.

    >>> square_grid(2).tolist()
    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
    """
    require_count("n", n, at_least=2)
    side = np.linspace(-1, 1, int(n))
    return np.array([(a, b) for b in side for a in side])


def _rng_and_labels(n: int, seed: int | None) -> tuple[np.random.Generator, Labels]:
    """A random generator, and n labels of which the first half are negative."""
    require_count("n", n, at_least=2)
    y = np.where(np.arange(n) < n // 2, -1, 1)
    return np.random.default_rng(seed), y


def _either_side(curve: Callable[[Array], Array], n: int, seed: int | None, noise: float) -> Sample:
    rng, y = _rng_and_labels(n, seed)
    x = _spread(rng, y, -2.6, 2.6)
    height = curve(x) + y * rng.uniform(0.1, 1.5, n)
    return np.column_stack([x, height + noise * rng.normal(size=n)]), y


def _spread(rng: np.random.Generator, y: Labels, low: float, high: float) -> Array:
    """Uniform draws, one to each equal slice of the range in each class, so they do not clump."""
    slices = [(rng.permutation(m) + rng.uniform(size=m)) / m for m in np.bincount(y > 0)]
    return low + (high - low) * np.concatenate(slices)


def _unit(angle: Array) -> Array:
    return np.column_stack([np.cos(angle), np.sin(angle)])
