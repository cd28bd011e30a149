"""What `shatter` asks of a family of classifiers, and the two answers that it can get."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kqlib._inputs import Array, as_points, require_count


@dataclass(frozen=True, eq=False)
class Impossible:
    """Why no model of a family gives the points their labels. It is false in an `if`."""

    reason: str
    """A plain sentence. It counts points from 0."""
    culprits: tuple[int, ...] = ()
    """Points whose labels are impossible whatever the other labels are. Empty if unknown."""
    weights: Array | None = None
    """For linear families, one λᵢ ≥ 0 per point, with Σ λᵢ = 1 and Σ λᵢ yᵢ φ(xᵢ) = 0."""
    common_point: Array | None = None
    """A point that both classes claim, if the reason can be drawn among the points."""

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"Impossible: {self.reason}"


class Model(ABC):
    """One member of a family."""

    @abstractmethod
    def decision_function(self, X: ArrayLike) -> Array:
        """f(x) for each row of X: 0 on the boundary."""

    def predict(self, X: ArrayLike) -> NDArray[np.int64]:
        """+1 where f(x) > 0, and −1 elsewhere."""
        return np.where(self.decision_function(X) > 0, 1, -1)


class Family(ABC):
    """A set of classifiers sign(f(x)). To add one, subclass this and write `separate`."""

    @abstractmethod
    def separate(self, points: ArrayLike, labels: ArrayLike) -> Any:
        """Return a model with yᵢ f(xᵢ) > 0 for all points and labels ±1, or an `Impossible`.

        The model is the function f itself, or an object with f as its `decision_function`.
        """

    def vc_dimension(self, d: int) -> float:
        """The most points with d coordinates that the family can shatter."""
        raise ValueError(
            f"{self!r} does not state its VC dimension. Give it a method vc_dimension(d), or "
            "get a lower bound from kq.search_shattered."
        )

    def growth(self, n: int, d: int) -> int:
        """The most labellings that the family realises on any n points with d coordinates."""
        raise ValueError(
            f"{self!r} does not state its growth function. Give it a method growth(n, d), or "
            "count the labellings of chosen points with kq.shatter."
        )

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def cover_count(n: int, h: int) -> int:
    """Cover's count, 2 Σ_{k<h} C(n − 1, k), of the ways to split n points with h free weights."""
    require_count("n", n, at_least=1)
    return 2 * sum(math.comb(int(n) - 1, k) for k in range(min(h, int(n))))


def require_family(family: object) -> None:
    if not isinstance(family, Family):
        raise ValueError(
            "family must be kq.Hyperplanes(), kq.Circles(), kq.Polynomials(degree), kq.Sines() "
            f"or an instance of your own subclass of kq.Family, not {family!r}."
        )


def as_signs(labels: ArrayLike, n: int, name: str = "labels") -> NDArray[np.int64]:
    """Return n labels ±1. Unlike training labels, they may all be the same."""
    signs = np.asarray(labels)
    if signs.shape != (n,):
        raise ValueError(f"{name} must be one value per point, shape ({n},), not {signs.shape}.")
    for row, sign in enumerate(signs.tolist()):
        if not (isinstance(sign, int | float) and abs(sign) == 1):
            raise ValueError(
                f"{name} must be -1 or +1, but row {row} (counting from 0) holds {sign!r}. "
                "Convert with np.where(y == positive_label, 1, -1)."
            )
    return signs.astype(np.int64)


def as_points_like(X: ArrayLike, d: int) -> Array:
    """Return X as points for a model that was made for d coordinates."""
    points = as_points(X)
    if points.shape[1] != d:
        raise ValueError(f"X has {points.shape[1]} features, but this model takes {d}.")
    return points
