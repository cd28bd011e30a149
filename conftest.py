"""Settings for all the tests, and for the kernels in which nbval runs the notebooks."""

import os
from pathlib import Path

os.environ["PYTHONSTARTUP"] = str(Path(__file__).parent / "tests" / "kernel_startup.py")
os.environ["TQDM_DISABLE"] = "1"  # on a slow machine, a progress bar would count as new output
for library in ("OMP", "OPENBLAS", "MKL"):  # the tests run in parallel already
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
