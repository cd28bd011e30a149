"""LIBSVM's format: a label and then index:value pairs on each line, with zeros left unwritten."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file

from kqlib._words import plural
from kqlib.data import Dataset
from kqlib.tables._cells import Column, find, quote, require_small, sample
from kqlib.tables._labels import read_labels
from kqlib.tables._numerals import Number, parse, rounding


def is_libsvm(text: str) -> bool:
    """Say whether most lines are a label and pairs, so that one bad line is reported as such."""
    top = [line for line in _lines(text[:1_000_000]) if len(line.split(maxsplit=1)) > 1]
    # A label, or several with commas between them, and then the first index:value pair.
    start = re.compile(r"([+-]?[\w.]+([+-]\d+)?|[\d,]+)\s+(\d+|qid):[^\s:;,]+(,\d+)?(\s+\d+:|$)")
    lines = sample(top)
    matching = [line for line in lines if start.match(line)]
    return len(matching) > len(lines) / 2


def read_libsvm(
    text: str, positive: object, ignore: Sequence[str | int], notes: list[str]
) -> Dataset:
    lines = _lines(text)
    require_small(cells=text.count(":"))
    rows = [number for number, line in enumerate(lines, start=1) if line]
    try:
        X = _load("\n".join(lines))
    except (ValueError, OverflowError):
        raise _bad_line(lines) from None
    require_small(rows=X.shape[0], columns=X.shape[1])

    written: dict[int, list[Number]] = {}
    for index, cell in re.findall(r"\s\+?(\d+):(\S+)", "\n".join(lines)):
        if number := parse(cell, "."):
            written.setdefault(int(index), []).append(number)
    first = 0 if 0 in written else 1
    columns = [Column(i, f"feature {i}", (), ()) for i in range(first, first + X.shape[1])]
    ignored = {find(columns, name, "ignore") for name in ignore}
    features = [column for column in columns if column not in ignored]
    if not features:
        raise ValueError("The ignore option leaves no features. Name fewer columns in it.")
    if ignored:
        names = [column.number for column in columns if column in ignored]
        notes.append(f"Left out {plural('feature', names, at_most=None)}, as asked.")
    if "#" in text:
        notes.append("Left out the comments that follow #.")
    if any("qid:" in line for line in lines):
        notes.append("Left out the query IDs (qid).")
    labels = Column(1, "label", [line.split()[0] for line in lines if line], rows)
    y, class_names = read_labels(labels, positive, notes)
    return Dataset(
        X.toarray()[:, [column.number - first for column in features]],
        y,
        tuple(column.name for column in features),
        class_names=class_names,
        label_name=labels.name,
        rounding=np.array([rounding(written.get(column.number, ())) for column in features]),
        notes=tuple(notes),
    )


def _lines(text: str) -> list[str]:
    return [line.partition("#")[0].strip() for line in text.split("\n")]


def _load(text: str) -> Any:
    X, y = load_svmlight_file(io.BytesIO(text.encode()))
    if not (np.isfinite(X.data).all() and np.isfinite(y).all()):
        raise ValueError
    return X


def _bad_line(lines: list[str]) -> ValueError:
    """Find the first bad line by bisection, since scikit-learn does not say which it is."""
    low = 0
    high = len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            _load("\n".join(lines[low:middle]))
            low = middle
        except (ValueError, OverflowError):
            high = middle
    return ValueError(
        f"Row {low + 1} ({quote(lines[low])}) is not in LIBSVM's format like the others: a number "
        "for the label, then index:value pairs with rising indices and finite values. "
        "Correct it, or delete it."
    )
