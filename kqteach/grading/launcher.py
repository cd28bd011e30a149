"""Start kernels, each in a process of its own.

Importing the libraries takes far longer than grading. So on Linux a fork server imports them
once, and each kernel is a fork of it. Elsewhere forking is unsafe or missing, and kernels start
afresh. So they do in a `sandbox`.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import psutil

import kqlib
import kqteach
from kqteach import ONE_THREAD
from kqteach.grading.examiner import preload, serve

CAN_FORK = sys.platform == "linux"
ENVIRONMENT = ONE_THREAD | {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "PIP_NO_INDEX": "1",  # or a `%pip install` in a notebook would change the instructor's Python
}
# A new Python could find another copy of these packages first. So they are loaded from the files
# that the grader itself uses. Of `kqteach.grading`, a kernel needs only a few modules, so its
# `__init__`, which would import all the others, is not run.
_SAME_PACKAGES = f"""
import importlib.util, sys, types
for name, file in {[("kqlib", kqlib.__file__), ("kqteach", kqteach.__file__)]!a}:
    spec = importlib.util.spec_from_file_location(name, file)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
sys.modules["kqteach.grading"] = types.ModuleType("kqteach.grading")
sys.modules["kqteach.grading"].__path__ = [{str(Path(__file__).parent)!a}]
"""


@dataclass(frozen=True)
class Child:
    """A kernel's process, and the grader's ends of its two pipes, which have no buffers."""

    process: psutil.Process
    requests: BinaryIO
    replies: BinaryIO


class Launcher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._fork_server: Any = None

    def start(self, home: Path) -> Child:
        """A kernel that works in `home`/work."""
        if sys.platform == "win32" or not CAN_FORK:
            return start_afresh(home, [], os.environ | ENVIRONMENT)
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        pipes = os.fdopen(requests, "wb", buffering=0), os.fdopen(replies, "rb", buffering=0)
        try:
            return Child(self._fork(home, [their_requests, their_replies]), *pipes)
        except BaseException:
            for pipe in pipes:
                pipe.close()
            raise
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def close(self) -> None:
        if self._fork_server:
            self._socket.close()
            self._fork_server.wait()

    def _fork(self, home: Path, pipes: list[int]) -> psutil.Process:
        with self._lock:
            if self._fork_server is None or self._fork_server.poll() is not None:
                self.close()
                self._socket, theirs = socket.socketpair()
                with theirs:
                    command = python_command("_fork_on_request()")
                    environment = os.environ | ENVIRONMENT
                    self._fork_server = _open(command, environment, theirs, subprocess.DEVNULL)
            socket.send_fds(self._socket, [bytes(home)], pipes)
            pid = self._socket.recv(100)
        if not pid:
            raise OSError("kqlib or IPython could not be imported")
        return psutil.Process(int(pid))


def start_afresh(home: Path, wrapper: list[str], environment: dict[str, str]) -> Child:
    """A kernel in a new Python. `wrapper` is the start of a command that runs another."""
    # Loading comes first, as in a fork, or a slow disk would use up the time of the first answer.
    calls = "preload(); _serve(sys.argv[1], os.dup(0), replies)"
    command = [*wrapper, *python_command(calls), str(home)]
    process = _open(command, environment, subprocess.PIPE, subprocess.PIPE)
    return Child(process, process.stdin, process.stdout)


def python_command(call: str) -> list[str]:
    """The command for a new Python that calls a function of this module."""
    # Standard output is kept for the replies alone, whatever a library prints on import.
    code = "import os; replies = os.dup(1); os.dup2(os.open(os.devnull, os.O_WRONLY), 1)\n"
    code += f"{_SAME_PACKAGES}\nfrom {__name__} import _fork_on_request, _serve, preload\n{call}"
    return [sys.executable, "-P", "-c", code]


def _open(command: list[str], environment: dict[str, str], stdin: Any, stdout: int) -> Any:
    return psutil.Popen(
        command,
        env=environment,
        start_new_session=True,  # only the grader gets Ctrl-C, and it ends the kernels itself
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        bufsize=0,
    )


def _fork_on_request() -> None:
    """Standard input is a socket. For each folder and two pipes on it, reply with a process id."""
    if sys.platform == "win32":  # never so; this tells mypy that os.fork exists below
        return
    grader = socket.socket(fileno=os.dup(0))
    preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that dead kernels leave no zombie processes
    while True:
        home, pipes, _, _ = socket.recv_fds(grader, 4096, 2)
        if not home:
            os._exit(0)
        pid = os.fork()
        if not pid:  # this is now the kernel, which gets a process group of its own
            os.setsid()
            grader.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _serve(os.fsdecode(home), *pipes)
        for pipe in pipes:
            os.close(pipe)
        grader.sendall(b"%d" % pid)


def _serve(home: str, requests: int, replies: int) -> NoReturn:
    """Be a kernel until the grader hangs up."""
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.set_inheritable(requests, False)
        os.set_inheritable(replies, False)
        os.environ.update(dict.fromkeys(["IPYTHONDIR", "TMPDIR", "TEMP", "TMP"], home))
        tempfile.tempdir = home
        os.chdir(Path(home, "work"))
        serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    finally:
        os._exit(1)
