"""What a careful reader would notice in the table of scores, in sentences."""

import numpy as np
import pandas as pd

from kqlib._words import listed
from kqlib.compare._contest import MEASURES, Contest, best, scaling, tied
from kqlib.data import Dataset
from kqlib.kernels import Gaussian, Linear
from kqlib.quality import kta


def agreement(winners: dict[str, str], auc: pd.DataFrame) -> list[str]:
    """Do the measures pick what cross-validation picks, and can it tell the kernels apart?"""
    top = winners["AUC"]
    mean, std = auc.mean(), auc.std()
    backers = {name: [m for m in winners if winners[m] == name] for name in winners.values()}
    if len(backers) == 1:
        notes = [f"The three measures and AUC all pick {top}."]
    else:
        picks = [f"{name} by {listed(measures)}" for name, measures in backers.items()]
        notes = [f"The measures and AUC disagree on the best kernel: {'; '.join(picks)}."]

    rivals = [name for name in auc if name != top]
    close = [k for k in rivals if mean[top] - mean[k] <= max(std[top], std[k]) + 1e-12]
    if close:
        all_are_close = len(rivals) > 1 and close == rivals
        others = "any other kernel" if all_are_close else listed(close, word="or")
        notes.append(
            f"AUC cannot tell {top} from {others}: they differ by less than their spread over "
            "the folds."
        )
    notes += [
        f"{name}, the pick of {listed(measures)}, trails {top} in AUC by more than the spread."
        for name, measures in backers.items()
        if name != top and name not in close
    ]
    if mean[top] - std[top] <= 0.5:
        notes.append("Even the best AUC is not clearly above 0.5, which is what guessing scores.")
    return notes


def known_biases(contest: Contest, winners: dict[str, str]) -> list[str]:
    """Warn of each measure's known bias, where it may have chosen the winner."""
    kernels = contest.kernels
    notes = []
    for measure in MEASURES:
        scores = contest.measured[measure]
        top_score = scores[winners[measure]]
        equal = [name for name in scores if tied(scores[name], top_score)]
        if len(equal) > 1:
            notes.append(f"{measure} is a tie between {listed(equal)}. The first counts as best.")

    widths = {name: k.sigma for name, k in kernels.items() if isinstance(k, Gaussian)}
    if widths and widths.get(winners["FSM"]) == min(widths.values()):
        notes.append(
            "FSM picks the narrowest Gaussian. Beware: FSM falls to 0 as the width shrinks, "
            "whatever the labels."
        )
    if widths and (
        isinstance(kernels[winners["CSM"]], Linear)
        or widths.get(winners["CSM"]) == max(widths.values())
    ):
        notes.append(
            "CSM tends to rise with a Gaussian's width, towards the linear kernel's value, so "
            "its pick is no evidence against a curved boundary."
        )
    centered = {name: kta(contest.Z, contest.y, k, centered=True) for name, k in kernels.items()}
    other = best("KTA", centered, favorites=[winners["KTA"]])
    if other != winners["KTA"]:
        notes.append(f"KTA depends on the origin in feature space: centred, it picks {other}.")
    return notes


def odd_features(data: Dataset, contest: Contest) -> list[str]:
    """Features that do not vary, or that vary less than their errors."""
    names = np.array([f"'{name}'" for name in data.feature_names])
    notes = []
    constant = np.isinf(contest.scale)
    if constant.any():
        notes.append(f"Left out as constant, with any errors: {listed(names[constant], 5)}.")
    _, spread = scaling(data.X, standardize=True)
    for kind, errors in ("sigma", data.sigma), ("delta", data.delta):
        if errors is None:
            continue
        too_large = np.median(errors, axis=0) > spread
        if too_large.any():
            notes.append(
                f"For {listed(names[too_large], 5)}, {kind} is larger than the feature's standard "
                "deviation. Check that it is in the data's own units."
            )
    return notes
