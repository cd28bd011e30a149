"""Our plain-text docstrings as reStructuredText, in which |x|, w_ and *args would be markup."""

import re
import textwrap


def as_rst(docstring: str) -> str:
    """Prose is escaped. Formulas, examples and lists of arguments keep their layout."""
    return "\n\n".join(map(_paragraph, re.split(r"\n\s*\n", docstring.strip("\n")))) + "\n"


def _paragraph(text: str) -> str:
    if heading := re.match(r"(.+)\n-{3,}\n", text):
        return f".. rubric:: {heading[1]}\n\n{_paragraph(text[heading.end() :])}"
    if text.startswith(">>>"):
        return _block(text, "pycon")
    if re.search(r"^\s|^[\w, ]+ : ", text, re.MULTILINE) or re.match(r"\w+: .*\n\w+: ", text):
        return _block(text, "text")
    pieces = re.split(r"`([^`]+)`", text.replace("\n", " "))  # the odd ones are code
    return "".join(
        rf"\ ``{piece}``\ " if i % 2 else re.sub(r"([^\w\s]|_)", r"\\\1", piece)
        for i, piece in enumerate(pieces)
    )


def _block(text: str, language: str) -> str:
    return f".. code-block:: {language}\n\n{textwrap.indent(textwrap.dedent(text), '   ')}"
