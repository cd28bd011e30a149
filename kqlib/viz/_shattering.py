"""Every labelling of a few points at once, each with its separator or the reason it has none."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from kqlib._inputs import Array, as_points
from kqlib.capacity import Circles, Family, Hyperplanes, Polynomials, Shattering, shatter
from kqlib.viz._explorer import Drawing, Explorer, choice
from kqlib.viz._paint import paint
from kqlib.viz._picture import Picture
from kqlib.viz._scene import Color, Limits, Scene

_FAMILIES: dict[str, Family] = {
    "lines": Hyperplanes(),
    "lines through the origin": Hyperplanes(bias=False),
    "circles, positive outside": Circles(),
    "circles, either way": Circles(signed=True),
    "curves of degree 2": Polynomials(2),
}
_COLUMNS = {1: 2, 2: 4, 3: 4, 4: 6, 5: 7}  # of tiles, by the number of points


def labellings(family: Family, points: ArrayLike) -> Picture:
    """Show how a family fares on each labelling of up to five points in the plane."""
    X = as_points(points, "points")
    if X.shape[1] != 2 or len(X) not in _COLUMNS:
        raise ValueError(f"This picture takes 1 to 5 points in the plane, not shape {X.shape}.")
    result = shatter(family, X, progress=False)
    reach = 1.45 * (np.abs(X).max() or 1)
    columns = 8 if len(X) > 3 else min(4, 2 ** len(X))
    rows = 2 ** len(X) // columns
    scene = _tiles(result, (-reach, reach, -reach, reach), columns, rows, size=1)
    row_height = 1.15 if columns > 4 else 1.5
    return paint([scene], " ".join(_sentences(result)), height=rows * row_height)


def shattering() -> Explorer:
    """Move up to five points, choose a family, and see all the labellings."""

    def draw(X: Array, y: Array, family: str) -> Drawing:
        if not len(X):
            raise ValueError("Click in the left picture to add a point.")
        result = shatter(_FAMILIES[family], X, progress=False)
        plane = Scene(title="your points")
        plane.add("cross", [0, 0], color="muted", size=0.6)
        for i, x in enumerate(X):
            plane.text(x + 0.28, str(i), size=1.2)
        columns = _COLUMNS[len(X)]
        tiles = _tiles(result, plane.limits, columns, columns * 5 / 7, size=1.15 - 0.13 * len(X))
        return [plane, tiles], _sentences(result)

    return Explorer(
        draw,
        "Movable points, beside a small picture for each of their labellings.",
        points=([[0, 2], [-1, -0.5], [3, -0.5]], [0, 0, 0]),
        grid=0.5,  # so that points can be put exactly in line
        tools=("add", "delete"),
        most_points=5,
        family=choice("family", list(_FAMILIES)),
    )


def _tiles(result: Shattering, limits: Limits, columns: int, rows: float, size: float) -> Scene:
    """A small picture of each labelling, on a grid. Spare rows are shared above and below."""
    spare = (rows - math.ceil(len(result.labellings) / columns)) / 2
    scene = Scene((0, columns, spare - rows, spare), labels=None)
    X = result.points
    for number, labelling in enumerate(result.labellings):
        tile = Scene(limits)
        y = np.array(labelling)
        low, high = np.reshape(limits, (2, 2)).T
        if labelling in result.models:
            model = result.models[labelling]
            tile.surface(getattr(model, "decision_function", model), margins=False, steps=28)
            tile.boxes(low, high, color="muted", size=0.4)
        else:
            why = result.impossible[labelling]
            tile.boxes(low, high, color="warning", size=1.3)
            if not isinstance(result.family, Circles):  # outline each class's hull
                sides: list[tuple[int, Color]] = [(1, "positive"), (-1, "negative")]
                for sign, color in sides:
                    culprits = [X[i] for i in why.culprits if y[i] == sign]
                    tile.add("line", *combinations(culprits, 2), color=color, size=0.6)
            tile.add("ring", X[list(why.culprits)], color="warning", size=size)
            if why.common_point is not None:
                tile.add("cross", why.common_point, size=0.8 * size)
            if size != 1:  # only the widget has sentences that refer to the tiles
                top_left = low + (high - low) * [0.06, 0.87]
                tile.text(top_left, str(number + 1), align="left", size=0.9)
        if isinstance(result.family, Circles):
            tile.add("cross", [0, 0], color="muted", size=0.5 * size)
        row, column = divmod(number, columns)
        corner = [column + 0.04, -row - 0.96]
        scene.inset(tile.points(X, y, size=size), corner, 0.92)
    return scene


def _sentences(result: Shattering) -> list[str]:
    tiles: dict[str, list[str]] = {}
    for number, labelling in enumerate(result.labellings, start=1):
        if labelling in result.impossible:
            tiles.setdefault(result.impossible[labelling].reason, []).append(str(number))
    ending = "shattered." if result.shattered else "not shattered. The framed ones are impossible."
    reasons = [f"No. {', '.join(numbers)}: {reason}" for reason, numbers in tiles.items()]
    return [f"{result.count} of {len(result.labellings)} labellings: {ending}", *reasons]
