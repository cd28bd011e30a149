"""A progress bar that only slow jobs ever show. TQDM_DISABLE=1 in the environment turns it off."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2.0


def progress(
    items: Iterable[T], job: str, total: int | None = None, show: bool = True
) -> Iterator[T]:
    """Yield the items. After two seconds a bar appears, and it is wiped at the end."""
    remaining, start = iter(items), time.monotonic()
    for done, item in enumerate(remaining, start=1):
        yield item
        if show and done != total and time.monotonic() - start >= _QUIET_SECONDS:
            from tqdm import tqdm  # the text bar: tqdm.auto would load ipywidgets

            yield from tqdm(remaining, desc=job, total=total, initial=done, leave=False)
            return
