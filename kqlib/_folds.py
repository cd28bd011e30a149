"""Split labelled points for cross-validation."""

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from kqlib._inputs import Array, require_count

Indices = NDArray[np.intp]


def stratified_folds(y: Array, folds: int, seed: int | None) -> list[tuple[Indices, Indices]]:
    """Return pairs (train, test) in which each class keeps its share. y holds ±1."""
    require_count("folds", folds, at_least=2)
    if (rarest := int(min(np.sum(y > 0), np.sum(y < 0)))) < folds:
        raise ValueError(
            f"Each of the {folds} folds needs a point of each class, but the smaller class has "
            f"only {rarest}. Add points to it, or use fewer folds (at least 2)."
        )
    return list(StratifiedKFold(int(folds), shuffle=True, random_state=seed).split(y, y))
