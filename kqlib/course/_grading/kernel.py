"""A Jupyter kernel in a scratch folder, with limits on its time and memory."""

import asyncio
import contextlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

import kqlib
from kqlib.course._grading.guard import Guard, family, kill_family
from kqlib.course._grading.results import Settings

_POLL, _START_SECONDS, _MAX_PROCESSES = 0.1, 120, 32
_ARGUMENTS = ["--IPKernelApp.outstream_class=None", "--HistoryManager.enabled=False"]
_ONE_THREAD = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
_START = f"""
import gc, sys
gc.disable()  # there is nothing to collect while importing, and looking takes time
sys.path += [{str(Path(kqlib.__file__).parents[1])!r}]
from kqlib.course._grading.inside import Examiner
examiner = Examiner()
gc.enable()
"""
_SILENT = logging.Logger(__name__, level=logging.CRITICAL + 1)


class EndedError(Exception):
    """The student's code ended the kernel: "timeout", "out of memory" or "crashed"."""


class NoKernelError(Exception):
    """No fault of the student's: the kernel did not start, or the batch is being stopped."""


class Kernel:
    """Starts when it is first called, and again after it has been ended."""

    def __init__(
        self, settings: Settings, files: dict[str, Path], guard: Guard, stop: threading.Event
    ) -> None:
        self._settings, self._files, self._guard, self._stop = settings, files, guard, stop
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)  # as ZeroMQ needs
        self._cleanup = contextlib.ExitStack()
        self._is_running = False

    def call(self, *request: Any) -> Any:
        """Call a method of `inside.Examiner`."""
        if not self._is_running:
            self._start()
        try:
            outputs = self._runner.run(self._run(f"examiner{request!r}", self._settings.seconds))
            return outputs[-1]["data"]["application/json"]["reply"]
        except (EndedError, CellExecutionError, DeadKernelError, LookupError) as error:
            self.end()
            raise error if isinstance(error, EndedError) else EndedError("crashed") from None

    def end(self) -> None:
        self._is_running = False
        self._cleanup.close()

    def close(self) -> None:
        self.end()
        self._runner.close()

    def _start(self) -> None:
        for _ in range(2):  # another program may have taken a port
            try:
                self._runner.run(self._launch())
                self._is_running = True
                return
            except (EndedError, CellExecutionError, RuntimeError, OSError) as error:
                self.end()
                reason = getattr(error, "evalue", error)
        raise NoKernelError(f"Python could not be started ({reason})")

    async def _launch(self) -> None:
        home = Path(tempfile.mkdtemp(dir=self._guard.scratch))
        self._cleanup.callback(shutil.rmtree, home, ignore_errors=True)
        (home / "work").mkdir()
        for name, path in self._files.items():
            (home / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, home / "work" / name)
        # With no kernel folders to search, "python3" is this interpreter.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        manager.log, manager.connection_file = _SILENT, str(home / "kernel.json")
        if sys.platform != "win32" and len(bytes(home)) < 90:  # the limit for a socket's path
            manager.transport, manager.ip = "ipc", str(home / "socket")
        notebook = new_notebook(cells=[new_code_cell()])
        self._client = NotebookClient(notebook, manager, log=_SILENT, record_timing=False)
        self._client.extra_arguments, self._client.startup_timeout = [*_ARGUMENTS], _START_SECONDS
        own = dict.fromkeys(["IPYTHONDIR", "TMPDIR", "TEMP", "TMP"], str(home))
        environment = os.environ | _ENVIRONMENT | dict.fromkeys(_ONE_THREAD, "1") | own
        await self._client.async_start_new_kernel(
            cwd=home / "work", env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        provisioner: Any = manager.provisioner
        self._process = psutil.Process(provisioner.pid)
        self._guard.tell(self._process.pid, is_running=True)
        self._cleanup.callback(lambda: self._runner.run(self._shut_down(manager)))
        await self._client.async_start_new_kernel_client()
        await self._run(_START, _START_SECONDS)

    async def _shut_down(self, manager: AsyncKernelManager) -> None:
        kill_family(self._process)
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        if self._client.kc:
            self._client.kc.stop_channels()
        with contextlib.suppress(RuntimeError, OSError):
            await manager.shutdown_kernel(now=True)
        self._guard.tell(self._process.pid, is_running=False)

    async def _run(self, code: str, seconds: float) -> list[Any]:
        """Time that the kernel spends waiting for a busy processor is not held against it."""
        cell = new_code_cell(code)
        task = asyncio.ensure_future(self._client.async_execute_cell(cell, 0, store_history=False))
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        before = self._usage()
        while not (await asyncio.wait([task], timeout=_POLL))[0]:
            if self._stop.is_set():
                raise NoKernelError("grading was stopped")
            now = self._usage()
            seconds -= now - before if now > before else _POLL
            before = now
            if seconds <= 0:
                raise EndedError("timeout")
        return task.result().outputs

    def _usage(self) -> float:
        """The processor time used so far. Raises if the kernel is dead or too large."""
        members, seconds, size = family(self._process), 0.0, 0
        for member in members:
            with contextlib.suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:2])
                size += member.memory_info().rss
        if size > self._settings.megabytes * 2**20 or len(members) > _MAX_PROCESSES:
            raise EndedError("out of memory")
        if not size:
            raise EndedError("crashed")
        return seconds
