"""How well does a kernel suit these labels? Three answers that need no training.

Each measure takes points X of shape (n, d), their labels y, and a kernel.
With kernel="precomputed", X is the Gram matrix.
"""

from kqlib.quality._csm import Scatter, csm, scatter
from kqlib.quality._fsm import fsm
from kqlib.quality._kta import kta

__all__ = ["Scatter", "csm", "fsm", "kta", "scatter"]
