"""A small process that outlives the grader, however that ends, and ends what it left running.

It is told "+PID" when a kernel starts and "-PID" when that is gone. When its input closes, it
kills the kernels that remain and removes the scratch folder. It runs as a script, without kqlib.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil


class Guard:
    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="kqlib-"))
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, self.scratch],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # Ctrl-C must not reach it
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def tell(self, pid: int, is_running: bool) -> None:
        if self._process.stdin:
            self._process.stdin.write(f"{'+' if is_running else '-'}{pid}\n".encode())

    def close(self) -> None:
        self._process.communicate()


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def kill_family(process: psutil.Process) -> None:
    """A kernel leads a process group, which still holds its children if it has died."""
    members = family(process)
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    for member in members:
        with contextlib.suppress(psutil.Error):
            member.kill()


def _main(scratch: str) -> None:
    kernels: dict[int, psutil.Process] = {}
    for line in sys.stdin:
        if line.startswith("-"):
            kernels.pop(int(line[1:]), None)
        else:
            with contextlib.suppress(psutil.Error):
                kernels[int(line)] = psutil.Process(int(line))
    for kernel in kernels.values():
        kill_family(kernel)
    psutil.wait_procs(list(kernels.values()), timeout=1)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _main(sys.argv[1])
