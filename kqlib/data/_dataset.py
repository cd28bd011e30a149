"""A labelled table with its measurement errors."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kqlib._inputs import Array


@dataclass(frozen=True, eq=False)
class Dataset:
    """Points X of shape (n, d), their labels y, and what is known of the errors in X."""

    X: Array
    y: NDArray[Any]
    feature_names: tuple[str, ...]
    sigma: Array | None = None
    """The standard deviation of the error in each cell of X."""
    delta: Array | None = None
    """The largest possible error in each cell of X."""
    class_names: tuple[str, str] | None = None
    """What the negative and the positive label stand for."""

    def standardized(self) -> Self:
        """Give each feature mean 0 and standard deviation 1, and scale sigma and delta alike.

        A constant feature becomes 0. To test a classifier, scale inside a Pipeline instead, so
        that the test points have no say in the scaling.
        """
        varies = np.ptp(self.X, axis=0) > 0
        scale = np.where(varies, self.X.std(axis=0), 1.0)
        return replace(
            self,
            X=(self.X - self.X.mean(axis=0)) / scale * varies,
            sigma=None if self.sigma is None else self.sigma / scale,
            delta=None if self.delta is None else self.delta / scale,
        )

    def __repr__(self) -> str:
        labels, counts = np.unique(self.y, return_counts=True)
        classes = ", ".join(f"{n} {name}" for n, name in zip(counts, self.class_names or labels))
        known = [name for name in ("sigma", "delta") if getattr(self, name) is not None]
        errors = f", with {' and '.join(known)}" if known else ""
        return f"Dataset: {len(self.X)} points ({classes}), {self.X.shape[1]} features{errors}"
