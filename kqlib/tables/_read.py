"""From a file to a Dataset."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from kqlib._inputs import require_count
from kqlib._words import plural
from kqlib.data import Dataset
from kqlib.tables._cells import MAX_BYTES, Column, find, require_small
from kqlib.tables._labels import find_label, read_labels
from kqlib.tables._layout import find_columns
from kqlib.tables._libsvm import is_libsvm, read_libsvm
from kqlib.tables._numerals import decimal_mark, read_numbers
from kqlib.tables._roles import error_table, find_features, is_error, pair_errors
from kqlib.tables._text import decode, text_rows
from kqlib.tables._workbook import workbook_rows

_ColumnNames = str | int | Iterable[str | int] | None


def read_table(
    path: str | PathLike[str],
    label: str | int | None = None,
    *,
    positive: str | float | None = None,
    ignore: _ColumnNames = None,
    keep: _ColumnNames = None,
    header: int | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read labelled points from a CSV, TSV, xlsx or LIBSVM file, one point to a row.

    Columns NAME_sigma and NAME_delta hold the errors of the column NAME. In the result, y is −1
    or +1, and `notes` tells of everything that was left out or reinterpreted. Where the file is
    ambiguous, a ValueError names the option that settles it. Give a column by its name or its
    number; rows and columns count from 1, as in a spreadsheet.

    label: the column that holds the classes.
    positive: the class that becomes +1, against all the others.
    ignore: a column, or a list of columns, to leave out.
    keep: a column, or a list of columns, to use as features though they look like IDs or errors.
    header: the row that names the columns, or 0 if none does.
    decimal: the decimal mark, "." or ",".
    sheet: the name of the sheet to read from a workbook.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "a.csv")
    ...     _ = path.write_text("width;fruit\\n7,1;apple\\n6,25;pear")
    ...     read_table(path, label="fruit")
    Dataset: 2 points (1 apple, 1 pear), 1 feature, labels from 'fruit' (+1 is pear)
      Read commas as decimal marks.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"The decimal option must be '.' or ',', not {decimal!r}.")
    if header is not None:
        require_count("header", header, 0)
    content = file_content(path)
    notes: list[str] = []
    if content.startswith(b"PK\x03\x04"):
        rows = workbook_rows(content, sheet, notes)
        separator = ""
    elif sheet is not None:
        raise ValueError("The file is not an xlsx workbook, so leave out the sheet option.")
    else:
        text = decode(content, notes)
        if is_libsvm(text):
            if label not in (None, "label") or header or decimal == ",":
                raise ValueError(
                    "The file is in LIBSVM's format, with the label first, no header and decimal "
                    "points. Leave out the label, header and decimal options."
                )
            return read_libsvm(text, positive, _as_list(ignore), notes)
        rows, separator = text_rows(text)

    columns = find_columns(rows, header, separator, notes)
    ignored = {find(columns, name, "ignore") for name in _as_list(ignore)}
    kept = {find(columns, name, "keep") for name in _as_list(keep)}
    given = set() if label is None else {find(columns, label, "label")}
    twice = (ignored & kept) | (given & ignored) | (given & kept)
    if twice:
        raise ValueError(f"Give column {twice.pop()} to only one of label, ignore and keep.")
    usable = _usable(columns, ignored, kept | given, notes)
    if given:
        labels = given.pop()
    else:
        free = [column for column in usable if column not in kept and not is_error(column)]
        labels = find_label(free or usable, positive, notes)
    usable.remove(labels)

    errors = pair_errors([column for column in usable if column not in kept], columns)
    error_columns = {column for pairs in errors.values() for column in pairs.values()}
    features = find_features(
        [column for column in usable if column not in error_columns],
        certain=kept.union(*errors.values()),  # a column that has an error is a feature too
        has_header=any(column.heading for column in columns),
        notes=notes,
    )
    if not features:
        raise ValueError(" ".join(["No column of numbers is left to be a feature.", *notes]))
    for pairs in errors.values():
        for owner in [owner for owner in pairs if owner not in features]:
            notes.append(f"Left out column {pairs.pop(owner)}, as {owner} is not a feature.")

    numeric = features + [column for pairs in errors.values() for column in pairs.values()]
    decimal = decimal or decimal_mark(numeric, separator, notes)
    values, rounding = read_numbers(numeric, decimal, notes)
    y, class_names = read_labels(labels, positive, notes)
    return Dataset(
        np.column_stack([values[column] for column in features]),
        y,
        tuple(str(column.name) for column in features),
        sigma=error_table("sigma", errors.get("sigma", {}), features, values, notes),
        delta=error_table("delta", errors.get("delta", {}), features, values, notes),
        class_names=class_names,
        label_name=str(labels.name),
        rounding=np.array([rounding[column] for column in features]),
        notes=tuple(notes),
    )


def file_content(path: str | PathLike[str]) -> bytes:
    if not isinstance(path, str | PathLike):
        raise ValueError(f"path must be the name of a file, not a {type(path).__name__}.")
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise ValueError(f"Cannot open {path}: {reason}. Check its name and folder.") from None
    require_small(size=len(content))
    if not content.strip():
        raise ValueError(f"{path} is empty. Save or export it again.")
    return content


def _as_list(names: _ColumnNames) -> list[str | int]:
    if names is None:
        return []
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _usable(
    columns: Sequence[Column], ignored: set[Column], wanted: set[Column], notes: list[str]
) -> list[Column]:
    """Leave out the ignored and the empty columns. Trailing separators make no column."""
    if asked := [column for column in columns if column in ignored]:
        notes.append(f"Left out {plural('column', asked, at_most=None)}, as asked.")
    blank = {column for column in columns if not any(column.cells)} - wanted - ignored
    last = max(column.number for column in columns if column.heading or column not in blank)
    if empty := [column for column in columns[:last] if column in blank]:
        notes.append(f"Left out the empty {plural('column', empty, at_most=None)}.")
    usable = [column for column in columns if column not in blank and column not in ignored]
    if not usable:
        raise ValueError("The ignore option leaves no columns. Name fewer in it.")
    return usable
