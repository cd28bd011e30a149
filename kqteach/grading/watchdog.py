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


class Watchdog:
    """Starts that process, and makes the scratch folder that it will remove."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="kqlib-"))
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, self.scratch],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,  # or Ctrl-C would end it before it has cleaned up
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def watch(self, pid: int) -> None:
        self._send(f"+{pid}")

    def forget(self, pid: int) -> None:
        self._send(f"-{pid}")

    def close(self) -> None:
        self._process.communicate()

    def _send(self, line: str) -> None:
        if self._process.stdin:
            self._process.stdin.write(f"{line}\n".encode())


def process_tree(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def kill_process_tree(process: psutil.Process) -> None:
    """Its process group is killed too: once a kernel has died, only that finds its children."""
    members = process_tree(process)
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    for member in members:
        with contextlib.suppress(psutil.Error):
            member.kill()


def _main(scratch: str) -> None:
    kernels: dict[int, psutil.Process] = {}
    for line in sys.stdin:
        sign, pid = line[0], int(line[1:])
        if sign == "-":
            kernels.pop(pid, None)
        else:
            with contextlib.suppress(psutil.Error):
                kernels[pid] = psutil.Process(pid)
    for kernel in kernels.values():
        kill_process_tree(kernel)
    psutil.wait_procs(list(kernels.values()), timeout=1)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _main(sys.argv[1])
