"""Start kernels, each in a process of its own.

Importing the libraries takes far longer than grading. So on Linux a fork server imports them
once, and each kernel is a fork of it. Elsewhere forking is unsafe or missing, and kernels start
afresh.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, NoReturn

import psutil

import kqlib
import kqteach
from kqteach import ONE_THREAD
from kqteach.grading.examiner import preload

CAN_FORK = sys.platform == "linux"
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
# A new Python could find another copy of these packages first, and would mark with its checks. So
# they are loaded from the files that the grader itself uses.
_SAME_PACKAGES = f"""
import importlib.util, sys
for name, file in {[("kqlib", kqlib.__file__), ("kqteach", kqteach.__file__)]!a}:
    spec = importlib.util.spec_from_file_location(name, file)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
"""


class Launcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._fork_server: subprocess.Popen[bytes] | None = None

    def start(self, home: Path) -> psutil.Process:
        """A kernel that connects as `home`/kernel.json says, and works in `home`/work."""
        if not CAN_FORK:
            return _python("_serve(sys.argv[1])", str(home), stdin=subprocess.DEVNULL)
        with self._lock:
            if self._fork_server is None or self._fork_server.poll() is not None:
                self.close()
                self._fork_server = _python(
                    "_fork_on_request()", stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            assert self._fork_server.stdin and self._fork_server.stdout
            self._fork_server.stdin.write(bytes(home) + b"\n")
            pid = self._fork_server.stdout.readline()
            if pid:
                return psutil.Process(int(pid))
        raise OSError("kqlib or ipykernel could not be imported")

    def close(self) -> None:
        if self._fork_server:
            self._fork_server.communicate()


def _python(call: str, *arguments: str, stdin: int, stdout: int = subprocess.DEVNULL) -> Any:
    """Start a new Python that calls a function of this module."""
    code = f"{_SAME_PACKAGES}\nimport {__name__} as launcher; launcher.{call}"
    return psutil.Popen(
        [sys.executable, "-P", "-c", code, *arguments],
        env=os.environ | _ENVIRONMENT | ONE_THREAD,
        start_new_session=True,  # only the grader gets Ctrl-C, and it ends the kernels itself
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        bufsize=0,
    )


def _fork_on_request() -> None:
    """For each folder on standard input, start a kernel there and reply with its process id."""
    if sys.platform == "win32":  # never so; this tells mypy that os.fork exists below
        return
    # Standard output is kept for the replies alone, whatever a library prints on import.
    replies = os.dup(sys.stdout.fileno())
    devnull = os.open(os.devnull, os.O_RDWR)
    os.dup2(devnull, sys.stdout.fileno())
    import ipykernel.debugger
    import ipykernel.kernelapp  # noqa: F401

    preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead kernels leave no zombie processes
    for line in sys.stdin.buffer:
        pid = os.fork()
        if pid:
            os.write(replies, b"%d\n" % pid)
            continue
        # This is now the kernel. It gets its own process group, and none of the server's pipes.
        os.setsid()
        os.close(replies)
        os.dup2(devnull, sys.stdin.fileno())
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _serve(os.fsdecode(line.removesuffix(b"\n")))
    os._exit(0)


def _serve(home: str) -> NoReturn:
    """Be a Jupyter kernel until killed."""
    try:
        from ipykernel.kernelapp import IPKernelApp

        os.environ.update(dict.fromkeys(["IPYTHONDIR", "TMPDIR", "TEMP", "TMP"], home))
        tempfile.tempdir = home
        os.chdir(Path(home, "work"))
        IPKernelApp.launch_instance(
            ["-f", str(Path(home, "kernel.json")), "--HistoryManager.enabled=False"],
            outstream_class=None,  # what is printed is not sent to the grader
            parent_handle=0 if sys.platform == "win32" else os.getppid(),
        )
    finally:
        os._exit(1)
