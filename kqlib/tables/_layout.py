"""Find the table among the rows: titles, then a header, units, the data, and totals or remarks."""

import re
from collections import Counter
from itertools import zip_longest

from kqlib._words import plural
from kqlib.tables._cells import (
    Column,
    Row,
    fold,
    is_missing,
    quote,
    require_small,
    sample,
)
from kqlib.tables._labels import LABEL_NAMES
from kqlib.tables._numerals import is_number
from kqlib.tables._roles import is_id_name

_UNIT = re.compile(
    r"|[-–—]|[(\[].*[)\]]|\S{0,4}[%°/²³^]\S{0,4}|[kcdmµμunM]?([mgslLVAWNJK]|Pa|Hz|mol)[23]?"
    r"|h|min|days?|years?|deg|rad|ppm|mmHg|units?"
)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|avg|median):?")


class _Body:
    """What the rows of data look like, judged from the lower half of the file."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self._texts: dict[int, Counter[str]] = {}
        with_numbers = [row for row in rows if any(map(is_number, row.cells))]
        typical = [row.cells for row in sample(with_numbers)]
        columns = list(enumerate(zip_longest(*typical, fillvalue="")))
        # The indices of the columns in which at least half the cells are filled, or are numbers.
        self.filled = [j for j, cells in columns if 2 * sum(map(bool, cells)) >= len(cells)]
        self.numeric = [j for j, cells in columns if 2 * sum(map(is_number, cells)) >= len(cells)]
        self.textual = sorted(set(self.filled) - set(self.numeric))
        if not self.numeric:
            raise ValueError("Found no column of plain numbers. The file needs one row per point.")

    def has_number(self, row: Row) -> bool:
        return any(is_number(row.at(j)) for j in self.numeric)

    def spanned_by(self, row: Row) -> bool:
        """Say whether the row fills most of the columns, as a header does and a title does not."""
        return 2 * sum(bool(row.at(j)) for j in self.filled) > len(self.filled)

    def is_typical(self, row: Row) -> bool:
        numbers = sum(is_number(row.at(j)) for j in self.numeric)
        return self.spanned_by(row) and 2 * numbers > len(self.numeric)

    def recurs(self, row: Row, j: int) -> bool:
        """Say whether a row with numbers has the same text in this column, as labels do."""
        if j not in self._texts:
            self._texts[j] = Counter(fold(r.at(j)) for r in self.rows if self.has_number(r))
        own_count = 1 if self.has_number(row) else 0  # the row itself is no recurrence
        return bool(row.at(j)) and self._texts[j][fold(row.at(j))] > own_count

    def may_be_data(self, row: Row) -> bool:
        """Recognise even a damaged row of data, which must be reported and not skipped."""
        return (
            self.has_number(row)
            or all(row.at(j) and is_missing(row.at(j)) for j in self.numeric)
            or any(self.recurs(row, j) for j in self.textual)
        )


def find_columns(
    rows: list[Row], header: int | None, separator: str, notes: list[str]
) -> list[Column]:
    """Return the columns of the table, without the rows around it."""
    rows = [row for row in rows if any(row.cells)]
    body = _Body(rows)
    names = _find_header(rows, body) if header is None else _given_header(rows, header)
    if names:
        start = rows.index(names)
    else:
        start = next((i for i, row in enumerate(rows) if header == 0 or body.may_be_data(row)), 0)
        notes.append("Read no header, so the columns are named by their numbers.")
    if start:
        notes.append(f"Left out {plural('row', rows[:start])} above the table.")
    data = rows[start + 1 :] if names else rows[start:]

    units = Row(0, [])
    if names and data and not body.may_be_data(data[0]):
        units = data.pop(0)
        notes.append(f"Left out row {units}, taken for units.")
    end = len(data)
    while end and _is_footer(data[end - 1], body):
        end -= 1
    if data[end:]:
        notes.append(f"Left out {plural('row', data[end:])} below the table.")
    data = data[:end]
    if not data:
        raise ValueError("No rows of data lie below the header. Check the header option.")
    numbers = [row.number for row in data]
    if empty := sorted(set(range(numbers[0], numbers[-1])) - set(numbers)):
        notes.append(f"Left out the empty {plural('row', empty)}.")

    headings = _headings(names, data, separator, notes) if names else []
    require_small(rows=len(data), columns=max(len(row.cells) for row in data))
    table = zip_longest(*(row.cells for row in data), fillvalue="")
    return [
        Column(j + 1, heading or "", cells or [""] * len(data), numbers, units.at(j))
        for j, (heading, cells) in enumerate(zip_longest(headings, table))
    ]


def _given_header(rows: list[Row], header: int) -> Row | None:
    names = next((row for row in rows if row.number == header), None)
    if header and not names:
        raise ValueError(
            f"Row {header} is empty. Set the header option to the row that names the columns, "
            "counting from 1, or to 0 if none does."
        )
    return names


def _find_header(rows: list[Row], body: _Body) -> Row | None:
    start = next((i for i, row in enumerate(rows) if body.is_typical(row)), 0)
    first = rows[start]
    above = [row for row in rows[:start] if body.spanned_by(row)]
    candidates = [row for row in above if not body.may_be_data(row)]

    # Names can be numbers, such as years or wavelengths, and then the header looks like data.
    for row in [*filter(body.may_be_data, above), first]:
        if any(fold(c) in LABEL_NAMES and not body.recurs(row, j) for j, c in enumerate(row.cells)):
            return row
    if not candidates:
        if above or _may_be_header(first, rows[start + 1 :], body):
            row = above[-1] if above else first
            raise ValueError(
                f"Row {row} may hold names or data. Set the header option to {row.number} if it "
                "names the columns, or to 0 if no row does."
            )
        return None

    scores = [_header_score(row, first, body) for row in candidates]
    top = max(scores)
    best = [row for row, score in zip(candidates, scores) if score == top]
    if len(best) > 1:
        raise ValueError(
            f"Each of {plural('row', best)} may name the columns. Set the header option to the "
            "number of the one that does."
        )
    return best[0]


def _header_score(row: Row, first: Row, body: _Body) -> tuple[int, ...]:
    """How much a row looks like the header. Each entry only breaks ties in those before it."""
    is_comment = bool(re.match(r"#.", row.cells[0]))
    is_units = all(_UNIT.fullmatch(row.at(j)) for j in body.numeric)
    names = {row.at(j) for j in body.filled} - {"", "-"}
    # The first column may hold row numbers, which often have no name.
    later_names = {row.at(j) for j in body.filled if j > 0} - {"", "-"}
    is_as_wide = len(row.cells) == len(first.cells)
    names_a_label = any(fold(cell) in LABEL_NAMES for cell in row.cells)
    return not is_comment, len(later_names), not is_units, len(names), is_as_wide, names_a_label


def _may_be_header(first: Row, rest: list[Row], body: _Body) -> bool:
    """Say whether a row of numbers may yet be a header."""
    counts = [cell for cell in first.cells if cell.isdigit()]
    if len(counts) > 2 and counts == [str(i) for i in range(len(counts))]:  # as pandas names them
        return True
    for j, cell in enumerate(first.cells):
        is_word = re.search(r"[^\W\d]", cell) and not is_number(cell) and not is_missing(cell)
        if is_word and not body.recurs(first, j):
            # A word that appears only here is a name if it stands above numbers or above classes.
            if j in body.numeric:
                return True
            distinct = len({row.at(j) for row in rest})
            if 1 < distinct <= len(rest) / 2:
                return True
    return False


def _is_footer(row: Row, body: _Body) -> bool:
    j, text = next((j, cell) for j, cell in enumerate(row.cells) if cell)
    if _SUMMARY.fullmatch(fold(text)) or (text.startswith("#") and not body.is_typical(row)):
        return not body.recurs(row, j)
    fills_the_columns = [j for j, cell in enumerate(row.cells) if cell] == body.filled
    return not (fills_the_columns or body.may_be_data(row))


def _has_row_names(headings: list[str], data: list[Row]) -> bool:
    """Recognise R's write.table, which starts each row but the header with its number or name."""
    firsts = [row.cells[0] for row in data]
    return (
        all(len(row.cells) == len(headings) + 1 and row.cells[-1] for row in data)
        and not is_id_name(headings[0])
        and len(set(firsts)) == len(firsts)
        and all(cell == str(i) or not is_number(cell) for i, cell in enumerate(firsts, start=1))
    )


def _headings(names: Row, data: list[Row], separator: str, notes: list[str]) -> list[str]:
    """Return the names, after checking that they line up with the cells."""
    headings = [re.sub(r"^# ?(?=\w)", "", names.cells[0]), *names.cells[1:]]
    width = len(headings)
    if separator in ("\t", " ") and _has_row_names(headings, data):
        notes.append("The header is one name short: took column 1 for row names, as R writes them.")
        return ["", *headings]
    uneven = [
        row
        for row in data
        if any(row.cells[width:]) or (separator == " " and len(row.cells) < width)
    ]
    if uneven:
        raise ValueError(
            f"Row {uneven[0]} has {len(uneven[0].cells)} cells, but the header, row {names}, has "
            f"{width}. Give each column one name and one cell, and put double quotes around any "
            f"that holds the separator {quote(separator)}."
        )
    return headings
