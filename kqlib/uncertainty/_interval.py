"""A closed interval of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    """The numbers from `lower` to `upper`. It prints rounded, to four digits.

    >>> box = Interval(1, 2.5)
    >>> box, box.width, 2 in box, Interval(2, 3) in box
    ([1, 2.5], 1.5, True, False)
    """

    lower: float
    upper: float

    def __post_init__(self) -> None:
        if not self.lower <= self.upper:
            raise ValueError(f"An interval needs lower ≤ upper, not {self.lower}, {self.upper}.")

    @property
    def width(self) -> float:
        return self.upper - self.lower if self.lower < self.upper else 0.0

    def __contains__(self, other: "float | Interval") -> bool:
        lower, upper = other if isinstance(other, Interval) else (other, other)
        return self.lower <= lower and upper <= self.upper

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.upper))

    def __repr__(self) -> str:
        return f"[{self.lower:.4g}, {self.upper:.4g}]"
