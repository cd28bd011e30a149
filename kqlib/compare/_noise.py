"""Random errors: how often does the winner still win?"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kqlib._inputs import Array
from kqlib.compare._contest import MEASURES, Contest, best
from kqlib.uncertainty import ErrorShares, MonteCarlo


@dataclass(frozen=True, eq=False)
class NoisyRanking:
    """One measure's ranking on noisy copies of the data. All kernels see the same copies."""

    winner: str
    """The best kernel on the measured data."""
    rival: str
    """The kernel that most often takes its place, or else the runner-up."""
    wins: dict[str, float]
    """The fraction of the copies on which each kernel is best."""
    mean: dict[str, float]
    std: dict[str, float]
    values: pd.DataFrame
    """A row per copy and a column per kernel."""
    shares: ErrorShares | None
    """Where the variance of the winner's lead over `rival` comes from, to first order."""

    def __repr__(self) -> str:
        copies = len(self.values)
        won = round(self.wins[self.winner] * copies)
        lost = round(self.wins[self.rival] * copies)
        others = f", and {self.rival} on {lost:,}" if lost else ""
        return f"{self.winner} wins on {won:,} of {copies:,} copies{others}."


def noisy_rankings(
    contest: Contest, sigma: Array, samples: int, seed: int | None
) -> dict[str, NoisyRanking]:
    """Score every kernel on X + σ·Z, with every cell of Z standard normal, many times over."""
    rng = np.random.default_rng(seed)
    copies = [contest.measured] * samples
    if sigma.any():
        for i in contest.steps(range(samples), "Noisy copies"):
            noisy = contest.X + sigma * rng.standard_normal(sigma.shape)
            try:
                copies[i] = contest.scores(noisy)
            except ValueError as error:
                message = f"A noisy copy of X failed, so sigma may be too large. {error}"
                raise ValueError(message) from None
    return {m: _summarize(contest, m, [copy[m] for copy in copies], sigma) for m in MEASURES}


def _summarize(
    contest: Contest, measure: str, copies: list[dict[str, float]], sigma: Array
) -> NoisyRanking:
    winner, *rivals = contest.ranking(measure)
    values = pd.DataFrame(copies).rename_axis("copy")
    measured = contest.measured[measure]
    wins = Counter(best(measure, copy, [winner]) for copy in copies)
    rival = max(rivals, key=lambda name: wins[name])
    runs = {name: MonteCarlo(values[name].to_numpy(), measured[name], None) for name in measured}
    return NoisyRanking(
        winner,
        rival,
        wins={name: wins[name] / len(copies) for name in measured},
        mean={name: run.mean for name, run in runs.items()},
        std={name: run.std for name, run in runs.items()},
        values=values,
        shares=contest.shares(measure, winner, rival, sigma, power=2),
    )
