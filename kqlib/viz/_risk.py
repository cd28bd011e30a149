"""Empirical risk, true risk, and the bound between them."""

import functools

import numpy as np
from scipy.special import ndtr

from kqlib._inputs import Array
from kqlib.capacity import CubicBoundary, TwoGaussians, select_model, vc_confidence
from kqlib.viz._explorer import Drawing, Explorer, checkbox, choice, log_slider, slider
from kqlib.viz._hyperplanes import line_through
from kqlib.viz._scene import Scene


def two_risks() -> Explorer:
    """Steer a line over a sample of `kq.TwoGaussians()`, and compare its two risks."""
    problem = TwoGaussians()

    def draw(X: Array, y: Array, n: float, seed: int, reveal: bool) -> Drawing:
        points, labels = problem.sample(round(n), seed)
        w, b = line_through(X, points, labels)
        wrong = labels * (points @ w + b) <= 0
        scene = Scene((-4, 4, -4, 4))
        size = min(1, 2.8 * n**-0.25)
        scene.surface(lambda grid: grid @ w + b, margins=False)
        scene.points(points, labels, size=size)
        scene.add("ring", points[wrong], size=size, opacity=0.6)
        sentences = [f"Empirical risk: {wrong.sum()} of {len(wrong)}, or {wrong.mean():.3f}."]
        if reveal:
            scene.hyperplane(problem.mean, 0, color="accent", dashed=True)
            # Each class is a standard Gaussian round ±mean, and ‖w‖ = 1.
            risk = ndtr(-(w @ problem.mean + np.array([b, -b]))).mean()
            sentences.append(f"True risk of your line: {risk:.3f}.")
            sentences.append(f"True risk of the best line (green): {problem.bayes_risk:.3f}.")
        return [scene], sentences

    return Explorer(
        draw,
        "A sample of two overlapping classes, and a line steered by two diamonds.",
        points=([[-0.5, 3], [0.5, -3]], [0, 0]),
        n=log_slider("points", 10, 10, 1000, digits=0),
        seed=slider("sample", 1, 1, 10, 1),
        reveal=checkbox("Show the truth"),
    )


def vc_bound() -> Explorer:
    """The VC confidence against h, for a choice of n and η."""

    def draw(n: float, eta: str) -> Drawing:
        n = round(n)
        labels = ("VC dimension h", "VC confidence")
        scene = Scene((0, 200, 0, 1.4), labels=labels, aspect=0.8)
        scene.boxes([0, 1], [200, 1.4], "area", color="warning", opacity=0.15)
        scene.text([196, 1.06], "vacuous", color="warning", align="right")
        h = np.arange(1, min(n, 200) + 1)
        confidence = np.array([vc_confidence(int(k), n, float(eta)) for k in h])
        scene.curve(h, confidence, color="negative", size=1.2)
        vacuous = h[confidence >= 1]
        ending = f"from h = {vacuous[0]}" if len(vacuous) else "only beyond this picture"
        sentences = [f"For lines in the plane (h = 3), the VC confidence is {confidence[2]:.3f}."]
        return [scene], [*sentences, f"The bound is vacuous {ending}."]

    alt = "The VC confidence rises with h, steeply at first. Above 1 the bound says nothing."
    n = log_slider("n", 1000, 10, 1e6, digits=0)
    eta = choice("η", ["0.5", "0.05", "0.005"], "0.05")
    return Explorer(draw, alt, n=n, eta=eta)


def structural_risk() -> Explorer:
    """The bound for polynomials of degree 1 to 5 on `kq.CubicBoundary()`, as the sample grows."""
    problem = CubicBoundary()
    side = np.linspace(-1, 1, 80)

    @functools.cache
    def draw(n: str) -> Drawing:
        X, y = problem.sample(int(n), seed=2)
        selection = select_model(X, y, progress=False)
        risk = selection.table["R_emp"].to_numpy()
        bound = selection.table["bound"].to_numpy()
        best = int(bound.argmin())
        degrees = np.arange(1, 6)
        model = list(selection.models.values())[best]

        sample = Scene((-1, 1, -1, 1), f"the choice: degree {best + 1}")
        sample.surface(model.decision_function, margins=False)
        sample.points(X, y, size=min(1, 2.6 * len(X) ** -0.25))
        sample.curve(side, problem.boundary(side), color="accent", dashed=True)
        title = "R_emp (solid) + VC confidence (faint)"
        bars = Scene((0.4, 5.6, 0, 1.2), title, ("degree", "bound"), aspect=1)
        for tops, opacity in (bound, 0.3), (risk, 1):
            lows = np.c_[degrees - 0.35, 0 * tops]
            highs = np.c_[degrees + 0.35, tops]
            bars.boxes(lows, highs, "area", color="negative", opacity=opacity)
        for degree, value in enumerate(bound, start=1):
            star = "★ " if degree == best + 1 else ""
            bars.text([degree, value + 0.04], f"{star}{value:.2f}")
        sentence = f"The bound promises at most {bound[best]:.3f}."
        return [sample, bars], [sentence, f"The true risk is {problem.true_risk(model):.3f}."]

    alt = "A sample with the chosen model and the true boundary, beside the bound for each degree."
    return Explorer(draw, alt, n=choice("points", ["50", "100", "300", "1000", "3000"], "100"))
