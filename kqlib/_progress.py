"""For slow jobs: progress bars, and a Ctrl-C that stops them.

TQDM_DISABLE=1 in the environment turns the bars off.
"""

import signal
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm  # the text bar: tqdm.auto would load ipywidgets

T = TypeVar("T")
_QUIET_SECONDS = 2.0


def bar(job: str, items: Iterable[Any] | None = None, **settings: Any) -> tqdm:
    """A bar that appears after two seconds, and is wiped at the end."""
    settings = {"delay": _QUIET_SECONDS, "leave": False} | settings
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):  # in a notebook
        settings |= {"file": _NotebookLine(), "position": 0}
    return tqdm(items, job, **settings)


def tracked(
    items: Iterable[T], job: str, total: int | None = None, show: bool = True
) -> Iterator[T]:
    """Yield the items under a bar. A quick job is spared the cost of making one."""
    total = len(items) if isinstance(items, Sized) else total
    remaining = iter(items)
    start = time.monotonic()
    for done, item in enumerate(remaining, start=1):
        yield item
        if show and done != total and time.monotonic() - start >= _QUIET_SECONDS:
            yield from bar(job, remaining, total=total, initial=done, delay=0)
            return


@contextmanager
def interruptible() -> Iterator[None]:
    """Inside this `with`, Ctrl-C gets past code that catches KeyboardInterrupt.

    scikit-learn's MLPClassifier does catch it, and returns a half-trained network as if nothing
    had happened. So Ctrl-C raises another exception, which becomes KeyboardInterrupt out here.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield  # Ctrl-C does not reach this thread, or the program has its own use for it
        return

    def stop(*_: object) -> None:
        raise _Interrupted

    try:
        signal.signal(signal.SIGINT, stop)
        yield
    except _Interrupted:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


class _Interrupted(BaseException):
    """Ctrl-C. It is no `Exception`, which a grid search would take for one failed fit."""


class _NotebookLine:
    """One output that is rewritten in place. On stderr, a wiped bar would leave a red strip."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._output: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        line = text.strip()
        data = {"text/plain": line} if line else {"text/html": ""}  # empty HTML takes no room
        if self._output:
            self._output.update(data, raw=True)
        elif line:
            self._output = display(data, raw=True, display_id=True)
