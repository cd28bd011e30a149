"""Pictures of labelled points in the plane, and of the classifiers that part them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from kqlib._inputs import Array, as_labels, as_points
from kqlib._progress import interruptible
from kqlib._words import counted
from kqlib.svm import SVM
from kqlib.viz._paint import paint
from kqlib.viz._picture import Picture
from kqlib.viz._scene import Scene

KEY = "Orange circles are positive and blue squares negative."
_SVM_KEY = "The boundary is solid, the margin's edges are dashed, and support vectors are ringed."


def points(
    X: ArrayLike, y: ArrayLike, *, labels: Sequence[str] = ("x₁", "x₂"), alt: str | None = None
) -> Picture:
    """Show points with two features. `labels` names the axes, and `alt` describes the picture."""
    X, y = in_the_plane(X, y)
    scene = Scene.around(X, labels=tuple(labels)).points(X, y, size=_size(X))
    return paint([scene], alt or f"{len(X)} points. {KEY}")


def boundary(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    slack: bool = False,
    labels: Sequence[str] = ("x₁", "x₂"),
    alt: str | None = None,
) -> Picture:
    """Show a fitted classifier over the points. With `slack`, draw a linear SVM's slack too."""
    X, y = in_the_plane(X, y)
    scene = draw_model(Scene.around(X, labels=tuple(labels)), model, X)
    if slack:
        draw_slack(scene, model, X, y)
    key = f"{KEY} {_SVM_KEY}" if isinstance(model, SVM) else f"{KEY} The line is the boundary."
    return paint([scene.points(X, y, size=_size(X))], alt or key)


def gallery(
    models: Mapping[str, Any],
    X: ArrayLike,
    y: ArrayLike,
    *,
    labels: Sequence[str] = ("x₁", "x₂"),
    alt: str | None = None,
) -> Picture:
    """Fit a copy of each model to the same points, and show them side by side with their scores."""
    X, y = in_the_plane(X, y)
    if not models:
        raise ValueError("The gallery is empty. Give it {title: model} for at least one model.")
    scenes = []
    for name, unfitted in models.items():
        with interruptible():
            model = clone(unfitted).fit(X, y)
        score = counted(int(np.sum(model.predict(X) != y)), "error")
        if isinstance(model, SVM):
            score += ", " + counted(len(model.support_), "support vector")
        scene = Scene.around(X, title=f"{name}\n{score}", labels=tuple(labels))
        size = _size(X) * (1 if len(models) < 3 else 0.8)
        draw_model(scene, model, X, size)
        scenes.append(scene.points(X, y, size=size))
    summary = "; ".join(scene.title.replace("\n", ": ") for scene in scenes)
    return paint(scenes, alt or f"The same {len(X)} points, from left to right. {summary}.")


def in_the_plane(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = as_points(X)
    if X.shape[1] != 2:
        advice = "X[:, :2]" if X.shape[1] > 2 else "viz.histograms, with a sample for each class"
        raise ValueError(f"A picture needs 2 features, and X has {X.shape[1]}. Try {advice}.")
    return X, as_labels(y, len(X))[1]


def require_both_classes(y: Array) -> None:
    if len(set(y)) < 2:
        raise ValueError("This needs both classes. Add at least one circle and one square.")


def draw_model(scene: Scene, model: Any, X: Array, size: float | None = None) -> Scene:
    if hasattr(model, "decision_function"):
        scene.surface(model.decision_function, margins=isinstance(model, SVM), fitted_to=X)
    else:
        scene.surface(
            lambda grid: model.predict_proba(grid)[:, 1] - 0.5, margins=False, fitted_to=X
        )
    if isinstance(model, SVM):
        scene.add("ring", model.support_vectors_, size=size or _size(X))
    return scene


def draw_slack(scene: Scene, svm: SVM, X: Array, y: Array) -> None:
    """Join each point that has slack to its own edge of the margin."""
    if not hasattr(svm, "coef_"):
        raise ValueError("Slack is a distance in the picture only for kq.SVM with kq.Linear().")
    if np.isfinite(svm.margin_):
        slack = (1 - y * svm.decision_function(X)).clip(0)
        ends = X + np.outer(y * slack, svm.coef_) / (svm.coef_ @ svm.coef_)
        scene.segments(X[slack > 1e-9], ends[slack > 1e-9], color="accent", size=0.9)


def _size(X: Array) -> float:
    """The more points, the smaller their markers."""
    if len(X) <= 80:
        return 1.0
    return 0.75 if len(X) <= 200 else 0.55
