"""Feature maps that can be seen: from a line to the plane, and from the plane to space."""

import math
from itertools import combinations, product

import numpy as np

from kqlib import data
from kqlib._inputs import Array
from kqlib.kernels import Polynomial
from kqlib.svm import SVM
from kqlib.viz._explorer import Drawing, Explorer, checkbox, slider
from kqlib.viz._paint import paint
from kqlib.viz._picture import Picture
from kqlib.viz._scene import Scene

_QUADRATIC = Polynomial(2, offset=0)
_AXES = ("x₁²", "√2 x₁x₂", "x₂²")


def parabola() -> Picture:
    """Points on a line that no cut can part, and the same points at (x, x²), where a line can."""
    X, y = data.interval()
    lifted = np.hstack([X, X**2])
    curve = np.linspace(-2.5, 2.5, 60)
    flat = Scene((-2.5, 2.5, -0.5, 4.5), "as measured", ("x", ""))
    flat.segments([-2.5, 0], [2.5, 0], color="muted", size=0.6)
    flat.points(lifted * [1, 0], y)
    bent = Scene(flat.limits, "after the lift", ("x", "x²"))
    bent.surface(SVM(C=math.inf).fit(lifted, y).decision_function, margins=False)
    bent.add("line", np.column_stack([curve, curve**2]), color="muted", size=0.6)
    alt = "Left: squares between circles on a line. Right: on a parabola, a level line parts them."
    return paint([flat, bent.points(lifted, y)], alt)


def lift() -> Explorer:
    """Two rings lifted by φ(x) = (x₁², √2 x₁x₂, x₂²), in a picture that can be turned."""
    X, y = data.rings()
    Z = _QUADRATIC.features(X)
    svm = SVM(C=math.inf).fit(Z, y)
    flat = np.column_stack([3 + X[:, 0] * 1.2, X[:, 1] * 1.2, np.zeros(len(X))])
    camera = _Camera(np.array([0, -4.2, 0]), np.array([6, 4.2, 6]))
    cut = camera.section(svm.coef_, svm.intercept_)

    radii = np.linspace(0, 2.4, 7)
    # φ(−x) = φ(x), so half of a circle in the plane goes all the way round the cone.
    circles = radii[:, None, None] * data.on_circle(96)[:49]
    cone = _QUADRATIC.features(circles.reshape(-1, 2)).reshape(7, 49, 3)

    def draw(view: list[float], amount: float, plane: bool) -> Drawing:
        space = camera.scene(view, "feature space", _AXES if amount == 1 else ("", "", ""))
        below = Scene((-3, 3, -3, 3), "as measured")
        if amount == 1:
            space.add("line", *camera.project(cone, view), color="muted", size=0.4, opacity=0.7)
        if plane and amount == 1:
            space.add("area", camera.project(cut, view), color="accent", opacity=0.25)
            space.add("line", camera.project(np.vstack([cut, cut[0]]), view), color="accent")
            below.surface(lambda grid: svm.decision_function(_QUADRATIC.features(grid)), False)
        space.points(camera.project((1 - amount) * flat + amount * Z, view), y, size=0.85)
        line_of_sight = camera.axes(view)[2]
        edge_on = abs(line_of_sight @ svm.coef_) < 0.12 * np.linalg.norm(svm.coef_)
        if amount < 1:
            sentence = "The lift is not finished. Slide it to 1."
        elif edge_on:
            sentence = "From here a straight line parts the classes: you see the plane edge-on."
        elif plane:
            sentence = "The plane on the left is the closed curve on the right."
        else:
            sentence = "Turn the left picture until you can look between the classes."
        return [space, below.points(X, y)], [sentence]

    alt = "A disc of squares in a ring of circles, beside the same points lifted into space."
    controls = {"amount": slider("lift", 1, 0, 1, 0.05), "plane": checkbox("Show the SVM's plane")}
    return Explorer(draw, alt, tools=["turn"], view=(-62, 38), **controls)


def lifted_square() -> Picture:
    """Where φ(x) = (x₁², √2 x₁x₂, x₂²) takes a grid on the square from −1 to 1."""
    n, view = 21, [-55.0, 18.0]
    grid = data.square_grid(n)
    camera = _Camera(np.array([0, -1.45, 0]), np.array([1, 1.45, 1]))
    flat = Scene((-1.3, 1.3, -1.3, 1.3), "a grid")
    space = camera.scene(view, "its image", _AXES)
    marked = np.array([[0.8, 0.4], [-0.8, -0.4]])

    def in_space(points: Array) -> Array:
        return camera.project(_QUADRATIC.features(points), view)

    for scene, move in (flat, np.asarray), (space, in_space):
        net = move(grid).reshape(n, n, 2)
        scene.add("line", *net[::2], color="negative", size=0.5)
        scene.add("line", *net.transpose(1, 0, 2)[::2], color="positive", size=0.5)
        scene.add("diamond", move(marked), color="accent")
    alt = "A square grid becomes part of a cone. Two opposite points (diamonds) land on one spot."
    return paint([flat, space], alt)


class _Camera:
    """Looks at a box from afar. A view is [turn, tilt] in degrees, and the third axis is up."""

    def __init__(self, low: Array, high: Array) -> None:
        self.low, self.high = low, high
        corners = np.array(list(product(*zip(low, high))))
        # An edge joins two corners that differ in one coordinate.
        self.edges = np.array([(a, b) for a, b in combinations(corners, 2) if np.sum(a != b) == 1])

    def axes(self, view: list[float]) -> Array:
        """Rows: to the right, upwards, and towards the viewer."""
        turn, tilt = np.radians(view)
        right = np.array([np.cos(turn), -np.sin(turn), 0])
        toward = np.append(-np.cos(tilt) * np.array([np.sin(turn), np.cos(turn)]), np.sin(tilt))
        return np.array([right, np.cross(toward, right), toward])

    def project(self, Z: Array, view: list[float]) -> Array:
        return (Z - (self.low + self.high) / 2) @ self.axes(view)[:2].T

    def scene(self, view: list[float], title: str, names: tuple[str, ...]) -> Scene:
        reach = 0.48 * float(np.linalg.norm(self.high - self.low))
        scene = Scene((-reach, reach, -reach, reach), title, labels=None)
        scene.add("line", *self.project(self.edges, view), color="muted", size=0.4, opacity=0.6)
        origin = self.project(np.zeros(3), view)
        for name, tip in zip(names, np.diag(self.high)):
            if name:
                scene.arrow(origin, self.project(tip, view), "muted")
                at = self.project(1.12 * tip, view).clip(-0.84 * reach, 0.84 * reach)
                at[1] += math.copysign(0.07 * reach, at[1] - origin[1])
                scene.text(at, name, size=1.1)
        return scene

    def section(self, w: Array, b: float) -> Array:
        """The corners, in order, of the polygon where the plane w·z + b = 0 cuts the box."""
        f = self.edges @ w + b
        cut = f[:, 0] * f[:, 1] < 0
        share = (f[cut, 0] / (f[cut, 0] - f[cut, 1]))[:, None]
        corners = (1 - share) * self.edges[cut, 0] + share * self.edges[cut, 1]
        # Sort the corners by their angle round the middle, measured within the plane.
        plane_axes = np.linalg.svd(w[None]).Vh[1:]  # two unit vectors at right angles to w
        u, v = ((corners - corners.mean(axis=0)) @ plane_axes.T).T
        return corners[np.argsort(np.arctan2(v, u))]
