"""Run every benchmark, each in a process of its own with one thread, and print their tables."""

import os
import subprocess
import sys
from pathlib import Path

from kqteach import ONE_THREAD

RUNS = [
    "svm.py",
    "svm.py --large",
    "measures.py",
    "guarantee.py",
    "certify.py",
    "recommend.py",
    "calls.py",
    "playground.py",
    "lessons.py",
    "grading.py",
    "term.py",
]


def main():
    failed = False
    for run in RUNS:
        print(f"\n## {run}\n", flush=True)
        command = [sys.executable, *run.split()]
        failed |= subprocess.call(command, cwd=Path(__file__).parent, env=os.environ | ONE_THREAD)
    return failed


if __name__ == "__main__":
    sys.exit(main())
