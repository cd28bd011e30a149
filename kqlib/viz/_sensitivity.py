"""Random errors: the gradient, and first order against simulation."""

import numpy as np
from scipy.stats import norm

from kqlib.uncertainty import gradient, monte_carlo
from kqlib.viz._explorer import Drawing, Explorer, log_slider
from kqlib.viz._scene import Scene
from kqlib.viz._uncertain import measure_explorer


def sensitivity() -> Explorer:
    """Movable points with the measure's gradient, beside its spread under random errors."""

    def draw(name: str, problem: tuple, sigma: float) -> Drawing:
        measure, X, y, kernel = problem
        c, noisy = (
            gradient(measure, X, y, kernel),
            monte_carlo(measure, X, y, kernel, sigma, 300, 0),
        )
        plane, turn = Scene(title=f"arrows: the way that raises {name}"), np.linspace(0, 6.29, 30)
        circle = sigma * np.c_[np.cos(turn), np.sin(turn)]
        plane.add("area", *(x + circle for x in X), color="muted", opacity=0.25)
        for x, step in zip(X, 1.2 * c / (np.linalg.norm(c, axis=1).max() or 1)):
            plane.arrow(x, x + step)

        mean, std = noisy.measured, noisy.first_order_std or noisy.std or 1
        low = min(noisy.values.min(), mean - 3.5 * std)
        high = max(noisy.values.max(), mean + 3.5 * std)
        density, edges = np.histogram(noisy.values, 30, (low, high), density=True)
        top = 1.1 * max(density.max(), 0.4 / std)
        chart = Scene(
            (low, high, 0, top), "bars: 300 draws; curve: first order", (name, "density"), 1
        )
        bars = np.c_[edges[:-1], 0 * density], np.c_[edges[1:], density]
        chart.boxes(*bars, "area", color="negative", opacity=0.5)
        values = np.linspace(low, high, 120)
        chart.curve(values, norm.pdf(values, mean, std))
        return [plane, chart], repr(noisy).splitlines()

    alt = "Points with gradient arrows, beside a histogram of the measure under random errors."
    return measure_explorer(draw, alt, log_slider("error", 0.05, 0.01, 1))
