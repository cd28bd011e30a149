"""What the widgets on measurement error share: their points, and a choice of measure and kernel."""

from collections.abc import Callable
from typing import Any

from kqlib import data
from kqlib._inputs import Array
from kqlib.kernels import Gaussian, Kernel, Linear, Polynomial
from kqlib.quality import csm, fsm, kta
from kqlib.viz._classifiers import require_both_classes
from kqlib.viz._explorer import EDIT, Drawing, Explorer, choice

_MEASURES = {"KTA": kta, "CSM": csm, "FSM": fsm}
_KERNELS: dict[str, Kernel] = {
    "Gaussian(2)": Gaussian(2),
    "linear": Linear(),
    "quadratic": Polynomial(2),
}


def measure_explorer(draw: Callable[..., Drawing], alt: str, size: Any) -> Explorer:
    """`draw(name, (measure, X, y, kernel), size)` is given the error's size from that slider."""

    def chosen(X: Array, y: Array, measure: str, kernel: str, size: float) -> Drawing:
        require_both_classes(y)
        return draw(measure, (_MEASURES[measure], X, y, _KERNELS[kernel]), size)

    return Explorer(
        chosen,
        alt,
        points=data.separable(8, seed=2),
        tools=EDIT,
        most_points=16,
        measure=choice("measure", list(_MEASURES)),
        kernel=choice("kernel", list(_KERNELS)),
        size=size,
    )
