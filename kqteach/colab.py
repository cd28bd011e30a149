"""The folded cell that installs kqlib when a lesson is opened in Google Colab.

It changes none of Colab's packages. Colab has every library that a lesson uses, and its own code
needs some of them at versions below our bounds, which are set for JupyterLab and the grader. Only
its chardet is too old for us, so kqlib goes into a folder of its own, with a newer one beside it.
tests/platforms/colab.py runs the lessons at Colab's versions.
"""

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell

from kqlib.course import COLAB_TITLE, cell_id

# Colab shows the comments with an @ as a form. A bare name is not taken for an address, since pip
# would look it up on PyPI, where kqlib is not.
_CODE = f"""\
{COLAB_TITLE}
# @markdown Give the address of kqlib's wheel or zip file, or leave this empty to upload the file.
KQLIB_ADDRESS = ""  # @param {{type:"string"}}


def install_in_colab(address):
    import os
    import subprocess
    import sys
    import tempfile
    from importlib import metadata
    from pathlib import Path

    if "google.colab" not in sys.modules or list(metadata.distributions(name="kqlib")):
        return
    from google.colab import files

    folder = Path.home() / "kqlib-packages"  # it outlasts a restart
    if not (folder / "kqlib").exists():
        sources = [address.strip()] if "/" in address else files.upload(tempfile.mkdtemp())
        install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder]
        pip = subprocess.run([*install, *sources, "chardet>=7.8"], capture_output=True, text=True)
        if not (folder / "kqlib").exists():
            raise RuntimeError(f"Give kqlib's wheel, or its repository's zip.\\n{{pip.stderr}}")

    sys.path.insert(0, str(folder))
    for name in [name for name in sys.modules if name.startswith("chardet")]:
        del sys.modules[name]  # Colab has already imported its older one
    for variable, first in ("PATH", folder / "bin"), ("PYTHONPATH", folder):  # for `!kqlib`
        os.environ[variable] = f"{{first}}:{{os.environ.get(variable, '')}}".rstrip(":")
    print("kqlib is ready.")


install_in_colab(KQLIB_ADDRESS)"""

_UNSEEN = {"visibility": "hidden", "height": "0", "padding": "0"}
_ON_SLIDES = {":root": {"body[data-jp-deck-mode='presenting'] &": _UNSEEN}}
_METADATA = {
    "cellView": "form",  # folded in Colab
    "jupyter": {"source_hidden": True},  # and in Jupyter
    "slideshow": {"slide_type": ""},
    "@deathbeds/jupyterlab-fonts": {"styles": _ON_SLIDES},
}


def add_colab_cell(notebook: NotebookNode) -> None:
    """Above all other code, but below the title, since GitHub folds no cell."""
    cell = new_code_cell(_CODE, id=cell_id(_CODE, 1), metadata=from_dict(_METADATA))
    has_title = any(first.cell_type == "markdown" for first in notebook.cells[:1])
    notebook.cells.insert(1 if has_title else 0, cell)
