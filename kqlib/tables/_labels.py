"""Find the label column, and turn it into −1 and +1."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kqlib._words import listed, plural
from kqlib.tables._cells import Column, fold, is_missing, quote, tidy
from kqlib.tables._numerals import value_of

LABEL_NAMES = {"label", "labels", "class", "target", "outcome", "diagnosis"}

_Key = float | str


def find_label(columns: Sequence[Column], positive: object, notes: list[str]) -> Column:
    """Return the only column named like a label, or else the only one that looks like one."""
    classes = {column: _classes(column) for column in columns}
    worded = [c for c in columns if any(isinstance(key, str) for key in classes[c])]
    repeating = [c for c in worded if 1 < len(classes[c]) <= len(c.cells) / 2]
    if not repeating:
        # Whole numbers that repeat may be counts. Take them for the names of several classes
        # only in the first or last column, and only if there are few.
        coded = [c for c in (columns[0], columns[-1]) if len(classes[c]) <= 10]
        repeating = [c for c in coded if 1 < len(classes[c]) <= len(c.cells) / 3]
    # With just two rows, every column of numbers has two values, which then proves nothing.
    binary = [c for c in columns if len(classes[c]) == 2 and (len(c.cells) > 2 or c in worded)]
    possible = sorted({*binary, *repeating}, key=lambda column: column.number)
    if positive is not None:
        positive_key = _key(tidy(str(positive)))
        possible = [c for c in possible if positive_key in classes[c]] or possible

    named = [column for column in columns if fold(column.name) in LABEL_NAMES]
    has_x = any(fold(column.name) == "x" for column in columns)
    if not named and not has_x:  # beside an x, a y is more likely a coordinate
        named = [column for column in possible if fold(column.name) == "y"]
    found = named or possible
    if len(found) != 1:
        problem = "More than one column may hold" if found else "No column seems to hold"
        raise ValueError(
            f"{problem} the labels. Set the label option to the name or number of one of these: "
            f"{listed(found or columns, 40, 'or')}."
        )
    if others := [column for column in possible if column not in found]:
        notes.append(
            f"Took column {found[0]} for the labels because of its name, and not "
            f"{plural('column', others)}. The label option chooses another."
        )
    return found[0]


def read_labels(
    column: Column, positive: object, notes: list[str]
) -> tuple[NDArray[np.int_], tuple[str, str]]:
    """Return y, and the names of the negative and the positive class."""
    spellings: dict[_Key, list[str]] = {}
    for cell, _ in Counter(column.cells).most_common():
        if is_missing(cell):
            raise ValueError(
                f"{column.holds(cell)}, so a label is missing. Give it the name of a class, or "
                "delete the row."
            )
        spellings.setdefault(_key(cell), []).append(cell)
    keys = sorted(spellings, key=lambda key: (isinstance(key, str), key))  # numbers come first
    names = {key: _name(key, spellings[key][0]) for key in keys}
    notes += [
        f"Read the labels {listed(map(quote, cells))} as one class."
        for cells in spellings.values()
        if len(cells) > 1
    ]
    row_keys = [_key(cell) for cell in column.cells]
    counts = Counter(row_keys)
    tally = {key: f"{counts[key]:,} × {quote(names[key])}" for key in keys}
    if len(keys) == 1:
        raise ValueError(
            f"We need two classes, but column {column} has only one class: {tally[keys[0]]}. "
            "Add rows of another, or choose another column with the label option."
        )
    if positive is None and len(keys) > 2:
        rarest_key = min(keys, key=lambda key: counts[key])
        rarest = spellings[rarest_key][0]
        raise ValueError(
            f"We need two classes, but column {column} has {len(keys):,}: "
            f"{listed(tally.values())}. Set one against the rest with the positive option, "
            "choose another column with the label option, or correct a slip. "
            f"{column.holds(rarest)}, the rarest."
        )
    chosen = keys[1] if positive is None else _key(tidy(str(positive)))
    if chosen not in names:
        raise ValueError(
            f"Column {column} has no class {quote(str(positive))}. Set the positive option to "
            f"one of these: {listed(map(quote, names.values()), 40, 'or')}."
        )
    rest = [key for key in keys if key != chosen]
    if len(rest) > 1:
        others = listed(tally[key] for key in rest)
        notes.append(f"Set {quote(names[chosen])} against the rest: {others}.")
    negative = names[rest[0]] if len(rest) == 1 else f"not {names[chosen]}"
    return np.array([1 if key == chosen else -1 for key in row_keys]), (negative, names[chosen])


def _key(cell: str) -> _Key:
    """Return what makes two labels the same: 1 is +1 and 1.0, and Cat is cat."""
    value = value_of(cell)
    return fold(cell) if value is None else value


def _name(key: _Key, spelling: str) -> str:
    return str(int(key)) if isinstance(key, float) and key.is_integer() else str(spelling)


def _classes(column: Column) -> set[_Key]:
    """Return the different labels, or none for what is plainly measurements or sparse remarks."""
    if 2 * column.cells.count("") > len(column.cells):
        return set()
    keys = set()
    for cell in set(column.cells):
        key = _key(cell)
        if isinstance(key, float) and not key.is_integer():
            return set()
        if not is_missing(cell):
            keys.add(key)
    numbers = [key for key in keys if isinstance(key, float)]
    if len(keys) / 2 < len(numbers) < len(keys):  # measurements, with a few typing errors
        return set()
    return keys
