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
from kqteach.grading.results import MAX_TEXT, ExerciseVerdict

_MAX_FILE_BYTES = 200 * 10**6


def preload() -> None:
    """Load kqlib and the checks. Freezing them keeps each later garbage collection quick."""
    for name in kqlib.__all__:  # `import kqlib` alone loads none of them
        getattr(kqlib, name)
    all_exercises()
    gc.freeze()


class Examiner:
    """Each public method is one request from `marking`."""

    def __init__(self) -> None:
        _limit_files()
        self.folder = Path.cwd()
        sys.path.append(str(self.folder))
        self.devnull = Path(os.devnull).open("w", errors="replace")  # noqa: SIM115
        vars(sys).update(__stdout__=self.devnull, __stderr__=self.devnull)
        # Like printed text, rich output and widgets are discarded inside the kernel.
        shell: Any = get_ipython()
        shell.display_pub.publish = _do_nothing
        shell.display_pub.clear_output = _do_nothing
        comm.create_comm = comm.DummyComm
        preload()
        self._replaced_function = watch_for_tampering()
        self.threads = set(threading.enumerate())
        self.begin()

    def __call__(self, request: str, *arguments: Any) -> JSON:
        # ipykernel puts its own versions of these two back before every request.
        builtins.input = getpass.getpass = _no_input
        # IPython would keep a copy of all that is written to its own streams.
        with redirect_stdout(self.devnull), redirect_stderr(self.devnull):
            reply = getattr(self, request)(*arguments)
            return JSON({"reply": reply})

    def begin(self) -> bool:
        """Forget the last test. Return False if it left something that only a restart undoes."""
        self.names: dict[str, Any] = {"__name__": "__main__"}
        os.chdir(self.folder)
        gc.collect()
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002 (for answers that use it)
        new_threads = set(threading.enumerate()) - self.threads
        return not (new_threads or self._replaced_function() or self.devnull.closed)

    def step(self, code: str) -> str:
        """Run one of the student's statements. Return its error, if any."""
        error = _execute(code, self.names)
        if error is None:
            return ""
        description = traceback.format_exception_only(error)[0]
        return _printable(description[:300].strip())

    def test(self, exercises: list[str], script: list[tuple[str, str]], seed: int) -> Any:
        """Judge the answers that the steps defined. Return the fields of an `ExerciseVerdict`."""
        verdict = ExerciseVerdict("correct")
        try:
            for name in exercises:
                if verdict.status == "correct":
                    verdict = self._judge(name, seed)
        except BaseException as error:
            verdict = ExerciseVerdict("wrong", f"Your code raised `{type(error).__name__}`.")
        if verdict.status == "correct":
            verdict = self._run_script(script)
        replaced = self._replaced_function()
        if replaced:
            verdict = ExerciseVerdict(
                "wrong", f"Your code replaces `{replaced}`, which the tests rely on."
            )
        fields = asdict(verdict).items()
        return {key: _printable(v) if isinstance(v, str) else v for key, v in fields}

    def _judge(self, name: str, seed: int) -> ExerciseVerdict:
        """Only what the visible check would show is passed on, and the name of a mistake."""
        if name not in self.names:
            return ExerciseVerdict("wrong", f"`{name}` could not be defined.")
        exercise = find(name)
        answer = self.names[name]
        visible = exercise.judge(answer, VISIBLE_SEED)
        if visible.status != "correct":
            return ExerciseVerdict(
                visible.status, visible.message, visible.mistake or "", visible.evidence
            )
        hidden = exercise.judge(answer, seed)
        if hidden.status == "correct":
            return ExerciseVerdict("correct")
        if hidden.mistake:
            return ExerciseVerdict("wrong", hidden.message, hidden.mistake)
        mistake = "It passes the visible check, but fails on other inputs"
        return ExerciseVerdict(
            "wrong", f"{mistake}. Look for a case that it does not cover.", mistake
        )

    def _run_script(self, script: list[tuple[str, str]]) -> ExerciseVerdict:
        """Run plain tests. An error's text could hold the expected value, so it is left out."""
        names = {"__name__": "__main__"}
        missing = []
        for action, code in script:
            if action == "take" and code in self.names:
                names[code] = self.names[code]
            elif action == "take":
                names.pop(code, None)
                missing.append(code)
            elif error := _execute(code, names):
                if isinstance(error, NotImplementedError):
                    return ExerciseVerdict("not attempted")
                if isinstance(error, NameError) and error.name in missing:
                    return ExerciseVerdict("not attempted", f"`{error.name}` is not defined.")
                message = f"A {action} test failed with `{type(error).__name__}`."
                evidence = code if action == "visible" else ""
                return ExerciseVerdict("wrong", message, evidence=evidence)
        return ExerciseVerdict("correct")


def _limit_files() -> None:
    """No core dumps, and no file large enough to fill the disk. Windows has no such limits."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        _, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (_MAX_FILE_BYTES, _MAX_FILE_BYTES))


def _execute(code: str, names: dict[str, Any]) -> BaseException | None:
    # Tracebacks look lines up in linecache. With the code there, feedback can quote a faulty line.
    file = f"<statement {hash(code)}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    try:
        exec(compile(code, file, "exec"), names)
    except BaseException as error:
        return error
    return None


def _do_nothing(*_: Any, **__: Any) -> None:
    pass


def _no_input(*_: Any, **__: Any) -> str:
    raise EOFError("Nobody is there to answer input() during grading.")


def _printable(text: str) -> str:
    """Cut short, and without lone surrogates, which cannot be written as UTF-8."""
    return text[:MAX_TEXT].encode(errors="replace").decode()
