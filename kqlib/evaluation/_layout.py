"""Headings, paragraphs and tables as plain text or HTML, in which every name stays text."""

import html
import re
import textwrap
from collections.abc import Iterable

# Control characters, the marks that reorder text, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Heading(str):
    """Starts a section."""


Block = str | list[list[str]]
"""A heading, a paragraph, or a table whose first row and first column name the others."""


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def as_text(blocks: Iterable[Block]) -> str:
    lines = []
    for block in blocks:
        if isinstance(block, Heading):
            lines += ["", printable(block)]
        elif isinstance(block, str):
            lines += textwrap.wrap(
                printable(block),
                96,
                initial_indent="- ",
                subsequent_indent="  ",
                break_on_hyphens=False,
            )
        else:
            rows = [[printable(cell) for cell in row] for row in block]
            widths = [max(map(len, column)) for column in zip(*rows)]
            lines += ["  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines).lstrip("\n")


def as_html(blocks: Iterable[Block]) -> str:
    def tag(name: str, text: str) -> str:
        return f'<{name} style="text-align: left">{html.escape(printable(text))}</{name}>'

    parts = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(tag("h4" if isinstance(block, Heading) else "p", block))
        else:
            head = "".join(tag("th", cell) for cell in block[0])
            rows = [tag("th", r[0]) + "".join(tag("td", cell) for cell in r[1:]) for r in block[1:]]
            body = "".join(f"<tr>{row}</tr>" for row in rows)
            parts.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
    # A notebook typesets whatever stands between two $, unless it is in one of these classes.
    return '<div class="tex2jax_ignore mathjax_ignore">\n' + "\n".join(parts) + "\n</div>"
