"""What the steps of the reader pass on: rows and columns of text that know where they were."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from kqlib._words import listed

MAX_BYTES = 50_000_000
MAX_ROWS = 100_000
MAX_COLUMNS = 20_000
MAX_CELLS = 2_000_000

_INVISIBLE = re.compile("[\0\x1a\u200b\u200e\u200f\ufeff]")
_MISSING = re.compile(r"|\?|na|#?n/a|nan|null|<na>|#[\w/]+[!?]", re.IGNORECASE)
_T = TypeVar("_T")


class Row(NamedTuple):
    number: int
    """As a spreadsheet numbers it."""
    cells: list[str]

    def at(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def __str__(self) -> str:
        return f"{self.number} ({quote(' '.join(filter(None, self.cells)))})"


@dataclass(frozen=True, eq=False)
class Column:
    number: int
    heading: str
    cells: Sequence[str]
    rows: Sequence[int]
    unit: str = ""

    @property
    def name(self) -> str:
        return self.heading or f"column {self.number}"

    def __str__(self) -> str:
        return f"{self.number} ({quote(self.heading)})" if self.heading else str(self.number)

    def holds(self, cell: str) -> str:
        """Start a message about the first cell with this text."""
        what = f"holds {quote(cell)}" if cell else "is empty"
        return f"Row {self.rows[self.cells.index(cell)]}, column {self} {what}"


def find(columns: Sequence[Column], wanted: str | int, option: str) -> Column:
    """Return the column of this name, or failing that of this number."""
    text = tidy(str(wanted))
    found = (
        [column for column in columns if column.name == text]
        or [column for column in columns if fold(column.name) == fold(text)]
        or [column for column in columns if str(column.number) == text]
    )
    if len(found) != 1:
        how_many = "More than one" if found else "No"
        raise ValueError(
            f"{how_many} column is called {quote(text)}. Set the "
            f"{option} option to the name or number of one of these: "
            f"{listed(found or columns, 40, 'or')}."
        )
    return found[0]


def tidy(text: str) -> str:
    """Remove the differences that nobody can see: spacing, and the Unicode form of accents."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def fold(text: str) -> str:
    """Return the form in which names are compared."""
    return unicodedata.normalize("NFKC", text).casefold()


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def sample(rows: Sequence[_T]) -> Sequence[_T]:
    """Return some rows from the middle on, clear of titles and headers."""
    return rows[len(rows) // 2 :][:50]


def quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def require_small(*, size: int = 0, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, what in [
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), MAX_CELLS, "cells"),
    ]:
        if count > limit:
            raise ValueError(
                f"The file is too large: the limit is {limit:,} {what}. "
                "Save a random sample of its rows, or fewer columns."
            )
