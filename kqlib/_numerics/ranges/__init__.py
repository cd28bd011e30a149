"""Bound a measure over a box of data sets, and search the box. Start at taylor.py."""
