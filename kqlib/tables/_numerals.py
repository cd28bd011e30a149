"""Numbers as people write them: which mark is the decimal one, and which digit is the last."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from kqlib._inputs import Array
from kqlib._progress import tracked
from kqlib._words import plural
from kqlib.tables._cells import Column, is_missing

_MARKS = {".": "point", ",": "comma"}
_SIGNS = str.maketrans("−–－＋．，’", "---+.,'")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    """Match a sign, a whole part that may be grouped in threes, a fraction and a power of ten."""
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands} '])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"(?P<sign>[+-]?)(?=[{decimal}]?\d)(?P<whole>\d*|{grouped})"
        rf"(?:[{decimal}](?P<fraction>\d*))?(?<!,)(?:[eE](?P<power>[+-]?\d{{1,3}}))?"
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_NUMBER_WITH_SYMBOLS = re.compile(
    r"\W{0,3}"  # such as $ or <
    r"\d+(?:[ ,.']\d{3})*(?:[.,]\d+)?"  # the number
    r"(?:\D*| ?(?:±|\+/-).*| \D+\d)"  # a unit, an error, or a unit with a power such as cm2
)


class Stored(str):
    """A number that a workbook stored as one: it has a decimal point in every country."""


class Number(NamedTuple):
    value: float
    last_digit: int
    """The power of ten of the last digit written."""
    grouped: bool


def parse(cell: str, decimal: str) -> Number | None:
    """Read a finite number that has this decimal mark.

    >>> parse("1.234,50", ",")
    Number(value=1234.5, last_digit=-2, grouped=True)
    """
    grammar = _GRAMMARS["." if isinstance(cell, Stored) else decimal]
    match = grammar.fullmatch(cell if cell.isascii() else cell.translate(_SIGNS))
    if not match:
        return None
    sign, whole, gap, fraction, power = match.groups("")
    value = float(f"{sign}{whole.replace(gap, '')}.{fraction}e{power or 0}")
    last_digit = int(power or 0) - len(fraction)
    return Number(value, last_digit, bool(gap)) if math.isfinite(value) else None


def value_of(cell: str) -> float | None:
    """Read a number before the decimal mark is known, with a point if in doubt."""
    number = parse(cell, ".") or parse(cell, ",")
    return number.value if number else None


def is_number(cell: str) -> bool:
    return value_of(cell) is not None


def is_numeric(column: Column) -> bool:
    """Say whether the column was meant for numbers, though they be written as 5 kg, $5 or <5."""
    if any(map(is_number, column.cells)):
        return True
    filled = [cell for cell in column.cells if cell]
    with_symbols = [cell for cell in filled if _NUMBER_WITH_SYMBOLS.fullmatch(cell)]
    return len(with_symbols) > len(filled) / 2


def rounding(numbers: Iterable[Number]) -> float:
    """Return half the finest last digit: programs drop zeros, so 2 beside 1.25 stands for 2.00.

    But if five numbers of one size all stop short of that digit, the column was recorded to so
    many significant figures, and its largest numbers have the largest error.
    """
    distinct = set(numbers)
    last = min((number.last_digit for number in distinct), default=0)

    by_size: dict[int, set[Number]] = {}  # a number's size is the power of ten of its first digit
    for number in distinct:
        if number.value:
            size = math.floor(math.log10(abs(number.value)))
            by_size.setdefault(size, set()).add(number)
    finest = {size: min(n.last_digit for n in group) for size, group in by_size.items()}
    if any(len(by_size[size]) >= 5 and digit > last for size, digit in finest.items()):
        digits_after_first = max(size - digit for size, digit in finest.items())
        last = max(last, max(by_size) - digits_after_first)
    return float(f"5e{last - 1}")


def decimal_mark(columns: Sequence[Column], separator: str, notes: list[str]) -> str:
    """Work out the file's decimal mark from the cells that can be read in one way only."""
    clues = {column: _clues(column) for column in columns}
    where: dict[str, str] = {}
    for column, found in clues.items():
        for kind, cell in found.items():
            where.setdefault(kind, column.holds(cell))
    if "." in where and "," in where:
        raise ValueError(
            f"The file mixes decimal marks. {where['.']}, with a point. {where[',']}, with a "
            "comma. Use one of them throughout."
        )
    mark, other = (",", ".") if "," in where else (".", ",")
    for column, found in clues.items():
        doubt = None
        if mark not in where:
            doubt = found.get(",?") or (found.get(".?") if separator == ";" else None)
        elif found.keys() & {mark, mark + "?"} and "thousands" not in found:
            doubt = found.get(other + "?")  # among 1.5 and 2.5, a 1,234 may be a typing error
        if doubt:
            raise ValueError(
                f"{column.holds(doubt)}, where the mark may set off decimals or thousands. "
                "Set the decimal option to the file's decimal mark: '.' or ','."
            )
    if ".?" in where and not where.keys() & {".", ","} and separator != ",":
        notes.append(
            f"{where['.?']}: took the point for a decimal point. If it sets off thousands, set "
            "the decimal option to ','."
        )
    return mark


def _clues(column: Column) -> dict[str, str]:
    """Find a cell of each kind that tells of the decimal mark.

    "." is 1.5, "," is 1,5, ".?" is 1.234, ",?" is 1,234, and "thousands" is 1,234.5 or 1.234,5.
    """
    clues: dict[str, str] = {}
    for cell in column.cells:
        # Parsing is slow, so skip whole numbers, and further cells like 1.5 once one is known.
        nothing_new = cell.isdigit() or ("." in clues and cell.isascii() and "," not in cell)
        if nothing_new or isinstance(cell, Stored):
            continue
        point, comma = parse(cell, "."), parse(cell, ",")
        if point and comma and point != comma:  # it can be read either way
            clues.setdefault(",?" if point.grouped else ".?", cell)
        elif point != comma:  # it can be read one way only
            clues.setdefault("." if point else ",", cell)
            if "." in cell and "," in cell:
                clues.setdefault("thousands", cell)
    return clues


def read_numbers(
    columns: Sequence[Column], decimal: str, notes: list[str]
) -> tuple[dict[Column, Array], dict[Column, float]]:
    """Return the values and the rounding of each column."""
    values, roundings, grouped = {}, {}, []
    for column in tracked(columns, "Reading", len(columns)):
        numbers = [parse(cell, decimal) or _refuse(column, cell, decimal) for cell in column.cells]
        values[column] = np.array([number.value for number in numbers])
        roundings[column] = rounding(numbers)
        if any(number.grouped for number in numbers):
            grouped.append(column)
    if decimal == ",":
        notes.append("Read commas as decimal marks.")
    if grouped:
        notes.append(f"Removed the thousands separators in {plural('column', grouped)}.")
    return values, roundings


def _refuse(column: Column, cell: str, decimal: str) -> NoReturn:
    if is_missing(cell):
        problem = "so a value is missing. Fill it in"
    elif is_number(cell):
        problem = f"which is not a number with a decimal {_MARKS[decimal]}. Correct it"
    else:
        problem = "which is not a number. Write a plain one such as -1.5"
    raise ValueError(
        f"{column.holds(cell)}, {problem}, delete the row, or leave the column out with the "
        "ignore option."
    )
