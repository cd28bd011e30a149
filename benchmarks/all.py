"""Run every benchmark, each in a process of its own with one thread, and print their tables."""

import os
import subprocess
import sys
from pathlib import Path

RUNS = ["svm.py", "svm.py --large", "measures.py", "guarantee.py", "playground.py", "lessons.py"]


def main():
    one_thread = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
    failed = False
    for run in [*RUNS, "grading.py"]:
        print(f"\n## {run}\n", flush=True)
        command = [sys.executable, *run.split()]
        failed |= subprocess.call(command, cwd=Path(__file__).parent, env=os.environ | one_thread)
    return failed


if __name__ == "__main__":
    sys.exit(main())
