"""The part that runs in the kernel, beside the student's code."""

import builtins
import gc
import getpass
import linecache
import os
import random
import sys
import threading
import traceback
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

import comm
import numpy as np
from IPython import get_ipython
from IPython.display import JSON

import kqlib
from kqlib.course import VISIBLE_SEED, all_exercises, find, watch_for_tampering
from kqteach.grading.results import Verdict

_MAX_FILE_BYTES = 200 * 10**6


def warm_up() -> None:
    """Import kqlib and every check, and spare the garbage collector all that is imported."""
    for name in kqlib.__all__:  # `import kqlib` alone loads none of them
        getattr(kqlib, name)
    all_exercises()
    gc.freeze()


class Examiner:
    """Each public method is one request from `marking`."""

    def __init__(self) -> None:
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if resource.getrlimit(resource.RLIMIT_FSIZE)[1] == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))
        self.folder, self.nowhere = Path.cwd(), Path(os.devnull).open("w", errors="replace")  # noqa: SIM115
        vars(sys).update(__stdout__=self.nowhere, __stderr__=self.nowhere)
        sys.path.append(str(self.folder))
        # Rich output and widgets do not leave the kernel either.
        shell: Any = get_ipython()
        shell.display_pub.publish = shell.display_pub.clear_output = lambda *_, **__: None
        comm.create_comm = comm.DummyComm
        warm_up()
        self._replaced_function = watch_for_tampering()
        self.threads = set(threading.enumerate())
        self.begin()

    def __call__(self, request: str, *arguments: Any) -> JSON:
        builtins.input = getpass.getpass = _no_input
        # IPython would keep a copy of all that is written to its own streams.
        with redirect_stdout(self.nowhere), redirect_stderr(self.nowhere):
            return JSON({"reply": getattr(self, request)(*arguments)})

    def begin(self) -> bool:
        """Forget the last test. Return False if it left something that only a restart undoes."""
        self.names: dict[str, Any] = {"__name__": "__main__"}
        os.chdir(self.folder)
        gc.collect()
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (for answers that use it)
        has_threads = not set(threading.enumerate()) <= self.threads
        return not (has_threads or self._replaced_function() or self.nowhere.closed)

    def step(self, code: str) -> str:
        """Run one of the student's statements. Return its error, if any."""
        error = _execute(code, self.names)
        return _printable(traceback.format_exception_only(error)[0][:300].strip()) if error else ""

    def test(self, exercises: list[str], script: list[tuple[str, str]], seed: int) -> Any:
        verdict = Verdict("correct")
        try:
            for name in exercises:
                if verdict.status == "correct":
                    verdict = self._judge(name, seed)
        except BaseException as error:
            verdict = Verdict("wrong", f"Your code raised `{type(error).__name__}`.")
        if verdict.status == "correct":
            verdict = self._follow(script)
        if altered := self._replaced_function():
            verdict = Verdict("wrong", f"Your code replaces `{altered}`, which the tests rely on.")
        return {key: _printable(text) for key, text in asdict(verdict).items()}

    def _judge(self, name: str, seed: int) -> Verdict:
        """Only what the visible check would show is passed on, and the name of a mistake."""
        if name not in self.names:
            return Verdict("wrong", f"`{name}` could not be defined.")
        exercise, answer = find(name), self.names[name]
        seen = exercise.judge(answer, VISIBLE_SEED)
        if seen.status != "correct":
            return Verdict(seen.status, seen.message, seen.mistake or "", seen.evidence)
        hidden = exercise.judge(answer, seed)
        if hidden.status == "correct":
            return Verdict("correct")
        if hidden.mistake:
            return Verdict("wrong", hidden.message, hidden.mistake)
        mistake = "It passes the visible check, but fails on other inputs"
        return Verdict("wrong", f"{mistake}. Look for a case that it does not cover.", mistake)

    def _follow(self, script: list[tuple[str, str]]) -> Verdict:
        """Run plain tests. An error's text could hold the expected value, so it is left out."""
        names, missing = {"__name__": "__main__"}, []
        for action, code in script:
            if action == "take" and code in self.names:
                names[code] = self.names[code]
            elif action == "take":
                names.pop(code, None)
                missing.append(code)
            elif error := _execute(code, names):
                if isinstance(error, NotImplementedError):
                    return Verdict("not attempted")
                if isinstance(error, NameError) and error.name in missing:
                    return Verdict("not attempted", f"`{error.name}` is not defined.")
                message = f"A {action} test failed with `{type(error).__name__}`."
                return Verdict("wrong", message, evidence=code if action == "visible" else "")
        return Verdict("correct")


def _execute(code: str, names: dict[str, Any]) -> BaseException | None:
    file = f"<statement {hash(code)}>"  # so that feedback can quote the line at fault
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    try:
        exec(compile(code, file, "exec"), names)
    except BaseException as error:
        return error
    return None


def _no_input(*_: Any, **__: Any) -> str:
    raise EOFError("Nobody is there to answer input() during grading.")


def _printable(text: str) -> str:
    return text[:4000].encode(errors="replace").decode()
