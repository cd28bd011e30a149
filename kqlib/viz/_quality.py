"""What KTA, CSM and FSM look at."""

import math

import numpy as np

from kqlib import data
from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Linear
from kqlib.quality import csm, fsm, kta, scatter
from kqlib.viz._classifiers import require_both_classes
from kqlib.viz._explorer import EDIT, Drawing, Explorer, checkbox, choice, log_slider, slider
from kqlib.viz._scene import Color, Scene

_CLASSES: list[tuple[int, Color]] = [(-1, "negative"), (1, "positive")]
_SHADES = 12


def alignment() -> Explorer:
    """Movable points beside their kernel matrix, with its alignment."""
    width = log_slider("σ", 1, 0.1, 30)

    def draw(X: Array, y: Array, kind: str, sigma: float, centered: bool) -> Drawing:
        width.disabled = kind == "linear"
        require_both_classes(y)
        kernel = Linear() if kind == "linear" else Gaussian(sigma)
        value = kta(X, y, kernel, centered=centered)
        K = kernel(X[np.argsort(y, kind="stable")])  # with the negative points first
        if centered:
            K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
        plane = Scene(title="the points (× is the origin)")
        plane.add("cross", [0, 0], color="muted", size=0.6)
        name = "Centred KTA" if centered else "KTA"
        return [plane, _matrix(K, int(np.sum(y < 0)))], [f"{name} = {value:.3f}"]

    return Explorer(
        draw,
        "Movable points, beside their kernel matrix with the squares' rows and columns first.",
        points=data.separable(10),
        tools=EDIT,
        most_points=30,
        kind=choice("kernel", ["Gaussian", "linear"]),
        sigma=width,
        centered=checkbox("Centre in feature space"),
    )


def class_scatter() -> Explorer:
    """The distances that make up the within-class and the between-class scatter."""

    def draw(X: Array, y: Array) -> Drawing:
        require_both_classes(y)
        scene = Scene()
        s = scatter(X, y)
        for sign, color in _CLASSES:
            members = X[y == sign]
            center = members.mean(axis=0)
            scene.segments(members, np.broadcast_to(center, members.shape), color=color, size=0.5)
            scene.segments(center, X.mean(axis=0), color="accent", size=1.6)
            scene.add("cross", center, color=color)
        return [scene.add("cross", X.mean(axis=0))], [
            f"CSM = {csm(X, y):.3f}",
            f"Between the classes (thick lines): {s.between:.2f}",
            f"Within the classes (thin lines): {s.within:.2f}",
        ]

    alt = "Movable points, each joined to its class centre, and both centres to the overall centre."
    return Explorer(draw, alt, points=data.separable(10), tools=EDIT)


def stretch() -> Explorer:
    """Stretch a feature that has nothing to do with the labels, and watch the three measures."""

    def draw(amount: float) -> Drawing:
        X, y = data.stretched(20, stretch=amount)
        return [Scene((-6, 6, -6, 6)).points(X, y, size=0.8)], _three_measures(X, y)

    alt = "Squares on the line x₁ = −1 and circles on x₁ = 1, spread up and down by a slider."
    return Explorer(draw, alt, amount=slider("stretch", 0.5, 0.05, 3, 0.05))


def projections() -> Explorer:
    """Movable points and their projections on the line through the class centres."""

    def draw(X: Array, y: Array) -> Drawing:
        require_both_classes(y)
        scene = Scene()
        sentences = _three_measures(X, y)
        if math.isinf(fsm(X, y)):
            return [scene], [*sentences, "The two centres coincide, so there is no line."]
        low = X[y < 0].mean(axis=0)
        high = X[y > 0].mean(axis=0)
        e = (high - low) / np.linalg.norm(high - low)
        across = np.array([-e[1], e[0]])
        p = (X - low) @ e
        scene.hyperplane(across, -across @ low, size=0.6)
        for (sign, color), center in zip(_CLASSES, (low, high)):
            own = p[y == sign]
            scene.segments(X[y == sign], low + np.outer(own, e), color=color, size=0.4, dashed=True)
            reach = own.std(ddof=1) * e
            scene.segments(center - reach, center + reach, color=color, size=4, opacity=0.55)
        return [scene.add("cross", [low, high], size=0.8)], sentences

    alt = "Movable points, projected on the line through the class centres. Bars show the spread."
    return Explorer(draw, alt, points=data.separable(30), tools=EDIT)


def _three_measures(X: Array, y: np.ndarray) -> list[str]:
    return [
        f"FSM = {fsm(X, y):.3f} (lower is better)",
        f"KTA = {kta(X, y):.3f} (higher is better)",
        f"CSM = {csm(X, y):.3f} (higher is better)",
    ]


def _matrix(K: Array, negatives: int) -> Scene:
    n = len(K)
    scene = Scene((-1, n + 0.1, -n - 0.1, 1), "K: orange above 0, blue below", labels=None)
    shades = np.round(_SHADES * K / np.abs(K).max())
    for shade in set(shades.flat) - {0}:
        # Entry (i, j) has its upper left corner at (j, −i).
        corners = np.argwhere(shades == shade)[:, ::-1] * [1, -1]
        look = {"color": "positive" if shade > 0 else "negative", "opacity": abs(shade) / _SHADES}
        scene.boxes(corners - [0, 1], corners + np.array([1, 0]), "area", **look)
    scene.boxes(
        [[0, -n], [0, -negatives], [negatives, -n]],
        [[n, 0], [negatives, 0], [n, -negatives]],
        size=0.6,
    )
    middles = np.arange(n) + 0.5
    y = np.where(np.arange(n) < negatives, -1, 1)
    edge = np.full(n, 0.5)
    scene.points(np.c_[middles, edge], y, size=0.7)  # the label of each column
    return scene.points(-np.c_[edge, middles], y, size=0.7)  # and of each row
