"""How well does a kernel suit these labels? Three answers that need no training.

Each measure takes points X of shape (n, d), their labels y, and a kernel.
With kernel="precomputed", X is the Gram matrix.

A measure has one file, in three parts: its formula (lessons 10 to 12), its derivative
(lesson 13), and the form in which it can be bounded over a box of data (lesson 14).
"""

from kqlib.quality._csm import Scatter, csm, scatter
from kqlib.quality._fsm import fsm
from kqlib.quality._kta import kta
from kqlib.quality._measure import Measure as Measure
from kqlib.quality._measure import definition_of as definition_of

__all__ = ["Scatter", "csm", "fsm", "kta", "scatter"]
