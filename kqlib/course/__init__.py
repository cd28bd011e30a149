"""What the lessons call to check an exercise. The names outside `__all__` are for kqteach."""

from kqlib.course._checks import assert_correct, check, hint
from kqlib.course._exercise import HIDDEN_SEED as HIDDEN_SEED
from kqlib.course._exercise import VISIBLE_SEED as VISIBLE_SEED
from kqlib.course._exercises import all_exercises as all_exercises
from kqlib.course._exercises import find as find
from kqlib.course._saving import drop_live_widgets as drop_live_widgets
from kqlib.course._tampering import watch_for_tampering as watch_for_tampering
from kqlib.course._workspace import notebooks_folder as notebooks_folder

__all__ = ["assert_correct", "check", "hint"]
