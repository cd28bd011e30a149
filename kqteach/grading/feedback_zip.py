"""The feedback pages as one zip, under the names by which a platform finds their students."""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from kqteach.grading.files import is_notebook_name
from kqteach.grading.results import Result
from kqteach.grading.students import CANVAS

FEEDBACK_ZIP = "feedback.zip"


def feedback_zip(pages: Iterable[tuple[Result, str, bytes]]) -> bytes:
    """Each page comes with its result, and its name as in `feedback/ann/04_hyperplanes.html`.

    The same pages give the same bytes.
    """
    members = {}
    for_canvas: dict[str, dict[str, bytes]] = defaultdict(dict)
    for result, name, page in pages:
        if not result.file:
            continue
        path, who = PurePosixPath(name), result.who
        if who.platform == CANVAS and _can_hold_pages(who.return_as):
            for_canvas[who.return_as][path.name] = page
        elif who.return_as and who.platform != CANVAS:
            members[f"{who.return_as}/{path.name}"] = page
        else:
            members[f"{path.parent.name}/{path.name}"] = page
    for file_name, own_pages in for_canvas.items():
        members[file_name] = _as_kind_of(file_name, own_pages)
    return _zipped(members)


def is_delivered(result: Result) -> bool:
    """Whether a platform can tell from the zip whose page this is."""
    who = result.who
    if not result.file or not who.return_as:
        return False
    return who.platform != CANVAS or _can_hold_pages(who.return_as)


def _can_hold_pages(file_name: str) -> bool:
    return is_notebook_name(file_name) or file_name.lower().endswith((".zip", ".html", ".htm"))


def _as_kind_of(file_name: str, pages: dict[str, bytes]) -> bytes:
    """Canvas gives the student the file under the name that they handed in, ending and all."""
    if file_name.lower().endswith(".zip"):
        return _zipped(pages)
    in_order = [page for _, page in sorted(pages.items())]
    if not is_notebook_name(file_name):
        return b"".join(in_order)
    cells = [_cell_showing(page.decode(errors="replace")) for page in in_order]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def _cell_showing(page: str) -> dict[str, object]:
    """As an output, since Markdown would read the $ and * in a student's text as markup."""
    body = re.sub(r"<(style|title)>.*?</\1>", "", page, flags=re.DOTALL)
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": body}}
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {},
        "source": "# Your feedback is below. Running this cell clears it.",
        "outputs": [output],
    }


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(members.items()):
            member = zipfile.ZipInfo(name)  # which is dated 1980, and not now
            member.create_system = 3  # Unix, on every system, with the usual rights
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
