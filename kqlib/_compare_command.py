"""`kqlib compare FILE`: read a table, compare kernels on it, and print or write the result."""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kqlib._inputs import Array
from kqlib._words import counted, listed
from kqlib.data import Dataset, read_table
from kqlib.evaluation import compare_kernels
from kqlib.evaluation._json import as_json
from kqlib.evaluation._layout import Block, Heading, as_text, printable
from kqlib.evaluation._summary import blocks

_LISTED = 30  # features that are named in full


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, TSV, xlsx or LIBSVM, a point to a row")
    add = parser.add_argument_group(
        "reading (give a column by name, or by number from 1)"
    ).add_argument
    add("--label", metavar="COLUMN", help="the column of classes")
    add("--positive", metavar="CLASS", help="the class to set against all the others")
    add("--ignore", metavar="COLUMN", action="append", help="leave it out; may be repeated")
    add("--keep", metavar="COLUMN", action="append", help="use it as a feature; may be repeated")
    add("--header", metavar="ROW", type=int, help="the row that names the columns, or 0 for none")
    add("--decimal", metavar="MARK", help="the file's decimal mark: . or ,")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add = parser.add_argument_group("measurement error, in the file's units").add_argument
    add("--sigma", help="standard deviation: a number, or one per feature as in 0.1,0.5,0")
    add("--delta", help="largest error: likewise, or 'rounding' for half the last digit")
    add("--samples", metavar="N", type=int, default=100, help="noisy copies (default: 100)")
    add("--seed", metavar="N", type=int, default=0, help="for copies and folds (default: 0)")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON instead of the tables")
    add("--html", metavar="REPORT", help="also write a report with plots to this file")
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    try:
        _compare(args)
    except ValueError as error:  # it may quote the file
        raise ValueError(printable(str(error))) from None
    return 0


def _compare(args: argparse.Namespace) -> None:
    options = ("label", "positive", "ignore", "keep", "header", "decimal", "sheet")
    data = read_table(args.file, **{option: getattr(args, option) for option in options})
    target = None if args.html is None else _report_path(args.html, args.file)
    for flag in ("sigma", "delta"):
        if (text := getattr(args, flag)) is not None:
            data = _with_errors(data, flag, text)
    preface = list(_preface(args.file, data))
    if not args.json:
        _say(as_text(preface) + "\n")
    result = compare_kernels(data, samples=args.samples, seed=args.seed)
    if args.json:
        print(json.dumps(as_json(args.file, data, result), allow_nan=False))
    else:
        _say(as_text(blocks(result)))
        if not (result.noise or result.verdicts):
            _say("\nTo test the winners against measurement error, add --sigma or --delta.")
        if any(verdict.witness is not None for verdict in result.verdicts.values()):
            _say("\nTo get the data sets that overturn a winner, add --json.")
    if target:
        from kqlib.viz._report import report

        page = report(f"Kernels for {Path(args.file).name}", preface, result)
        target.write_text(page, encoding="utf-8")
        if not args.json:
            _say(f"\nWrote {printable(args.html)}.")


def _report_path(name: str, source: str) -> Path:
    """Refuse a bad path before the slow part."""
    try:
        path = Path(name).expanduser()
    except RuntimeError:  # the name starts with ~, but with no user's name
        path = Path(name)
    if path.exists() and path.samefile(Path(source).expanduser()):
        raise ValueError(f"--html {name} would overwrite the data. Choose another name.")
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"--html needs a file's name in a folder that exists, not '{name}'.")
    return path


def _with_errors(data: Dataset, flag: str, text: str) -> Dataset:
    """Put a flag's errors in place of the file's, with a note that shows how they were read."""
    if rounding := flag == "delta" and text == "rounding":
        assert data.rounding is not None
        values = data.rounding
    else:
        values = _numbers(flag, text, len(data.feature_names))
    if np.all(values == values[0]):
        sizes = f"{values[0]:g} for every feature"
    else:
        sizes = listed((f"{v:g} for '{f}'" for f, v in zip(data.feature_names, values)), _LISTED)
    instead = ", instead of the file's own" * (getattr(data, flag) is not None)
    note = f"Took {flag} from --{flag}{instead}: {sizes}."
    if rounding and np.any(values == 0.5):
        note += " For exact counts or codes, 0.5 is too much: give --delta a list, with 0 for them."
    cells = np.broadcast_to(values, data.X.shape)
    data = replace(data, sigma=cells) if flag == "sigma" else replace(data, delta=cells)
    return replace(data, notes=(*data.notes, note))


def _numbers(flag: str, text: str, d: int) -> Array:
    try:
        values = np.array([float(part) for part in re.split(r"\s*,\s*|\s+", text.strip())])
    except ValueError:
        values = np.array([])
    if len(values) not in (1, d) or not np.all((values >= 0) & np.isfinite(values)):
        forms = f", or {d} with commas between them (one per feature)" * (d > 1)
        forms += ", or the word rounding" * (flag == "delta")
        raise ValueError(
            f"--{flag} takes one number{forms}, not '{text}'. Write each as 0 or more, with a "
            "decimal point, as in 0.05."
        )
    return values


def _preface(file: str, data: Dataset) -> Iterator[Block]:
    assert data.class_names is not None
    (n, d), (negative, positive) = data.X.shape, data.class_names
    yield Heading(f"Read {n:,} rows and {counted(d, 'feature')} from {file}")
    yield "Features: " + listed((f"'{name}'" for name in data.feature_names), _LISTED) + "."
    yield (
        f"Label column '{data.label_name}': {np.sum(data.y > 0):,} rows of '{positive}' "
        f"(positive) and {np.sum(data.y < 0):,} of '{negative}'."
    )
    yield from data.notes


def _say(text: str) -> None:
    """Print, spelling out any character that the console's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
