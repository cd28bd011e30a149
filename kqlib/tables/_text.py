"""Rows from a text file, whatever its encoding and separator."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set

import chardet

from kqlib.tables._cells import MAX_CELLS, Row, fold, require_small, sample, tidy
from kqlib.tables._findings import note
from kqlib.tables._numerals import is_number

_ENCODINGS = [
    *("ascii", "cp1252", "utf-8"),
    *("utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be"),
]
_NOT_TEXT = (
    "The file is neither an xlsx workbook nor text in UTF-8, UTF-16 or Windows-1252. "
    "Save it as xlsx without a password, or as CSV in UTF-8."
)


def decode(content: bytes) -> str:
    """Return the text, with every line ending in a plain line feed."""
    # UTF-8's byte order mark proves nothing: programs append Windows-1252 to files that have one.
    content = content.removeprefix(codecs.BOM_UTF8)
    unpadded = len(content.rstrip(b"\0")) or 1  # zero bytes that pad a file would mislead chardet
    found = chardet.detect(
        content, include_encodings=_ENCODINGS, max_bytes=unpadded, compat_names=False
    )
    # chardet names no encoding for a short file with a stray control character, such as the
    # Ctrl-Z with which old programs end a file. Whether it is text is decided below.
    encoding = found["encoding"] or "cp1252"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(_NOT_TEXT) from None

    is_windows = encoding == "cp1252" and not text.isascii()
    if re.search("[\x01-\x08]", text) or (is_windows and "\0" in text):
        raise ValueError(_NOT_TEXT)
    if is_windows:
        note("Read the text as Windows-1252. If letters look wrong, save it as UTF-8.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    filled = text.rstrip("\n\t ,;")  # a spreadsheet may save a million empty rows at the end
    text = filled + text[len(filled) :].partition("\n")[0]
    require_small(rows=text.count("\n") + 1)
    return text


def declared_separator(text: str) -> tuple[str, str]:
    """Return the separator of a first line such as `sep=;`, or "", and the rest of the text."""
    if declared := re.match(r'"?sep=([^"\n])"?[,;\t ]*\n', text, re.IGNORECASE):
        return declared[1], text[declared.end() :]
    return "", text


def text_rows(text: str, names: Set[str]) -> tuple[list[Row], str]:
    """Return the rows and the separator. As in Excel, a `sep=` line does not count as a row.

    names: the folded names that the header should hold, if they are known.
    """
    separator, text = declared_separator(text)
    lines = [line[:100_000] for line in text.split("\n")]
    separator = separator or _cuts_out_names(lines, names) or _cuts_out_numbers(lines)
    separator = separator or most_regular_separator(text, "\t;|, ")
    cell_count = len(text.split(maxsplit=MAX_CELLS)) if separator == " " else text.count(separator)
    require_small(cells=cell_count)
    rows: list[Row] = []
    try:
        for number, cells in enumerate(_split(io.StringIO(text), separator), start=1):
            require_small(columns=len(cells))
            if any(_has_unclosed_quote(cell, separator) for cell in cells if "\n" in cell):
                raise csv.Error
            rows.append(Row(number, [tidy(cell) for cell in cells]))
    except csv.Error:
        raise ValueError(
            f'Row {len(rows) + 1} has a cell that does not end. Close or remove its quote (").'
        ) from None
    return rows, separator


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":  # a leading # is part of the first name, as numpy.savetxt writes it
        lines = (re.sub("^# +", "#", line.replace("\t", " ").strip()) + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _has_unclosed_quote(cell: str, separator: str) -> bool:
    """Tell a stray quote, which takes in the rows below it, from a line break in a remark."""
    _, _, later_lines = cell.partition("\n")
    parts = later_lines.replace("\n", separator).split(separator)
    return len(parts) > 1 and any(is_number(part.strip()) for part in parts)


def _cells(line: str, separator: str) -> list[str]:
    return [tidy(cell) for cell in next(_split([line], separator), [])]


def _cuts_out_names(lines: list[str], names: Set[str]) -> str:
    """Return the first separator that cuts all the names out of one of the first lines."""
    for separator in "\t;|, " if names else "":
        if any(names <= set(map(fold, _cells(line, separator))) for line in lines[:20]):
            return separator
    return ""


def _cuts_out_numbers(lines: list[str]) -> str:
    """Return the first separator that cuts numbers out of most lines.

    csv.Sniffer looks only for regularity, so titles and decimal commas mislead it.
    """
    lines = [line[:10_000] for line in lines if re.search(r"\d", line)]
    lines = list(sample([line for line in lines if not line.startswith("#")] or lines))
    for separator in "\t;| ,":
        rows = [_cells(line, separator) for line in lines]
        if separator == " ":  # only where each comma can be a decimal comma
            rows = [row for row in rows if all(is_number(cell) for cell in row if "," in cell)]
        with_numbers = [row for row in rows if len(row) > 1 and any(map(is_number, row))]
        if with_numbers and len(with_numbers) >= len(lines) / 2:
            return separator
    return ""


def most_regular_separator(text: str, marks: str) -> str:
    """Return the first mark that cuts most rows into the same number of cells, two or more."""

    def rows_of_one_width(mark: str) -> int:
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=mark, skipinitialspace=True)
        widths = Counter(len(cells) for cells in reader if len(cells) > 1)
        return max(widths.values(), default=0)

    return max(marks, key=rows_of_one_width)
