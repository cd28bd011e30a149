"""Kernels competing on one data set: their scores, and who leads, as the points move."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics import Gram
from kqlib._progress import tracked
from kqlib.compare._candidates import Kernels, default_kernels, named
from kqlib.quality import Measure, csm, definition_of, fsm, kta
from kqlib.uncertainty import ErrorShares, Problem, shares_of

T = TypeVar("T")

MEASURES: dict[str, Measure] = {"KTA": kta, "CSM": csm, "FSM": fsm}
BETTER = {name: +1 if definition_of(Q).higher_is_better else -1 for name, Q in MEASURES.items()}
BETTER["AUC"] = +1


class Contest:
    """What is held fixed while the points move: the labels, the scaling and the kernels.

    X, and every data set or error that a method takes, is in the user's units.
    """

    def __init__(
        self, X: Array, y: Array, kernels: Kernels | None, standardize: bool, progress: bool
    ) -> None:
        self.X, self.y = X, y
        self.standardize = standardize
        self._progress = progress
        self.center, self.scale = scaling(X, standardize)
        self.Z = self.scaled(X)
        if kernels is None:
            # KTA refuses an X so large that its squares overflow. Let it do so now, with its own
            # message, before the default kernels are sized from those squares.
            with blaming("Linear()"):
                kta(self.Z, y)
            kernels = default_kernels(self.Z)
        self.kernels = named(kernels)
        self.problems: dict[tuple[str, str], Problem] = {}
        for name, kernel in self.steps(list(self.kernels.items()), "Checking the kernels"):
            with blaming(name):
                for measure, function in MEASURES.items():
                    self.problems[measure, name] = Problem(function, self.Z, y, kernel)
        self.measured = self.scores(X)

    def scaled(self, X: Array) -> Array:
        return (X - self.center) / self.scale

    def scores(self, X: Array) -> dict[str, dict[str, float]]:
        """scores[measure][kernel], on any data set."""
        Z = self.scaled(X)
        scores: dict[str, dict[str, float]] = {measure: {} for measure in MEASURES}
        for name in self.kernels:
            with blaming(name):
                grams: dict[bool, Gram] = {}  # the measures that ignore shifts share one K
                for measure, function in MEASURES.items():
                    problem = self.problems[measure, name]
                    shifted = problem.definition.ignores_shift
                    if shifted not in grams:
                        grams[shifted] = problem.gram(Z)
                    scores[measure][name] = function(grams[shifted], self.y)
        return scores

    def ranking(self, measure: str) -> list[str]:
        """The kernels from best to worst, on the measured data."""
        left = dict(self.measured[measure])
        order = []
        while left:
            name = best(measure, left)
            order.append(name)
            del left[name]
        return order

    def lead(self, measure: str, a: str, b: str, X: Array) -> tuple[float, Array | None]:
        """How far kernel a is ahead of b, from −1 to 1, and the gradient of that, if it has one.

            lead = ±(Qₐ − Q_b) / (Qₐ + Q_b)

        A plain difference would also shrink when both scores do, which changes no ranking.
        """
        Z, sign = self.scaled(X), BETTER[measure]
        p, dp = _value_and_gradient(self.problems[measure, a], Z)
        q, dq = _value_and_gradient(self.problems[measure, b], Z)
        if p + q in (0, math.inf):  # the formula would give 0/0 or ∞/∞
            if p == q:
                return 0, None
            return (sign if p > q else -sign), None
        lead = sign * (p - q) / (p + q)
        if dp is None or dq is None:
            return lead, None
        gradient = ((sign - lead) * dp - (sign + lead) * dq) / (p + q)  # the quotient rule
        return lead, gradient / self.scale  # from the units of Z to those of X

    def shares(self, measure: str, a: str, b: str, errors: Array, power: int) -> ErrorShares | None:
        """As `error_shares`, for a's lead over b. The power is 2 for sigma and 1 for delta."""
        scores = self.measured[measure]
        _, gradient = self.lead(measure, a, b, self.X)
        if gradient is None or tied(scores[a], scores[b]):
            return None
        effects = np.abs(gradient) * errors
        return shares_of(effects, power) if effects.any() else None

    def steps(self, items: Sequence[T], job: str) -> Iterable[T]:
        return tracked(items, job, show=self._progress)


def scaling(X: Array, standardize: bool) -> tuple[Array, Array]:
    """The centre and scale of each feature. An infinite scale takes a constant feature out."""
    if not standardize:
        return np.zeros(X.shape[1]), np.ones(X.shape[1])
    # Work in units of a power of two near each feature's largest value. Dividing by a power of
    # two is exact, and afterwards the squares in the standard deviation cannot overflow.
    _, exponent = np.frexp(np.abs(X).max(axis=0))
    unit = np.ldexp(0.5, exponent)
    center = (X / unit).mean(axis=0) * unit
    scale = (X / unit).std(axis=0) * unit
    varies = X.max(axis=0) > X.min(axis=0)
    return center, np.where(varies, scale, np.inf)


def tied(p: float, q: float) -> bool:
    """Whether two scores are so close that rounding could have ordered them."""
    return math.isclose(p, q, rel_tol=1e-9, abs_tol=1e-12)


def beats(measure: str, p: float, q: float) -> bool:
    return BETTER[measure] * p > BETTER[measure] * q and not tied(p, q)


def best(measure: str, scores: Mapping[str, float], favorites: Iterable[str] = ()) -> str:
    """A kernel that no other beats. A tie goes to one of the favourites, or else to the first."""
    top = max(scores.values(), key=lambda score: BETTER[measure] * score)
    return next(name for name in [*favorites, *scores] if tied(scores[name], top))


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Say which kernel an error is about, and keep the error's type."""
    try:
        yield
    except ValueError as error:
        if error.args:
            error.args = (f"With the kernel {name}: {error.args[0]}", *error.args[1:])
        raise


def _value_and_gradient(problem: Problem, Z: Array) -> tuple[float, Array | None]:
    try:
        return problem.value_and_gradient(Z, allow_kink=True)
    except ValueError:  # an infinite score, or a kernel with a corner
        return problem.value(Z), None
