"""`kqlib grade`. Start reading at `batch`.

handins           finds them among the `files`, and `students` says whose they are
notebook          reads one, however it was saved
masters           the lessons with their tests, and which of them a hand-in is
statements, plan  pick the statements that each test needs
marking           runs a plan in a `kernel`, where `inside` does the work
launcher, guard   start the kernels' processes, and see that none is left behind
store             keeps marks for resuming, and writes the output
tables, pages     the CSV files and the HTML; `console` is what the command prints
"""

from kqteach.grading.batch import grade
from kqteach.grading.console import describe
from kqteach.grading.results import Settings

__all__ = ["Settings", "describe", "grade"]
