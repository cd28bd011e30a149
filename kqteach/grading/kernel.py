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

from kqteach.grading.launcher import Launcher
from kqteach.grading.results import MEGABYTE, Settings
from kqteach.grading.watchdog import Watchdog, kill_process_tree, process_tree

_POLL_SECONDS = 0.1
_START_SECONDS = 120
_MAX_PROCESSES = 32
_MAX_FOLDER_BYTES = 90  # a Unix socket's whole path must fit in about 104 bytes
_START_EXAMINER = "from kqteach.grading.examiner import Examiner; examiner = Examiner()"
_SILENT = logging.Logger(__name__, level=logging.CRITICAL + 1)


class KernelEndedError(Exception):
    """The student's code ended the kernel: "timeout", "out of memory" or "crashed"."""


class RequestError(Exception):
    """A request to the kernel raised an exception there."""


class NoKernelError(Exception):
    """No fault of the student's: the kernel did not start, or the batch is being stopped."""


@dataclass(frozen=True)
class KernelContext:
    """What the kernels of a batch have in common."""

    settings: Settings
    watchdog: Watchdog
    launcher: Launcher
    stop: threading.Event


class GradingKernel:
    """Starts when it is first called, and again after it has been ended."""

    def __init__(self, context: KernelContext, files: dict[str, Path]) -> None:
        self._context = context
        self._files = files
        # ZeroMQ does not work with the event loop that Windows has by default.
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        self._cleanup = contextlib.ExitStack()
        self._is_running = False

    def call(self, *request: Any) -> Any:
        """Call a method of `examiner.Examiner`."""
        if not self._is_running:
            self._start()
        running = self._run(f"examiner{request!r}", self._context.settings.seconds)
        try:
            output = self._runner.run(running)
            return output["application/json"]["reply"]
        except KernelEndedError:
            self.end()
            raise
        except (RequestError, KeyError):  # the student's code has broken the examiner
            self.end()
            raise KernelEndedError("crashed") from None

    def end(self) -> None:
        self._is_running = False
        self._cleanup.close()

    def close(self) -> None:
        self.end()
        self._runner.close()

    def _start(self) -> None:
        for _ in range(2):  # a second try, since another program may have taken a chosen port
            try:
                self._runner.run(self._launch(self._make_home()))
                self._is_running = True
                return
            except (KernelEndedError, RequestError, OSError, psutil.Error) as error:
                self.end()
                reason = str(error)
        raise NoKernelError(f"Python could not be started ({reason})")

    def _make_home(self) -> Path:
        home = Path(tempfile.mkdtemp(dir=self._context.watchdog.scratch))
        self._cleanup.callback(shutil.rmtree, home, ignore_errors=True)
        work = home / "work"
        work.mkdir()
        for name, path in self._files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, work / name)
        return home

    async def _launch(self, home: Path) -> None:
        client = AsyncKernelClient(connection_file=str(home / "kernel.json"), log=_SILENT)
        client.session.key = secrets.token_hex().encode()
        client.allow_stdin = False
        if sys.platform != "win32" and len(bytes(home)) < _MAX_FOLDER_BYTES:
            client.transport = "ipc"
            client.ip = str(home / "socket")
        client.write_connection_file()
        self._client = client
        self._process = self._context.launcher.start(home)
        self._cleanup.callback(lambda: self._runner.run(self._shut_down()))
        self._context.watchdog.watch(self._process.pid)
        client.start_channels(stdin=False, hb=False, control=False)
        await self._within_limits(client.wait_for_ready(), _START_SECONDS)
        await self._run(_START_EXAMINER, _START_SECONDS)

    async def _shut_down(self) -> None:
        kill_process_tree(self._process)
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._client.context.destroy(linger=0)
        psutil.wait_procs([self._process], timeout=5)
        self._context.watchdog.forget(self._process.pid)

    async def _run(self, code: str, seconds: float) -> dict[str, Any]:
        """Run the code, and return the value of its last expression, by MIME type."""
        output: dict[str, Any] = {}

        def keep_result(message: dict[str, Any]) -> None:
            if message["msg_type"] == "execute_result":
                output.update(message["content"]["data"])

        running = self._client.execute_interactive(
            code, store_history=False, output_hook=keep_result
        )
        reply = await self._within_limits(running, seconds)
        if reply["content"]["status"] != "ok":
            raise RequestError(reply["content"].get("evalue", ""))
        return output

    async def _within_limits(self, work: Awaitable[Any], seconds_left: float) -> Any:
        """Computing and sleeping count as time. Waiting for a busy processor does not."""
        task = asyncio.ensure_future(work)
        used_before = None
        while True:
            await asyncio.wait([task], timeout=_POLL_SECONDS)
            if task.done():
                return task.result()
            if self._context.stop.is_set():
                raise NoKernelError("grading was stopped")
            used = self._processor_seconds()
            if used_before is not None and used > used_before:
                seconds_left -= used - used_before
            else:  # it used no processor time, so it is taken to be asleep
                seconds_left -= _POLL_SECONDS
            used_before = used
            if seconds_left <= 0:
                raise KernelEndedError("timeout")

    def _processor_seconds(self) -> float:
        """What the kernel and its children have used. Raises if it is dead or too large."""
        processes = process_tree(self._process)
        seconds, memory = 0.0, 0
        for process in processes:
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                seconds += times.user + times.system
                memory += process.memory_info().rss
        if memory > self._context.settings.megabytes * MEGABYTE or len(processes) > _MAX_PROCESSES:
            raise KernelEndedError("out of memory")
        if memory == 0:
            raise KernelEndedError("crashed")
        return seconds
