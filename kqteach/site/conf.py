"""Sphinx's settings."""

from typing import Any

import kqlib
from kqteach.site.docstrings import as_rst

project, release = "kqlib", kqlib.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx.ext.viewcode"]

html_theme = "furo"
html_title = "kqlib"
html_show_copyright = html_copy_source = False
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
    lines[:] = as_rst("\n".join(lines)).split("\n")


def _is_repeat(app: Any, what: str, name: str, obj: object, *_: object) -> bool | None:
    """A name that `kqlib` exports too is described there alone. None leaves it to Sphinx."""
    is_exported = name in kqlib.__all__ and getattr(kqlib, name) is obj
    return True if is_exported and app.env.docname != "api/kqlib" else None
