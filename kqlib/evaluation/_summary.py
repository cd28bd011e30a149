"""A comparison as headings, tables and sentences."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kqlib.evaluation._contest import MEASURES
from kqlib.evaluation._layout import Block, Heading

if TYPE_CHECKING:
    from kqlib.evaluation._compare import Comparison
    from kqlib.evaluation._noise import NoisyRanking
    from kqlib.evaluation._verdict import Verdict


def blocks(result: "Comparison") -> Iterator[Block]:
    yield from _measured(result)
    if result.noise:
        yield from _with_sigma(result)
    if result.verdicts:
        yield from _with_delta(result)
    if result.noise or result.verdicts:
        scaling = ", the measured data's standardisation," * result.standardized
        yield (
            f"Held fixed while the points move: the labels{scaling} and the kernels' widths and "
            "offsets. AUC is for the measured data only. Points count from 0."
        )


def _measured(result: "Comparison") -> Iterator[Block]:
    features = "standardised features" if result.standardized else "features as given"
    yield Heading(f"As measured, on {features} (* is best; for FSM, lowest)")
    rows = [["kernel", *MEASURES, f"AUC ({len(result.auc)} folds)"]]
    for name, row in result.table.iterrows():
        cells = {measure: _rounded(row[measure], 3) for measure in MEASURES}
        cells["AUC"] = f"{row['AUC']:.3f} ± {row['AUC std']:.3f}"
        rows.append([name, *(c + " *" * (result.winners[m] == name) for m, c in cells.items())])
    yield rows
    yield from result.notes


def _with_sigma(result: "Comparison") -> Iterator[Block]:
    noise = result.noise
    yield Heading("With sigma: mean ± standard deviation on noisy copies, the same for all kernels")
    yield [["kernel", *noise]] + [
        [
            name,
            *(f"{_rounded(n.mean[name], 3)} ± {_rounded(n.std[name], 2)}" for n in noise.values()),
        ]
        for name in result.kernels
    ]
    for measure, ranking in noise.items():
        yield f"{measure}: {ranking}{_what_matters(ranking, result.feature_names)}"


def _with_delta(result: "Comparison") -> Iterator[Block]:
    verdicts = result.verdicts
    yield Heading("With delta: guaranteed ranges over the box X ± delta")
    if any(verdict.ranges for verdict in verdicts.values()):
        yield [["kernel", *verdicts]] + [
            [name, *(str(v.ranges.get(name, "skipped")) for v in verdicts.values())]
            for name in result.kernels
        ]
    for measure, verdict in verdicts.items():
        yield f"{measure}: {verdict}{_what_matters(verdict, result.feature_names)}"


def _what_matters(finding: "NoisyRanking | Verdict", names: Sequence[str]) -> str:
    if (shares := finding.shares) is None:
        return ""
    order = np.argsort(-shares.per_feature.round(9), kind="stable")[:2]
    features = [f"'{names[k]}' ({s:.0%})" for k in order if (s := shares.per_feature[k]) > 0]
    i, k = divmod(int(shares.per_cell.round(12).argmax()), len(names))
    return (
        f" The lead over {finding.rival} depends most on {' and '.join(features)}; the top cell "
        f"is '{names[k]}' of point {i} ({shares.per_cell[i, k]:.1%})."
    )


def _rounded(value: float, digits: int) -> str:
    return f"{value:#.{digits}g}".rstrip(".")
