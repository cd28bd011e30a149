"""Rows from a text file, whatever its encoding and separator."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator

from kqlib.data._table.cells import MAX_CELLS, Row, quote, require_small, sample, tidy
from kqlib.data._table.numerals import is_number

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(content: bytes, notes: list[str]) -> str:
    """Return the text, with every line ending in a plain line feed."""
    try:
        text = content.decode(_unicode_encoding(content))
        garbled = False
    except UnicodeDecodeError:
        text = content.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
        garbled = "\ufffd" in text or "\0" in text
        notes.append("Read the text as Windows-1252. If letters look wrong, save it as UTF-8.")
    if garbled or re.search("[\x01-\x08]", text):
        raise ValueError(
            "The file is neither an xlsx workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as xlsx without a password, or as CSV in UTF-8."
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n\t ,;")
    require_small(rows=text.count("\n") + 1)
    return text


def _unicode_encoding(content: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if content.startswith(mark):
            return encoding
    even, odd = content[0:1000:2], content[1:1000:2]  # in UTF-16, half of each digit is a zero byte
    if abs(even.count(0) - odd.count(0)) > len(even) / 2:
        return "utf-16-be" if even.count(0) > odd.count(0) else "utf-16-le"
    return "utf-8-sig"


def text_rows(text: str) -> tuple[list[Row], str]:
    """Return the rows and the separator. As in Excel, a `sep=` line does not count as a row."""
    if declared := re.match(r'"?sep=([^"\n])"?[,;\t ]*\n', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    cuts = len(text.split(maxsplit=MAX_CELLS)) if separator == " " else text.count(separator)
    require_small(cells=cuts)
    rows: list[Row] = []
    try:
        for number, cells in enumerate(_split(io.StringIO(text), separator), start=1):
            require_small(columns=len(cells))
            if any(_swallowed_rows(cell, separator) for cell in cells if "\n" in cell):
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


def _swallowed_rows(cell: str, separator: str) -> bool:
    """Tell a stray quote, which takes in the rows below it, from a line break in a remark."""
    parts = cell.partition("\n")[2].replace("\n", separator).split(separator)
    return len(parts) > 1 and any(is_number(part.strip()) for part in parts)


def _separator(text: str) -> str:
    """Return the first separator that cuts numbers out of most lines.

    csv.Sniffer looks only for regularity, so titles and decimal commas mislead it.
    """
    lines = [line[:10_000] for line in text.split("\n") if re.search(r"\d", line)]
    if not lines:
        raise ValueError("The file holds no numbers. It needs one row for each point.")
    lines = list(sample(lines))
    for separator in "\t;| ,":
        rows = [[tidy(cell) for cell in next(_split([line], separator))] for line in lines]
        if separator == " ":  # only where each comma can be a decimal comma
            rows = [row for row in rows if all(is_number(cell) for cell in row if "," in cell)]
        if 2 * sum(len(row) > 1 and any(map(is_number, row)) for row in rows) >= len(lines):
            return separator
    raise ValueError(
        f"Found no labels and plain numbers in lines such as {quote(lines[0])}. Put commas, "
        "semicolons, tabs or spaces between the cells, and no units beside the numbers. "
        "For another separator, add a first line such as sep=:"
    )
