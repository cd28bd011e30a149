"""What a check tells the learner, as text and as HTML."""

import html
import re
from dataclasses import dataclass
from typing import Literal

_HEADLINE_AND_COLOR = {
    "correct": ("Correct.", "#009e73"),
    "wrong": ("Not right yet.", "#d55e00"),
    "not attempted": ("Not attempted yet.", "#999999"),
}


@dataclass(frozen=True)
class Feedback:
    status: Literal["correct", "wrong", "not attempted"]
    message: str
    """One paragraph per line. Code is in `backticks`."""
    mistake: str | None = None
    """The name of the mistake, if it was recognised."""
    evidence: str = ""
    """The failing input, with what was expected and what came back."""
    hints: tuple[str, ...] = ()

    def __repr__(self) -> str:
        headline, _ = _HEADLINE_AND_COLOR[self.status]
        return f"{headline} {self.message}\n{self.evidence}".strip()

    def _repr_html_(self) -> str:
        headline, color = _HEADLINE_AND_COLOR[self.status]
        parts = [f"<p><b>{headline}</b> {_as_html(self.message)}</p>"]
        if self.evidence:
            parts.append(f'<pre style="margin: 0 0 0.7em">{html.escape(self.evidence)}</pre>')
        for number, hint in enumerate(self.hints, start=1):
            summary = f'<summary style="cursor: pointer">Show hint {number}</summary>'
            parts.append(f"<details>{summary}<p>{_as_html(hint)}</p></details>")
        style = f"border-left: 4px solid {color}; padding: 0.6em 0.9em 0.3em; max-width: 54em"
        return f'<div class="kq-feedback" style="{style}">{"".join(parts)}</div>'


def _as_html(text: str) -> str:
    escaped = html.escape(text)
    with_code = re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped)
    return with_code.replace("\n", "</p><p>")
