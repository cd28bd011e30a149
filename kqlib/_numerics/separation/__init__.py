"""Decide exactly whether a polynomial can separate labelled points. Start at decide.py."""
