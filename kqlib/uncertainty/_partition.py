"""Why exact ranges are NP-hard: the range of each measure can answer PARTITION. Lesson 15.

PARTITION asks whether some whole numbers can be split into two groups with equal sums.
docs/methods.md proves the three reductions.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from kqlib._inputs import Array, require_count
from kqlib.quality import Measure, csm, definition_of, fsm, kta
from kqlib.uncertainty._ranges import GuaranteedRange

_LARGEST = 300_000  # for m·Σs²: beyond it, rounding blurs the gap between yes and no


@dataclass(frozen=True, eq=False)
class PartitionReduction:
    """A box of data, X ± delta, whose range under the linear kernel answers PARTITION."""

    numbers: tuple[int, ...]
    X: Array
    y: Array
    delta: Array
    end: str
    """The end of the range that holds the answer: "lower" or "upper"."""
    if_yes: float
    """That end's value if the numbers can be split."""
    if_no: float
    """If they cannot, that end gets no further than this."""

    @property
    def tol(self) -> float:
        """A tolerance for `exact_range` that tells yes from no: a quarter of the gap."""
        return abs(self.if_yes - self.if_no) / 4

    def answer(self, result: GuaranteedRange) -> tuple[list[int], list[int]] | None:
        """The two groups, read from the signs of the witness, or None if there is no split."""
        upper = self.end == "upper"
        witness = result.witnesses[upper]
        if witness.shape != self.X.shape or np.any(np.abs(witness - self.X) > self.delta):
            raise ValueError("That range is of other data. Use this reduction's X, y and delta.")
        with_first = (witness[:, 0] > 0) == (witness[0, 0] > 0)
        first = [s for s, inside in zip(self.numbers, with_first) if inside]
        second = [s for s, inside in zip(self.numbers, with_first) if not inside]
        if sum(first) == sum(second):
            return first, second
        halfway = (self.if_yes + self.if_no) / 2
        ruled_out = result.outer.upper < halfway if upper else result.outer.lower > halfway
        if ruled_out:
            return None
        raise ValueError(
            "That range is too loose to tell yes from no. Use kq.exact_range with this "
            "reduction's tol, and a longer time_limit or fewer numbers."
        )

    def __repr__(self) -> str:
        digits = max(4, 2 + math.ceil(math.log10(self.if_yes / self.tol)))
        return (
            f"If {list(self.numbers)} can be split, the {self.end} end is {self.if_yes:.{digits}g}."
            f"\nIf not, it is at {'most' if self.end == 'upper' else 'least'} "
            f"{self.if_no:.{digits}g}."
        )


def partition_reduction(measure: Measure, numbers: Iterable[int]) -> PartitionReduction:
    """Turn "can s₁ … s_m be split evenly?" into a question about the range of a measure.

    Positive point i lies anywhere in [−sᵢ, sᵢ]. Their spread reaches S = Σsᵢ² with their mean at
    0 only if each sits at an end and the signs balance. Exact negative points make the measure
    reward just that:

        CSM, FSM:  two at L = 4S.       Yes: min CSM = 2mL²/(m + 2)S,  max FSM = √(S/(m − 1))/L
        KTA:       one at (0, b = ⌈√S⌉).  Yes: min KTA = b² / (m + 1)√(S² + b⁴)

    m·S may be up to 300,000. Keep to about eight numbers: the work grows exponentially.

    >>> import kqlib as kq
    >>> p = partition_reduction(kq.fsm, [1, 2, 4, 7])
    >>> p.answer(kq.exact_range(kq.fsm, p.X, p.y, kq.Linear(), p.delta, tol=p.tol))
    ([1, 2, 4], [7])
    """
    definition_of(measure)  # raises unless it is a measure
    if measure not in _REDUCTIONS:
        raise ValueError(f"No reduction from PARTITION is known for {measure.__name__}.")
    s = _whole_numbers(numbers)
    m, S = len(s), sum(value**2 for value in s)
    negatives, end, if_yes, if_no = _REDUCTIONS[measure](m, S)

    positives = np.zeros((m, len(negatives[0])))
    X = np.vstack([positives, negatives])
    y = np.repeat([1.0, -1.0], [m, len(negatives)])
    delta = np.zeros_like(X)
    delta[:m, 0] = s
    return PartitionReduction(s, X, y, delta, end, if_yes, if_no)


_Reduction = tuple[list[list[int]], str, float, float]  # the negative points, end, if_yes, if_no


def _for_kta(m: int, S: int) -> _Reduction:
    b = math.isqrt(S - 1) + 1  # ⌈√S⌉
    balanced = b**2 / math.hypot(S, b**2)
    unbalanced = (b**2 + 0.25) / math.hypot(S, b**2)
    short_of_the_ends = b**2 / math.hypot(S - 0.5, b**2)
    return [[0, b]], "lower", balanced / (m + 1), min(unbalanced, short_of_the_ends) / (m + 1)


def _for_csm(m: int, S: int) -> _Reduction:
    L = 4 * S
    if_yes, if_no = (2 * m * L**2 / ((m + 2) * V) for V in _largest_scatters(m, S))
    return [[L], [L]], "lower", if_yes, if_no


def _for_fsm(m: int, S: int) -> _Reduction:
    L = 4 * S
    if_yes, if_no = (math.sqrt(V / (m - 1)) / L for V in _largest_scatters(m, S))
    return [[L], [L]], "upper", if_yes, if_no


def _largest_scatters(m: int, S: int) -> tuple[float, float]:
    """The most that the V of docs/methods.md can be: if the numbers can be split, and if not."""
    return S, S - 1 / (2 * m)


_REDUCTIONS: dict[Measure, Callable[[int, int], _Reduction]] = {
    kta: _for_kta,
    csm: _for_csm,
    fsm: _for_fsm,
}


def _whole_numbers(numbers: Iterable[int]) -> tuple[int, ...]:
    given = list(numbers) if isinstance(numbers, Iterable) else []
    if len(given) < 2:
        raise ValueError("numbers must be a list of two or more whole numbers, such as [1, 2, 3].")
    for i, value in enumerate(given):
        require_count(f"numbers[{i}]", value, at_least=1)
    s = tuple(int(value) for value in given)
    if len(s) * sum(value**2 for value in s) > _LARGEST:
        raise ValueError(
            "These numbers are too large for floating point to tell yes from no. Keep their count "
            f"times the sum of their squares at or below {_LARGEST:,}."
        )
    return s
