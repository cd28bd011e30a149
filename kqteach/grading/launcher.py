"""Start kernels, each in a process of its own.

Importing the libraries takes far longer than grading. So on Linux one process imports them, and
each kernel is a fork of it. Elsewhere forking is unsafe or missing, and kernels start afresh.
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
        self._parent: subprocess.Popen[bytes] | None = None

    def start(self, home: Path) -> psutil.Process:
        """A kernel that connects as `home`/kernel.json says, and works in `home`/work."""
        if not CAN_FORK:
            return _python("_serve(sys.argv[1])", str(home), stdin=subprocess.DEVNULL)
        with self._lock:
            if self._parent is None or self._parent.poll() is not None:
                self.close()
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
                self._parent = _python("_fork_on_request()", **pipes)
            assert self._parent.stdin and self._parent.stdout
            self._parent.stdin.write(bytes(home) + b"\n")
            if pid := self._parent.stdout.readline():
                return psutil.Process(int(pid))
        raise OSError("kqlib or ipykernel could not be imported")

    def close(self) -> None:
        if self._parent:
            self._parent.communicate()


def _python(call: str, *arguments: str, **streams: Any) -> Any:
    code = f"{_SAME_PACKAGES}\nimport {__name__} as launcher; launcher.{call}"
    return psutil.Popen(
        [sys.executable, "-P", "-c", code, *arguments],
        env=os.environ | _ENVIRONMENT | ONE_THREAD,
        start_new_session=True,  # Ctrl-C is for the grader to answer
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **streams},
    )


def _fork_on_request() -> None:
    """For each folder on standard input, start a kernel there and reply with its process id."""
    if sys.platform == "win32":
        return
    replies, nowhere = os.dup(1), os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 1)
    import ipykernel.debugger
    import ipykernel.kernelapp  # noqa: F401

    from kqteach.grading.inside import warm_up

    warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead kernels need no collecting
    for line in sys.stdin.buffer:
        if pid := os.fork():
            os.write(replies, b"%d\n" % pid)
            continue
        os.setsid()
        os.close(replies)
        os.dup2(nowhere, 0)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _serve(os.fsdecode(line[:-1]))
    os._exit(0)


def _serve(home: str) -> NoReturn:
    try:
        from ipykernel.kernelapp import IPKernelApp

        os.environ.update(dict.fromkeys(["IPYTHONDIR", "TMPDIR", "TEMP", "TMP"], home))
        tempfile.tempdir = home
        os.chdir(Path(home, "work"))
        IPKernelApp.launch_instance(
            ["-f", str(Path(home, "kernel.json")), "--HistoryManager.enabled=False"],
            outstream_class=None,  # what is printed goes nowhere, at no cost
            parent_handle=0 if sys.platform == "win32" else os.getppid(),
        )
    finally:
        os._exit(1)
