"""`kqlib compare FILE`: read a table, compare kernels on it, and print or write the result."""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from kqlib._inputs import Array
from kqlib._words import counted, listed, printable
from kqlib.compare._compare import compare_kernels
from kqlib.compare._json import as_json
from kqlib.compare._layout import Block, Heading, as_text
from kqlib.compare._result import Comparison, summary
from kqlib.data import Dataset
from kqlib.tables import read_table

MakeReport = Callable[[str, list[Block], Comparison], str]
"""From a title, a preface and a result to a page of HTML."""

_LISTED = 30  # features that are named in full


def compare_command(args: argparse.Namespace, make_report: MakeReport) -> None:
    """Run the command with the flags that `kqlib.cli` has parsed.

    The caller supplies `make_report` for --html, since plotting belongs to `kqlib.viz`, which
    imports this package.
    """
    try:
        _run(args, make_report)
    except ValueError as error:  # its message may quote control characters from the file
        raise ValueError(printable(str(error))) from None


def _run(args: argparse.Namespace, make_report: MakeReport) -> None:
    options = ("label", "positive", "ignore", "keep", "header", "decimal", "sheet")
    data = read_table(args.file, **{option: getattr(args, option) for option in options})
    report_path = None if args.html is None else _report_path(args.html, args.file)
    if args.sigma is not None:
        data = _with_errors(data, "sigma", args.sigma)
    if args.delta is not None:
        data = _with_errors(data, "delta", args.delta)
    preface = list(_preface(args.file, data))
    if not args.json:
        print(as_text(preface) + "\n", flush=True)

    result = compare_kernels(data, samples=args.samples, seed=args.seed)
    if args.json:
        print(json.dumps(as_json(args.file, data, result), allow_nan=False))
    else:
        print(as_text(summary(result)), flush=True)
        if not (result.noise or result.verdicts):
            print("\nTo test the winners against measurement error, add --sigma or --delta.")
        if any(verdict.witness is not None for verdict in result.verdicts.values()):
            print("\nTo get the data sets that overturn a winner, add --json.")

    if report_path:
        page = make_report(f"Kernels for {Path(args.file).name}", preface, result)
        report_path.write_text(page, encoding="utf-8")
        if not args.json:
            print(f"\nWrote {printable(args.html)}.")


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
    rounding = flag == "delta" and text == "rounding"
    if rounding:
        assert data.rounding is not None
        values = data.rounding
    else:
        values = _numbers(flag, text, len(data.feature_names))
    if np.all(values == values[0]):
        sizes = f"{values[0]:g} for every feature"
    else:
        each = [f"{value:g} for '{name}'" for name, value in zip(data.feature_names, values)]
        sizes = listed(each, _LISTED)
    instead = "" if getattr(data, flag) is None else ", instead of the file's own"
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
        forms = "one number"
        if d > 1:
            forms += f", or {d} with commas between them (one per feature)"
        if flag == "delta":
            forms += ", or the word rounding"
        raise ValueError(
            f"--{flag} takes {forms}, not '{text}'. Write each as 0 or more, with a "
            "decimal point, as in 0.05."
        )
    return values


def _preface(file: str, data: Dataset) -> Iterator[Block]:
    assert data.class_names is not None
    n, d = data.X.shape
    negative, positive = data.class_names
    yield Heading(f"Read {n:,} rows and {counted(d, 'feature')} from {file}")
    yield "Features: " + listed((f"'{name}'" for name in data.feature_names), _LISTED) + "."
    yield (
        f"Label column '{data.label_name}': {np.sum(data.y > 0):,} rows of '{positive}' "
        f"(positive) and {np.sum(data.y < 0):,} of '{negative}'."
    )
    yield from data.notes
