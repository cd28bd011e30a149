"""Bounded errors: does the winner win on every data set in the box X ± Δ?"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kqlib._inputs import Array
from kqlib._numerics import Ratio, Search, has_known_form
from kqlib.compare._contest import BETTER, MEASURES, Contest, beats
from kqlib.uncertainty import MAX_BOX_CELLS, MAX_BOX_POINTS, ErrorShares, Interval

Status = Literal["proven", "overturned", "undecided"]


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether one measure's winner beats every rival on every data set in the box."""

    status: Status
    winner: str
    """The best kernel on the measured data."""
    rival: str
    """The kernel that beats it on the witness, or else the best of `unproven` or of the rest."""
    unproven: tuple[str, ...]
    """The rivals that the bounds do not rule out, best first."""
    ranges: dict[str, Interval]
    """The guaranteed range of each kernel that has one."""
    witness: Array | None
    """If overturned, a data set in the box, in the units of X, on which `rival` beats `winner`."""
    witness_scores: dict[str, float] | None
    """The scores of those two on the witness."""
    shares: ErrorShares | None
    """Where the range of the winner's lead over `rival` comes from, to first order."""

    def __repr__(self) -> str:
        if self.status == "proven":
            return f"proven. {self.winner} beats every rival on every data set in the box."
        if self.witness_scores is None:
            return (
                f"undecided. No data set was found on which {self.winner} loses, but there is no "
                f"proof against {', '.join(self.unproven)}."
            )
        won, lost = self.witness_scores[self.rival], self.witness_scores[self.winner]
        # Show as many digits as it takes to tell the two scores apart.
        digits = next(n for n in range(3, 18) if f"{won:.{n}g}" != f"{lost:.{n}g}")
        return (
            f"overturned. On one data set in the box, {self.rival} beats {self.winner}, "
            f"with {won:#.{digits}g} against {lost:#.{digits}g}."
        )


def verdicts(contest: Contest, delta: Array) -> tuple[dict[str, Verdict], list[str]]:
    """A verdict for each measure, and notes on the bounds that had to be skipped."""
    bounded = [name for name, kernel in contest.kernels.items() if has_known_form(kernel)]
    others = [name for name in contest.kernels if name not in bounded]
    notes = []
    if len(delta) > MAX_BOX_POINTS or delta.size > MAX_BOX_CELLS:
        bounded = []
        notes.append(
            f"Skipped the guaranteed ranges, which are limited to {MAX_BOX_POINTS:,} points and "
            f"{MAX_BOX_CELLS:,} cells. So a winner can be overturned, but not proven."
        )
    elif others:
        notes.append(
            f"Skipped the guaranteed ranges of {', '.join(others)}: only kq.Linear, kq.Gaussian "
            "and kq.Polynomial with an offset of 0 or more have them. So a winner can be "
            "overturned, but not proven."
        )
    return {measure: _verdict(contest, measure, delta, bounded) for measure in MEASURES}, notes


def _verdict(contest: Contest, measure: str, delta: Array, bounded: list[str]) -> Verdict:
    winner, *rivals = contest.ranking(measure)
    steps = contest.steps(bounded, f"Bounding {measure}")
    bounds = {name: _bounds(contest, measure, name, delta) for name in steps}

    def is_ruled_out(rival: str) -> bool:
        if winner not in bounds or rival not in bounds:
            return False
        return _always_beats(measure, bounds[winner], bounds[rival])

    unproven = tuple(name for name in rivals if not is_ruled_out(name))
    status: Status = "undecided" if unproven else "proven"
    rival = unproven[0] if unproven else rivals[0]
    witness, witness_scores = None, None
    for name in contest.steps(unproven, f"Searching the box for {measure}"):
        found = _overturn(contest, measure, winner, name, delta)
        if found:
            status, rival = "overturned", name
            witness, witness_scores = found
            break
    return Verdict(
        status,
        winner,
        rival,
        unproven,
        ranges={name: outer for name, (outer, _) in bounds.items()},
        witness=witness,
        witness_scores=witness_scores,
        shares=contest.shares(measure, winner, rival, delta, power=1),
    )


def _bounds(contest: Contest, measure: str, name: str, delta: Array) -> tuple[Interval, Ratio]:
    """One kernel's guaranteed range, and its Taylor model, on the standardised box."""
    radius = delta / contest.scale
    radius += 2.0**-50 * (radius + np.abs(contest.Z))  # to cover the rounding in standardising
    (lower, upper), model = contest.problems[measure, name].bounds(radius)
    measured = contest.measured[measure][name]  # it is rounded, so it may lie just outside
    return Interval(min(lower, measured), max(upper, measured)), model


def _always_beats(
    measure: str, winner: tuple[Interval, Ratio], rival: tuple[Interval, Ratio]
) -> bool:
    """True only if it is sure. Ranges that overlap may still move in step, and never cross."""
    higher, lower = (winner, rival) if BETTER[measure] > 0 else (rival, winner)
    high_range, high_model = higher
    low_range, low_model = lower
    return high_range.lower > low_range.upper or high_model.least_lead_over(low_model) > 0


def _overturn(
    contest: Contest, measure: str, winner: str, rival: str, delta: Array
) -> tuple[Array, dict[str, float]] | None:
    """Search for one data set on which the rival wins, and check it by scoring it afresh."""

    def lead(X: Array) -> tuple[float, Array | None]:
        try:
            return contest.lead(measure, rival, winner, X)
        except ValueError:  # a score is undefined there, so there is no ranking
            return math.nan, None

    search = Search(lead, contest.X, delta)
    for start in search.starts(restarts=4 if delta.size <= 2_000 else 1):
        search.climb(start)
        if search.value > 0:
            witness = search.point
            Z = contest.scaled(witness)
            scores = {name: contest.problems[measure, name].value(Z) for name in (winner, rival)}
            if beats(measure, scores[rival], scores[winner]):
                return witness, scores
    return None
