"""What the lessons call to check an exercise."""

# The names outside `__all__` are for the checks in solutions/src, for kqteach and for the command.
from kqlib.course import samples as samples
from kqlib.course import views as views
from kqlib.course._catalogue import all_exercises as all_exercises
from kqlib.course._catalogue import check_files as check_files
from kqlib.course._catalogue import find as find
from kqlib.course._checks import assert_correct, check, hint
from kqlib.course._exercise import HIDDEN_SEED as HIDDEN_SEED
from kqlib.course._exercise import VISIBLE_SEED as VISIBLE_SEED
from kqlib.course._exercise import Exercise as Exercise
from kqlib.course._exercise import Mistake as Mistake
from kqlib.course._exercise import Question as Question
from kqlib.course._feedback import Feedback as Feedback
from kqlib.course._outcome import Outcome as Outcome
from kqlib.course._outcome import Raised as Raised
from kqlib.course._outcome import call as call
from kqlib.course._saving import drop_live_widgets as drop_live_widgets
from kqlib.course._tampering import watch_for_tampering as watch_for_tampering
from kqlib.course._workspace import copy_course as copy_course
from kqlib.course._workspace import lab_command as lab_command
from kqlib.course._workspace import notebooks_folder as notebooks_folder
from kqlib.course.samples import Inputs as Inputs

__all__ = ["assert_correct", "check", "hint"]
