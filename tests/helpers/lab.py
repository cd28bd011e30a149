"""A real JupyterLab, started by `kqlib start`, and a Chromium to drive it."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import nbformat
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome", "msedge"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NOTEBOOK = "jupyterapp.shell.currentWidget"


def find_browser():
    names = [os.environ["KQLIB_BROWSER"]] if "KQLIB_BROWSER" in os.environ else BROWSERS
    return next(filter(None, map(shutil.which, names)), None)


def require_browser():
    if not find_browser():
        reason = "no Chromium or Chrome on PATH; install one, or set KQLIB_BROWSER to its path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@contextmanager
def running_server(scratch, *arguments):
    """Run `python -m` with arguments that start a Jupyter server. It gives the server's details."""
    homes = {f"JUPYTER_{name}_DIR": str(scratch / name) for name in ("CONFIG", "DATA")}
    environment = {k: v for k, v in os.environ.items() if k != "TQDM_DISABLE"} | homes
    command = [sys.executable, "-m", *arguments, "--expose-app-in-browser"]
    with serving(command, scratch, environment) as info:
        yield info


@contextmanager
def serving(command, scratch, environment, cwd=None):
    """Run any Jupyter server, with its log and its records in `scratch`."""
    environment = environment | {"JUPYTER_RUNTIME_DIR": str(scratch / "RUNTIME")}
    command = [*command, "--no-browser"]
    with (scratch / "lab.log").open("w") as log:
        server = subprocess.Popen(command, cwd=cwd, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            started = "is running at" in (scratch / "lab.log").read_text()
            if started or server.poll() is not None:
                break
            time.sleep(0.2)
        assert started, (scratch / "lab.log").read_text()
        yield json.loads(next((scratch / "RUNTIME").glob("jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def running_lab(scratch):
    folder = scratch / "course"
    with running_server(scratch, "kqlib", "start", folder) as info, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
        yield Lab(browser, info, folder)
        browser.close()


class Lab:
    def __init__(self, browser, info, folder):
        self.info, self.folder, self.problems = info, folder, []
        context = browser.new_context(viewport={"width": 1280, "height": 900}, has_touch=True)
        context.set_default_timeout(120_000)
        expect.set_options(timeout=60_000)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda m: m.type == "error" and self.problems.append(m.text))
        self.page.on("request", self._watch)

    def _watch(self, request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and url.hostname not in ("localhost", "127.0.0.1"):
            self.problems.append(f"request to {request.url}")

    def visit(self, path=""):
        self.page.goto(f"{self.info['url']}{path}?token={self.info['token']}")
        self._wait_for_kernel()

    def open(self, name):
        """Close what is open, with its kernels, and open another notebook."""
        self.page.evaluate(
            """async name => {
                for (const old of [...jupyterapp.shell.widgets('main')]) {
                    if (!old.sessionContext) continue;  // the launcher
                    await old.sessionContext.shutdown();
                    old.dispose();
                }
                await jupyterapp.commands.execute('docmanager:open', {path: name});
            }""",
            name,
        )
        self._wait_for_kernel()

    def _wait_for_kernel(self):
        kernel = f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"({kernel})?.status === 'idle'")

    def command(self, name, **arguments):
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")

    def write(self, code):
        """Open a new notebook with this one cell."""
        self.open(self.create([nbformat.v4.new_code_cell(f"from kqlib import viz\n{code}")]))

    def create(self, cells, **metadata):
        """Write a notebook, and return its name."""
        name = f"scratch{len(list(self.folder.iterdir()))}.ipynb"
        metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), self.folder / name)
        return name

    def active_cell(self):
        return self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex")

    def go_to(self, cell):
        self.page.locator(".jp-Cell").nth(cell).evaluate("node => node.focus()")

    @contextmanager
    def dark_tablet(self):
        """820 px wide, with the file browser open."""
        size = self.page.viewport_size
        self.page.set_viewport_size({"width": 820, "height": 1100})
        self._set_theme("JupyterLab Dark")
        try:
            yield
        finally:
            self.page.set_viewport_size(size)
            self._set_theme("JupyterLab Light")

    def _set_theme(self, theme):
        self.command("apputils:change-theme", theme=theme)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def cells(self):
        return self.page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")

    def plane(self, number=0):
        plane = self.page.locator(".kq-plane").nth(number)
        # Cells come into view and push the page about, so wait until the plane stays put.
        script = """async node => {
            for (let still = 0, tries = 0; still < 4 && tries < 200; tries++) {
                if (!still) node.scrollIntoView({block: 'center'});
                const top = node.getBoundingClientRect().top;
                await new Promise(done => setTimeout(() => requestAnimationFrame(done), 120));
                still = node.getBoundingClientRect().top === top ? still + 1 : 0;
            }
        }"""
        plane.evaluate(script)
        return plane

    def drag(self, start, dx, dy, steps=5):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + dx, start[1] + dy, steps=steps)
        self.page.mouse.up()

    @contextmanager
    def repainted(self, plane, or_words=False):
        """Wait until Python has answered with a different picture."""
        parts = ".kq-area, .kq-unseen" if or_words else ".kq-area"
        script = f"node => [...node.querySelectorAll('{parts}')].map(a => a.innerHTML).join()"
        before = plane.evaluate(script)
        yield
        changed = f"([node, before]) => ({script})(node) !== before"
        self.page.wait_for_function(changed, arg=[plane.element_handle(), before])


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def wait_until_still(locator):
    """Until it has kept its place for 60 frames, which take longer on a busy machine."""
    locator.evaluate(
        """async node => {
            for (let still = 0; still < 60; ) {
                const top = node.getBoundingClientRect().top;
                await new Promise(requestAnimationFrame);
                still = node.getBoundingClientRect().top === top ? still + 1 : 0;
            }
        }"""
    )


def pixels(locator):
    """What the screen shows there, as rows of red, green and blue."""
    image = Image.open(io.BytesIO(locator.screenshot())).convert("RGB")
    return np.asarray(image, dtype=int).reshape(-1, 3)


def widget_of(plane):
    """The whole widget: the plane with its controls and sentences."""
    return plane.locator("xpath=ancestor::*[contains(@class, 'jp-OutputArea-output')]")
