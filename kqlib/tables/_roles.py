"""Sort the columns beside the label into features, their errors, and those to leave out."""

import re
from collections.abc import Sequence

import numpy as np

from kqlib._inputs import Array
from kqlib._words import plural
from kqlib.tables._cells import Column, fold, quote
from kqlib.tables._numerals import is_numeric, value_of

_ERROR = re.compile(r"(.+?)[ _.-]+(sigma|delta)", re.IGNORECASE)
_BRACKETS = re.compile(r" ?[(\[（]([^()\[\]（）]*)[)\]）]")
_ID = re.compile(r"(?i:(.*[ _.-])?id|id[ _.-].*|unnamed: \d+)|.*[a-z]I[dD]")
_MAYBE_ID = re.compile(
    r"(.*[ _.-])?(no|nr|num|number|code|#)\.?|index|idx|key|serial|(row|sample|subject|patient"
    r"|participant|specimen|user|case|record|obs|observation) ?(id|names?)?"
)

Errors = dict[str, dict[Column, Column]]
"""For "sigma" and "delta", the error column of each feature that has one."""


def is_id_name(name: str) -> bool:
    return bool(_ID.fullmatch(name) or _MAYBE_ID.fullmatch(fold(name)))


def is_error(column: Column) -> bool:
    return bool(_ERROR.fullmatch(_bare(column.name)))


def pair_errors(columns: Sequence[Column], everything: Sequence[Column]) -> Errors:
    """Match each of the columns NAME_sigma and NAME_delta with the column NAME."""
    named: dict[tuple[str, ...], list[Column]] = {}
    for column in everything:
        named.setdefault(_words(_bare(column.name)), []).append(column)
    errors: Errors = {}
    for column in columns:
        match = _ERROR.fullmatch(_bare(column.name))
        if not match:
            continue
        name, kind = match[1], match[2].lower()
        # If several columns have that name, prefer the exact spelling, and then the same unit.
        owners = named.get(_words(name), [])
        owners = [c for c in owners if _bare(c.name) == name] or owners
        owners = [c for c in owners if _unit(c) == _unit(column)] or owners
        if len(owners) != 1 or owners[0] in errors.get(kind, {}):
            raise ValueError(
                f"Column {column} is named like the {kind} of a column {quote(name)}, but there "
                "is not exactly one of each. Rename it, leave it out with the ignore option, or "
                "make it a feature with the keep option."
            )
        if len({_unit(column), _unit(owners[0])} - {""}) > 1:
            raise ValueError(
                f"Column {column} is in {quote(_unit(column))}, but column {owners[0]} is in "
                f"{quote(_unit(owners[0]))}. Give both in the same unit."
            )
        errors.setdefault(kind, {})[owners[0]] = column
    return errors


def error_table(
    kind: str,
    pairs: dict[Column, Column],
    features: Sequence[Column],
    values: dict[Column, Array],
    notes: list[str],
) -> Array | None:
    """Return sigma or delta in the shape of X."""
    if not pairs:
        return None
    for column in pairs.values():
        if values[column].min() < 0:
            cell = column.cells[int(np.argmax(values[column] < 0))]
            raise ValueError(
                f"{column.holds(cell)}, but a {kind} cannot be negative. Correct it, or if the "
                "column is a feature, say so with the keep option."
            )
    notes.append(f"Read {kind} from {plural('column', list(pairs.values()))}.")
    if exact := [feature for feature in features if feature not in pairs]:
        notes.append(f"Took {kind} to be 0 for {plural('column', exact)}, since none is given.")
    zeros = np.zeros(len(features[0].cells))
    return np.column_stack([values[pairs[f]] if f in pairs else zeros for f in features])


def find_features(
    columns: Sequence[Column], certain: set[Column], has_header: bool, notes: list[str]
) -> list[Column]:
    """Leave out IDs and text, except among the columns that are certain to be features."""
    features, texts = [], []
    for column in columns:
        if column in certain:
            features.append(column)
        elif not is_numeric(column):
            texts.append(column)
        elif _is_id(column, has_header):
            notes.append(
                f"Left out column {column}, taken for row numbers or IDs. "
                "The keep option makes it a feature."
            )
        else:
            features.append(column)
            if _resembles_id(column):
                notes.append(
                    f"Kept column {column} as a feature, but it may hold IDs. "
                    "The ignore option leaves it out."
                )
    if texts:
        notes.append(f"Left out {plural('column', texts, at_most=None)}: text, not numbers.")
    seen: dict[str, Column] = {}
    for column in features:
        earlier = seen.setdefault(column.name, column)
        if earlier is not column:
            raise ValueError(
                f"Columns {earlier} and {column} have the same name. Rename one, or give its "
                "number to the ignore option."
            )
    return features


def _is_id(column: Column, has_header: bool) -> bool:
    if _ID.fullmatch(column.name):  # its cells may repeat or hold letters, but not fractions
        return all((value_of(cell) or 0.0).is_integer() for cell in column.cells)
    values = _distinct_integers(column)
    if not values:
        return False
    unnamed = has_header and not column.heading and column.number == 1
    n = len(values)
    lowest = min(values)
    has_no_gaps = max(values) - lowest == n - 1
    # A few measurements can be consecutive by chance, though seldom starting from 0 or 1.
    enough = 5 if lowest in (0, 1) else 10
    return unnamed or (has_no_gaps and n >= enough) or is_id_name(column.name)


def _resembles_id(column: Column) -> bool:
    if is_id_name(column.name) and all(map(str.isdigit, column.cells)):
        return True
    values = _distinct_integers(column)
    in_order = values in (sorted(values), sorted(values, reverse=True))
    if len(values) <= 2:
        return False
    return column.number == 1 or in_order or min(values) >= 100_000


def _distinct_integers(column: Column) -> list[float]:
    """Return the values if they are whole, not negative and all different, and otherwise none."""
    values = []
    for cell in column.cells:
        value = value_of(cell)
        if value is None or value < 0 or not value.is_integer():
            return []
        values.append(value)
    return values if len(set(values)) == len(values) else []


def _bare(name: str) -> str:
    """Return a name without its unit."""
    return _BRACKETS.sub("", name)


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.split("[ _.-]+", fold(name)))


def _unit(column: Column) -> str:
    brackets = _BRACKETS.search(column.name)
    return (brackets[1] if brackets else column.unit).strip("()[]-–— ")
