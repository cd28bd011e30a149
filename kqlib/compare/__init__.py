"""Rank kernels on a data set, and test the ranking against the errors in the measurements.

Read `_compare.py` first: `compare_kernels` calls each of the other steps in turn.
"""

from kqlib.compare._command import compare_command as compare_command
from kqlib.compare._compare import compare_kernels
from kqlib.compare._layout import Block as Block
from kqlib.compare._layout import Heading as Heading
from kqlib.compare._layout import as_html as as_html
from kqlib.compare._noise import NoisyRanking
from kqlib.compare._result import Comparison
from kqlib.compare._result import summary as summary
from kqlib.compare._verdict import Verdict

__all__ = ["Comparison", "NoisyRanking", "Verdict", "compare_kernels"]
