"""The reader of users' files: bytes become rows, rows become columns, columns become a Dataset.

Each step appends a sentence to `notes` for whatever it leaves out or reinterprets. Messages speak
of "the label option" and the like, which suits a keyword argument and a command's flag alike.
"""
