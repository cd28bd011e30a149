"""What the lessons call to check an exercise."""

from kqlib.course._checks import assert_correct, check, hint

__all__ = ["assert_correct", "check", "hint"]
