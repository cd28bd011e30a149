"""Sphinx's settings, and the hooks that prepare our docstrings for it."""

import re
import textwrap
from typing import Any

import kqlib

project = "kqlib"
release = kqlib.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx.ext.viewcode"]

html_theme = "furo"
html_title = "kqlib"
html_show_copyright = False
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["kqlib.css"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
myst_update_mathjax = False

autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_member_order = "bysource"
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "inherited-members": "BaseEstimator, ClassifierMixin, BaseException, _MetadataRequester",
    "exclude-members": "set_score_request",  # scikit-learn adds it
}

mathjax_path = "MathJax.js"  # Project Jupyter's copy, which setup() adds to the static files
mathjax2_config = {
    "config": ["TeX-AMS-MML_HTMLorMML-full.js"],
    "HTML-CSS": {"availableFonts": [], "webFont": "STIX-Web", "imageFont": None},
    "messageStyle": "none",
    "showMathMenu": False,  # some of its entries load scripts from the internet
}


def setup(app: Any) -> None:
    from jupyter_server_mathjax.app import STATIC_ASSETS_PATH

    app.config.html_static_path.append(str(STATIC_ASSETS_PATH))
    app.connect("autodoc-process-docstring", _convert)
    app.connect("autodoc-skip-member", _is_repeat)


def _convert(app: Any, what: str, name: str, obj: object, options: Any, lines: list[str]) -> None:
    """Sphinx takes the new docstring from `lines`, so they are replaced in place."""
    lines[:] = _as_rst("\n".join(lines)).split("\n")


def _is_repeat(app: Any, what: str, name: str, obj: object, *_: object) -> bool | None:
    """A name that `kqlib` exports too is described there alone. None leaves it to Sphinx."""
    is_exported = name in kqlib.__all__ and getattr(kqlib, name) is obj
    return True if is_exported and app.env.docname != "api/kqlib" else None


def _as_rst(docstring: str) -> str:
    """Our docstrings are plain text. In reStructuredText, |x|, w_ and *args would be markup."""
    paragraphs = re.split(r"\n\s*\n", docstring.strip("\n"))
    return "\n\n".join(map(_paragraph, paragraphs)) + "\n"


def _paragraph(text: str) -> str:
    """Prose is escaped. Formulas, examples and lists of arguments keep their layout."""
    heading = re.match(r"(.+)\n-{3,}\n", text)
    if heading:
        rest = text[heading.end() :]
        return f".. rubric:: {heading[1]}\n\n{_paragraph(rest)}"
    if text.startswith(">>>"):
        return _block(text, "pycon")
    is_indented = re.search(r"^\s", text, re.MULTILINE)
    lists_arguments = re.search(r"^[\w, ]+ : ", text, re.MULTILINE)
    lists_fields = re.match(r"\w+: .*\n\w+: ", text)
    if is_indented or lists_arguments or lists_fields:
        return _block(text, "text")
    return _escaped(text.replace("\n", " "))


def _escaped(prose: str) -> str:
    pieces = []
    for i, piece in enumerate(re.split(r"`([^`]+)`", prose)):
        is_code = i % 2 == 1  # re.split gives the text outside and inside the backticks in turn
        if is_code:
            pieces.append(rf"\ ``{piece}``\ ")
        else:
            pieces.append(re.sub(r"([^\w\s]|_)", r"\\\1", piece))
    return "".join(pieces)


def _block(text: str, language: str) -> str:
    indented = textwrap.indent(textwrap.dedent(text), "   ")
    return f".. code-block:: {language}\n\n{indented}"
