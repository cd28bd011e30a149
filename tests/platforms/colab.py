"""Run the lessons at Google Colab's versions of Python's packages, from their cell for Colab.

    python tests/platforms/colab.py [NN ...] [--python PATH] [--folder DIR] [--freeze FILE]

Run it in the developer's environment. It needs Python 3.13, as Colab has, and git, Chromium and a
network. A folder that is given is used again, and gets a screenshot. --freeze takes the versions
from pip-freeze.txt of the repository googlecolab/backend-info, in place of those below.

This is not Colab. `google.colab` is a stand-in, and the front end is the classic notebook, which
shows the widgets of ipywidgets 7. Colab's own page and its form are not run.
"""

import argparse
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from playwright.sync_api import expect, sync_playwright

from kqlib.course import is_colab_cell
from kqteach import ONE_THREAD

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
from helpers.lab import QUIET, find_browser, middle, serving  # noqa: E402
from helpers.lessons import code_cells  # noqa: E402

# As Colab listed them on 19 August 2026: what a lesson imports, the kernel, and the front end.
PINS = """
    anywidget==0.9.21 chardet==5.2.0 cloudpickle==3.1.2 contourpy==1.3.3 cvxopt==1.3.2
    ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jinja2==3.1.6 joblib==1.5.3
    jupyter-client==7.4.9 jupyter-server==2.20.0 lazy-loader==0.5 matplotlib==3.10.0
    matplotlib-inline==0.2.2 nbclassic==1.3.3 notebook==6.5.7 numpy==2.1.3 openpyxl==3.1.5
    pandas==2.2.3 pillow==11.3.0 pip==24.1.2 psutil==5.9.5 pygments==2.21.0 pyzmq==26.2.1
    scikit-learn==1.6.1 scipy==1.16.3 setuptools==75.2.0 threadpoolctl==3.6.0 tornado==6.5.7
    tqdm==4.67.3 traitlets==5.7.1 widgetsnbextension==3.6.10
"""
STAND_IN = {
    "__init__.py": "import chardet\nfrom google.colab import files, output",
    "files.py": """
import os, pathlib, shutil

def upload(target_dir=""):
    print("Choose files")
    chosen = filter(None, [os.environ.get("UPLOAD")])
    copies = [shutil.copy(file, target_dir or ".") for file in chosen]
    return {copy: pathlib.Path(copy).read_bytes() for copy in copies}
""",
    "output.py": """
import types

_widgets = types.SimpleNamespace(_installed_url=None)

def enable_custom_widget_manager():
    _widgets._installed_url = "manager.js"
""",
}
WIDGET = "application/vnd.jupyter.widget-view+json"
RUN_CELL = """start => {
    Jupyter.notebook.get_cells().find(cell => cell.get_text().startsWith(start)).execute();
}"""
CELL = code_cells(ROOT / "lessons" / "00_start_here.ipynb")[0].source
# With Colab's own chardet, this would fail.
READ_A_TABLE = """
import pathlib, kqlib
rows = [f"{x / 8},{'naïve' if x < 20 else 'wise'}" for x in range(40)]
pathlib.Path("t.csv").write_text("\\n".join(["x,label", *rows]))
print(*kqlib.read_table("t.csv").class_names)
"""
SLIP = """
def count_mistakes(y, predicted):
    return np.sum(y == predicted)
course.check("count_mistakes")
"""


class Runtime:
    """An environment with Colab's packages, whose kernels have imported `google.colab`."""

    def __init__(self, folder, python, pins):
        self.folder, self.python = folder, folder / "env" / "bin" / "python"
        if not self.python.exists():
            subprocess.run([python, "-m", "venv", folder / "env"], check=True)
        self.pip("install", "--no-compile", *pins)
        stand_in = next(folder.glob("env/lib/*/site-packages")) / "google" / "colab"
        stand_in.mkdir(parents=True, exist_ok=True)
        for name, text in STAND_IN.items():
            (stand_in / name).write_text(text)

        command = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        command.append("--IPKernelApp.exec_lines=__import__('google.colab')")
        self.kernels = folder / "data" / "kernels"
        (self.kernels / "python3").mkdir(parents=True, exist_ok=True)
        spec = {"argv": command, "display_name": "Colab's versions", "language": "python"}
        (self.kernels / "python3" / "kernel.json").write_text(json.dumps(spec))
        homes = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("data", "config")}
        homes |= {"IPYTHONDIR": str(folder / "ipython"), "HOME": str(folder / "home")}
        self.installed = folder / "home" / "kqlib-packages"
        self.installed.parent.mkdir(exist_ok=True)
        self.variables = os.environ | homes | ONE_THREAD | {"TQDM_DISABLE": "1"}

    def pip(self, *arguments):
        command = [self.python, "-m", "pip", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def versions(self):
        return {
            one["name"]: one["version"] for one in json.loads(self.pip("list", "--format=json"))
        }

    def run(self, cells, upload=""):
        """In a new kernel and an empty folder. Return the cells with their outputs."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        specs = KernelSpecManager(kernel_dirs=[str(self.kernels)])
        kernel = AsyncKernelManager(kernel_spec_manager=specs)
        client = NotebookClient(notebook, kernel, timeout=900, allow_errors=True)
        client.coalesce_streams, client.store_widget_state = True, False
        with tempfile.TemporaryDirectory() as empty:
            variables = self.variables | {"UPLOAD": str(upload)}
            client.execute(env=variables, cwd=empty, cleanup_kc=True, stderr=subprocess.DEVNULL)
        return notebook.cells


def shown(cell):
    """Its outputs as text. A widget's picture is stored, but ipywidgets 7 sends only the widget."""
    texts = []
    for output in cell.outputs:
        data = output.get("data", {})
        if WIDGET in data or "kqlib" in output.get("metadata", {}):
            texts.append("a widget")
        elif output.output_type == "error":
            texts.append(f"{output.ename}: {output.evalue}")
        else:
            texts.append(output.get("text") or data.get("text/plain", ""))
    return "\n".join(texts)


def packed(folder):
    """The checkout as a wheel, and as a code host would zip it."""
    shutil.rmtree(folder, ignore_errors=True)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    archive = folder / "course-main.zip"
    command = ["git", "archive", "--prefix=course-main/", "-o", archive, "HEAD"]
    subprocess.run(command, cwd=ROOT, check=True)
    return next(folder.glob("*.whl")), archive


@contextmanager
def served(file):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=file.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{file.name}"
        server.shutdown()


def try_the_cell(runtime):
    assert is_colab_cell(CELL)
    wheel, archive = packed(runtime.folder / "packed")

    def install(address="", upload=""):
        """What the cell says, then an import in the same kernel, and then the cell again."""
        shutil.rmtree(runtime.installed, ignore_errors=True)
        before = runtime.versions()
        filled = CELL.replace('KQLIB_ADDRESS = ""', f"KQLIB_ADDRESS = {address!r}")
        imports = "from kqlib import course, viz"
        said = [shown(one) for one in runtime.run([filled, imports, filled], upload)]
        after = runtime.versions()
        assert after == before, after.items() ^ before.items()
        return said

    for mistake in {}, {"address": "kqlib"}, {"upload": ROOT / "README.md"}:
        said, *_ = install(**mistake)
        assert said.startswith("Choose files") and "RuntimeError: Give kqlib's wheel" in said, said
    for file in archive, wheel:
        said = install(upload=file)
        assert said == ["Choose files\nkqlib is ready.\n", "", ""], said
    for file in archive, wheel:
        with served(file) as address:
            said = install(address)
        assert said == ["kqlib is ready.\n", "", ""], said
    print("The cell installs a zip or a wheel, uploaded or by address, and changes nothing else.")


def run_lessons(runtime, numbers):
    """The worked answers assert that every exercise is right. All their text must be as stored."""
    paths = sorted(ROOT.glob("solutions/*.ipynb"))
    paths = [path for path in paths if not numbers or path.name[:2] in numbers]
    assert paths, f"There is no lesson {numbers}."
    faults = []
    for path in paths:
        for_colab, *stored = code_cells(path)
        ready, *fresh = runtime.run([cell.source for cell in (for_colab, *stored)])
        assert shown(ready) == "kqlib is ready.\n", shown(ready)
        differing = [(old, new) for old, new in zip(stored, fresh) if shown(old) != shown(new)]
        print(f"{path.stem}: {len(stored) - len(differing)} of {len(stored)} cells as stored")
        for old, new in differing:
            faults.append(f"{path.name}\n{old.source}\nshows\n{shown(new)}\nand not\n{shown(old)}")
    assert not faults, "\n\n".join(faults)


def try_a_wrong_answer_and_a_widget(runtime):
    imports = "import numpy as np\nfrom kqlib import course, viz"
    manager = "from google.colab import output\nprint(output._widgets._installed_url)"
    *_, slip, _, enabled = map(
        shown, runtime.run([CELL, imports, SLIP, "viz.hard_margin()", manager])
    )
    assert "This counts the right answers" in slip, slip
    assert enabled == "manager.js\n", enabled
    print("A wrong answer gets feedback, and a widget turns on the custom widget manager.")


def try_a_table(runtime):
    _, read, compared = map(shown, runtime.run([CELL, READ_A_TABLE, "!kqlib compare t.csv"]))
    assert read == "naïve wise\n", read
    assert "naïve" in compared and "Traceback" not in compared, compared
    print("A table with accents is read, in a cell and by the command.")


def drag_a_widget(runtime):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        lesson = Path(shutil.copy(ROOT / "lessons" / "00_start_here.ipynb", folder))
        command = [runtime.python, "-m", "nbclassic", "--allow-root"]
        variables = runtime.variables | {"JUPYTER_PREFER_ENV_PATH": "0"}
        with serving(command, lesson.parent, variables, cwd=folder) as server:
            browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(180_000)
            expect.set_options(timeout=180_000)
            page.goto(f"{server['url']}notebooks/{lesson.name}?token={server['token']}")
            page.wait_for_function("window.Jupyter?.notebook?.kernel?.widget_manager")
            # One at a time: this front end drops a widget that comes while it is still starting.
            for start in "# @title", "import numpy", "import numpy", "viz.playground":
                page.evaluate(RUN_CELL, start)
                expect(page.locator(".input_prompt", has_text="*")).to_have_count(0)

            widget = page.locator(".kq-explorer")
            words = widget.locator(".kq-readout")
            widget.locator(".kq-point").last.hover()
            before = words.text_content()
            page.mouse.down()
            page.mouse.move(*middle(widget.locator(".kq-area").first), steps=5)
            page.mouse.up()
            expect(words).not_to_have_text(before)
            before = words.text_content()
            widget.locator("select").first.select_option("linear")
            expect(words).not_to_have_text(before)
            page.screenshot(path=runtime.folder / "widget.png")
            browser.close()
    print("With ipywidgets 7, a widget answers a drag and a choice.")


def pins_from(freeze):
    """The same packages, at the versions that the file gives them."""
    if not freeze:
        return PINS.split()
    names = {pin.partition("==")[0] for pin in PINS.split()}
    pins = re.findall(r"^\S+==\S+$", freeze.read_text().lower().replace("_", "-"), re.MULTILINE)
    return [pin for pin in pins if pin.partition("==")[0] in names]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lessons", nargs="*", help="such as 00 16; by default all")
    parser.add_argument("--python", default="python3.13")
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--freeze", type=Path)
    options = parser.parse_args()
    if not (shutil.which(options.python) and shutil.which("git") and find_browser()):
        sys.exit(f"This needs {options.python}, and Debian's packages git and chromium.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        runtime = Runtime(folder, options.python, pins_from(options.freeze))
        try_the_cell(runtime)
        try_a_wrong_answer_and_a_widget(runtime)
        try_a_table(runtime)
        drag_a_widget(runtime)
        run_lessons(runtime, options.lessons)


if __name__ == "__main__":
    main()
