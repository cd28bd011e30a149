"""The reader of users' files: bytes become rows, rows become columns, columns become a Dataset.

Read `_read.py` first: `read_table` calls each of the other steps in turn. `read_rows` stops
at the rows, for the tables that an instructor keeps.

Each step appends a sentence to `notes` for whatever it leaves out or reinterprets. Messages speak
of "the label option" and the like, which suits a keyword argument and a command's flag alike.
"""

from kqlib.tables._cells import Row as Row
from kqlib.tables._cells import fold as fold
from kqlib.tables._numerals import value_of as value_of
from kqlib.tables._read import read_table
from kqlib.tables._rows import read_rows as read_rows

__all__ = ["read_table"]
