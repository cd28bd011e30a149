"""Cut a lesson into slides that fit a 1280 × 720 projector in jupyterlab-deck.

Heights are estimated from the text, in pixels, so that every machine makes the same slides.
A browser test measures the real ones.
"""

import math
import re
from collections.abc import Iterator

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_markdown_cell

_ROOM = 680
_LONGEST_TEXT = 480
_CHARACTERS = 105  # on a line of prose
_LARGE_TYPE = {
    "--jp-content-font-size1": "19px",
    "--jp-content-font-size3": "25px",
    "--jp-content-font-size4": "30px",
    "--jp-content-line-height": "1.45",
    "--jp-code-font-size": "16px",
    "--jp-widgets-font-size": "16px",
    "& .kq-feedback": {"font-size": "16px"},  # an answered question must fit too
}


def short_cells(cell: NotebookNode, before_picture: bool) -> Iterator[NotebookNode]:
    """Split a text cell at its headings, and wherever else it is too long for a slide.

    The passage that leads into a picture gets a cell of its own, so that they can share a slide.
    """
    if cell.cell_type != "markdown":
        yield cell
        return
    pieces: list[str] = []
    # A formula, list or table stays with the paragraph that leads into it.
    passages = re.split(r"\n\n(?![$][$]|- |1\. |\||>| )", cell.source)
    for passage in passages:
        stands_alone = passage.startswith("#") or (before_picture and passage is passages[-1])
        after_heading = pieces and pieces[-1].splitlines()[-1].startswith("#")
        fits = pieces and _text_height(f"{pieces[-1]}\n\n{passage}") <= _LONGEST_TEXT
        if after_heading or (fits and not stands_alone):
            pieces[-1] += f"\n\n{passage}"
        else:
            pieces.append(passage)
    sections = [i for i, piece in enumerate(pieces) if re.match("#+ (?!Exercise|Question)", piece)]
    opener = min(sections, default=0)  # this piece keeps the numbers of the talks' slides
    for i, piece in enumerate(pieces):
        yield new_markdown_cell(piece, metadata=cell.metadata if i == opener else {})


def mark_slides(notebook: NotebookNode) -> None:
    """Start a slide at each heading, after each exercise or widget, and when the page is full."""
    # jupyterlab-fonts, which comes with jupyterlab-deck, turns this into a style sheet.
    styles = {":root": {"body[data-jp-deck-mode='presenting'] &": _LARGE_TYPE}}
    notebook.metadata["@deathbeds/jupyterlab-fonts"] = from_dict({"styles": styles})
    cells, used, is_led = notebook.cells, math.inf, False
    heights = [_height(cell) for cell in cells]
    for i, cell in enumerate(cells):
        is_text, needed = cell.cell_type == "markdown", heights[i]
        leads_into_code = is_text and i + 1 < len(cells) and cells[i + 1].cell_type == "code"
        if leads_into_code and needed + heights[i + 1] <= _ROOM + 15:  # keep the two together
            needed += heights[i + 1]
        starts = not is_led and (used + needed > _ROOM or (is_text and cell.source.startswith("#")))
        is_led = needed > heights[i] or cell.metadata.get("nbgrader", {}).get("solution", False)
        cell.metadata.slideshow = from_dict({"slide_type": "slide" if starts else ""})
        is_widget = any("kqlib" in o.get("metadata", {}) for o in cell.get("outputs", []))
        ends = is_widget or cell.id.endswith("-check")  # what follows a widget gives it away
        used = math.inf if ends else heights[i] + (0 if starts else used)


def _height(cell: NotebookNode) -> float:
    if cell.cell_type == "markdown":
        return _text_height(cell.source)
    return 12 + 21 * len(cell.source.splitlines()) + sum(map(_output_height, cell.outputs))


def _text_height(text: str) -> float:
    height = 0.0
    for block in text.split("\n\n"):
        if block.startswith("#"):
            height += 70
        elif block.startswith("$$"):
            height += 85 + 34 * block.count("\\\\") + 30 * ("\\underbrace" in block)
        else:
            shown = re.sub(r"\\[a-zA-Z]+|[${}*`]", "", block).splitlines()
            lines = sum(math.ceil(len(line) / _CHARACTERS) for line in shown)
            height += 17 + lines * (36 if block.startswith("|") else 28)
    return height


def _output_height(output: NotebookNode) -> float:
    data = output.get("data", {})
    if "image/png" in data:
        return 500 if "kqlib" in output.metadata else 400
    lines = (output.get("text") or data.get("text/plain", "")).splitlines()
    wrapped = sum(1 + len(line) // _CHARACTERS for line in lines)
    return 10 + wrapped * (30 if "text/html" in data else 21)
