"""The reader of users' files: bytes become rows, rows become columns, columns become a Dataset.

Read `_read.py` first: `read_table` calls each of the other steps in turn.

Each step appends a sentence to `notes` for whatever it leaves out or reinterprets. Messages speak
of "the label option" and the like, which suits a keyword argument and a command's flag alike.
"""

from kqlib.tables._read import read_table

__all__ = ["read_table"]
