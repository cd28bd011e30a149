"""Run each lesson's two notebooks, and write the ones that changed."""

import copy
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from kqlib.course import drop_live_widgets
from kqteach import ONE_THREAD
from kqteach.cells import solution_notebook, student_notebook
from kqteach.slides import mark_slides

# Whether a progress bar appears depends on the machine's speed, and the output must not.
_REPRODUCIBLE = ONE_THREAD | {"TQDM_DISABLE": "1"}
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*m")


def build(
    root: Path, lessons: Sequence[str] = (), check: bool = False, redraw: bool = False
) -> Iterator[tuple[Path, str]]:
    """Yield each notebook with "unchanged", "written" or, when only checking, how it drifted."""
    sources = _sources(root, lessons)
    wanted = {}
    for source in sources:
        solution = solution_notebook(source)
        wanted[root / "solutions" / f"{source.stem}.ipynb"] = solution
        wanted[root / "lessons" / f"{source.stem}.ipynb"] = student_notebook(solution)
    pool = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        for path, notebook in zip(wanted, pool.map(executed, wanted.values())):
            drift = _drift(path, notebook, compare_pictures=redraw)
            if not drift:
                yield path, "unchanged"
            elif check:
                yield path, drift
            else:
                _write(path, notebook)
                yield path, "written"
    finally:
        pool.shutdown(cancel_futures=True)
    if not lessons:
        for folder in "solutions", "lessons":
            for path in sorted((root / folder).glob("*.ipynb")):
                if path not in wanted:
                    yield path, "has no source in solutions/src"


def _sources(root: Path, lessons: Sequence[str]) -> list[Path]:
    sources = sorted((root / "solutions" / "src").glob("[0-9][0-9]_*.md"))
    if not sources:
        raise ValueError(
            "There is no lesson in solutions/src here. Run this in the course's folder."
        )
    for start in lessons:
        if not any(source.name.startswith(start) for source in sources):
            raise ValueError(f"No lesson in solutions/src starts with {start!r}. Try one like 04.")
    if not lessons:
        return sources
    return [source for source in sources if source.name.startswith(tuple(lessons))]


def executed(notebook: NotebookNode) -> NotebookNode:
    """Run the notebook in place, and return it as it is to be stored."""
    metadata = copy.deepcopy(notebook.metadata)
    lesson = metadata.kqlib.lesson
    # With no kernel folders to search, "python3" is this interpreter, whatever else is installed.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=300, record_timing=False)
    client.coalesce_streams = True
    client.store_widget_state = False
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            client.execute(
                env=os.environ | _REPRODUCIBLE,
                cwd=scratch,
                cleanup_kc=True,
                stderr=subprocess.DEVNULL,
            )
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        plain = _COLOUR_CODES.sub("", str(error))
        raise ValueError(f"Lesson {lesson} does not run. {plain}") from None
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise ValueError(f"Lesson {lesson} warns in\n{cell.source}\n\n{output.text}")
    notebook.metadata = metadata  # running it added this machine's Python version
    drop_live_widgets(notebook)
    mark_slides(notebook)
    return notebook


def _drift(path: Path, notebook: NotebookNode, compare_pictures: bool) -> str:
    """How the file differs from the notebook, or "" if it does not."""
    if not path.exists():
        return "is missing"
    try:
        stored = nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        return "cannot be read"
    if not compare_pictures:
        stored, notebook = _without_pixels(stored), _without_pixels(notebook)
    for number, (old, new) in enumerate(zip(stored.cells, notebook.cells), start=1):
        if old != new:
            return f"differs from its source at cell {number}"
    return "" if stored == notebook else "differs from its source in its metadata or last cells"


def _without_pixels(notebook: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output.data["image/png"] = ""
                output.metadata.get("image/png", {}).pop("width", None)
    return notebook


def _write(path: Path, notebook: NotebookNode) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)
