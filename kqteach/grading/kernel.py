"""A Jupyter kernel in a scratch folder, with limits on its time and memory."""

import asyncio
import contextlib
import logging
import secrets
import shutil
import sys
import tempfile
import threading
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.asynchronous import AsyncKernelClient
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from kqteach.grading.guard import Guard, family, kill_family
from kqteach.grading.launcher import Launcher
from kqteach.grading.results import Settings

_POLL, _START_SECONDS, _MAX_PROCESSES = 0.1, 120, 32
_START = "from kqteach.grading.inside import Examiner; examiner = Examiner()"
_SILENT = logging.Logger(__name__, level=logging.CRITICAL + 1)


class EndedError(Exception):
    """The student's code ended the kernel: "timeout", "out of memory" or "crashed"."""


class NoKernelError(Exception):
    """No fault of the student's: the kernel did not start, or the batch is being stopped."""


@dataclass(frozen=True)
class Shared:
    """What the kernels of a batch have in common."""

    settings: Settings
    guard: Guard
    launcher: Launcher
    stop: threading.Event


class Kernel:
    """Starts when it is first called, and again after it has been ended."""

    def __init__(self, shared: Shared, files: dict[str, Path]) -> None:
        self._shared, self._files = shared, files
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)  # as ZeroMQ needs
        self._cleanup = contextlib.ExitStack()
        self._is_running = False

    def call(self, *request: Any) -> Any:
        """Call a method of `inside.Examiner`."""
        if not self._is_running:
            self._start()
        try:
            cell = self._runner.run(
                self._run(f"examiner{request!r}", self._shared.settings.seconds)
            )
            return cell.outputs[-1]["data"]["application/json"]["reply"]
        except (EndedError, CellExecutionError, LookupError) as error:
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
                self._runner.run(self._launch(self._make_home()))
                self._is_running = True
                return
            except (EndedError, CellExecutionError, OSError, psutil.Error) as error:
                self.end()
                reason = getattr(error, "evalue", error)
        raise NoKernelError(f"Python could not be started ({reason})")

    def _make_home(self) -> Path:
        home = Path(tempfile.mkdtemp(dir=self._shared.guard.scratch))
        self._cleanup.callback(shutil.rmtree, home, ignore_errors=True)
        (home / "work").mkdir()
        for name, path in self._files.items():
            (home / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, home / "work" / name)
        return home

    async def _launch(self, home: Path) -> None:
        channels = AsyncKernelClient(connection_file=str(home / "kernel.json"), log=_SILENT)
        channels.session.key, channels.allow_stdin = secrets.token_hex().encode(), False
        if sys.platform != "win32" and len(bytes(home)) < 90:  # the limit for a socket's path
            channels.transport, channels.ip = "ipc", str(home / "socket")
        channels.write_connection_file()
        self._process = self._shared.launcher.start(home)
        self._cleanup.callback(lambda: self._runner.run(self._shut_down(channels)))
        self._shared.guard.tell(self._process.pid, is_running=True)
        channels.start_channels(stdin=False, hb=False, control=False)
        await self._within_limits(channels.wait_for_ready(), _START_SECONDS)
        notebook = new_notebook(cells=[new_code_cell()])
        self._client = NotebookClient(notebook, log=_SILENT, record_timing=False)
        self._client.kc = channels
        await self._run(_START, _START_SECONDS)

    async def _shut_down(self, channels: AsyncKernelClient) -> None:
        kill_family(self._process)
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        channels.context.destroy(linger=0)
        psutil.wait_procs([self._process], timeout=5)
        self._shared.guard.tell(self._process.pid, is_running=False)

    async def _run(self, code: str, seconds: float) -> Any:
        running = self._client.async_execute_cell(new_code_cell(code), 0, store_history=False)
        return await self._within_limits(running, seconds)

    async def _within_limits(self, work: Awaitable[Any], seconds: float) -> Any:
        """Computing and sleeping count as time. Waiting for a busy processor does not."""
        task, before = asyncio.ensure_future(work), None
        while not (await asyncio.wait([task], timeout=_POLL))[0]:
            if self._shared.stop.is_set():
                raise NoKernelError("grading was stopped")
            now = self._usage()
            seconds -= now - before if before is not None and now > before else _POLL
            before = now
            if seconds <= 0:
                raise EndedError("timeout")
        return task.result()

    def _usage(self) -> float:
        """The processor time used so far. Raises if the kernel is dead or too large."""
        members, seconds, size = family(self._process), 0.0, 0
        for member in members:
            with contextlib.suppress(psutil.Error):
                seconds += sum(member.cpu_times()[:2])
                size += member.memory_info().rss
        if size > self._shared.settings.megabytes * 2**20 or len(members) > _MAX_PROCESSES:
            raise EndedError("out of memory")
        if not size:
            raise EndedError("crashed")
        return seconds
