"""Tables of words: class lists, and marks with comments."""

import csv
import io

import openpyxl
import pytest

from kqlib.tables import read_rows

TABLE = [["name", "id", "comment"], ["Lee, Zoë", "007", 'a; "b"\n1, 2'], ["Bo", "x", "fine"]]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_any_form(tmp_path, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([TABLE[0], ["", ""], *TABLE[1:]])
    (tmp_path / "a").write_bytes(text.getvalue().encode(encoding))
    assert read_rows(tmp_path / "a") == list(zip([1, 3, 4], TABLE))


def test_the_first_sheet_that_is_not_empty(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("class").append(["Ann", "007", 12])
    book.create_sheet("notes").append([1, 2])
    book.save(tmp_path / "a.xlsx")
    assert read_rows(tmp_path / "a.xlsx") == [(1, ["Ann", "007", "12"])]


def test_an_open_quote_takes_no_row_with_it(tmp_path):
    (tmp_path / "a.csv").write_text('name,id\n"Ann,1\nBo,2')
    with pytest.raises(ValueError, match=r"a\.csv\. Row 2 has a quote"):
        read_rows(tmp_path / "a.csv")
