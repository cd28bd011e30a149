"""Try the committed files for Binder and for the dev container, as far as that needs no Docker.

    python tests/platforms/containers.py [binder] [devcontainer] [--python PATH]

Run it in the developer's environment. It needs Python 3.12, git, Chromium and a network, and on
PATH `repo2docker` (jupyter-repo2docker, from pip) and `devcontainer` (@devcontainers/cli, from
npm). Each tool reads its files, and then their commands are run in a fresh clone with a new home.

No image is built. So Binder's own environment, the dev container's image and VS Code are not run.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
from helpers.lab import QUIET, find_browser, serving  # noqa: E402

VERSION = "3.12"
LESSON = "my-course/00_start_here.ipynb"
INSTALLED_FOR_A_LEARNER = """
import importlib.util, os
import kqlib as kq
assert kq.__file__.startswith(os.environ["HOME"]) and "site-packages" in kq.__file__, kq.__file__
assert not importlib.util.find_spec("playwright"), "The test tools were installed."
X, y = kq.data.xor()
assert kq.SVM(kernel=kq.Polynomial(2)).fit(X, y).score(X, y) == 1
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def new_user(home, programs):
    """A clone in this home, and variables with which `python` is the one among these programs."""
    run("git", "clone", "--quiet", ROOT, home / "course")
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("JUPYTER", "PYTHON", "XDG"))}
    return home / "course", kept | {"HOME": str(home), "PATH": f"{programs}:{os.defpath}"}


def assert_a_learner_can_work(clone, variables):
    assert (clone / LESSON).is_file()
    run("python", "-c", INSTALLED_FOR_A_LEARNER, cwd=clone / "my-course", env=variables)
    assert run("git", "status", "--porcelain", cwd=clone) == ""


def binder(home, python):
    clone, variables = new_user(home, home / "env" / "bin")
    recipe = run("repo2docker", "--no-build", "--user-name=learner", "--user-id=1000", clone)
    packages = f"environment.py-{VERSION}-"  # the file of Binder's own, whose name it escapes
    assert packages.replace("-", "-2d").replace(".", "-2e") in recipe, recipe
    assert ".binder/postBuild" in recipe, recipe
    assert "requirements.txt" not in recipe, recipe

    run(python, "-m", "venv", home / "env")
    run(clone / ".binder" / "postBuild", cwd=clone, env=variables)
    assert_a_learner_can_work(clone, variables)

    # BinderHub starts plain `jupyter-lab` in the repository, and sends the browser to its root.
    command = ["jupyter-lab", "--allow-root", "--ServerApp.base_url=/user/learner/"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly", "--expose-app-in-browser"]
    with serving(command, home, variables, cwd=clone) as server:
        assert_it_opens_on_a_live_lesson(f"{server['url']}?token={server['token']}")


def assert_it_opens_on_a_live_lesson(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(180_000)
        page.goto(address)
        panel = "window.jupyterapp?.shell.currentWidget"
        page.wait_for_function(f"{panel}?.sessionContext?.session?.kernel?.status === 'idle'")
        assert page.evaluate(f"{panel}.context.path") == LESSON
        page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
        expect(page.locator(".kq-point").first).to_be_attached(timeout=180_000)
        errors = page.locator("[data-mime-type$='stderr'], [data-mime-type$='error']")
        expect(errors).to_have_count(0)
        clicker = "key => key.keys[0] === 'PageDown' && key.command === 'deck:forward'"
        assert page.evaluate(f"jupyterapp.commands.keyBindings.some({clicker})")
        browser.close()


def devcontainer(home, python):
    clone, variables = new_user(home, home / "bin")
    # The tool first asks Docker for a running container. `true` answers that there is none.
    read = ["devcontainer", "read-configuration", "--docker-path", "true"]
    settings = json.loads(run(*read, "--workspace-folder", clone))["configuration"]
    assert f"/python:{VERSION}-" in settings["image"]

    (home / "bin").mkdir()
    (home / "bin" / "python").symlink_to(python)
    run("sh", "-c", settings["onCreateCommand"], cwd=clone, env=variables)
    assert_a_learner_can_work(clone, variables)
    extensions = run(home / ".local/bin/jupyter", "--paths", cwd=home, env=variables)
    assert str(home / ".local/etc/jupyter") in extensions
    assert (home / ".local/etc/jupyter/jupyter_server_config.d/kqlib.json").is_file()

    (home / "bin" / "code").symlink_to(shutil.which("realpath"))  # it names what it is to open
    opened = run("sh", "-c", settings["postAttachCommand"], cwd=clone, env=variables)
    assert opened == f"{clone / LESSON}\n"
    assert settings["customizations"]["codespaces"]["openFiles"] == [LESSON]


def main():
    trials = {"binder": binder, "devcontainer": devcontainer}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trials", nargs="*", help="binder or devcontainer; by default both")
    parser.add_argument("--python", default=f"python{VERSION}", help="not one of a venv")
    options = parser.parse_args()
    if unknown := set(options.trials) - trials.keys():
        parser.error(f"There is no trial {unknown.pop()}.")
    programs = [options.python, "git", "repo2docker", "devcontainer"]
    if not all(map(shutil.which, programs)) or not find_browser():
        sys.exit(f"This needs {', '.join(programs)} and chromium. See the top of {__file__}.")
    python = run(options.python, "-c", "import sys; print(sys.executable)").strip()
    assert run(python, "--version").startswith(f"Python {VERSION}.")
    for name in options.trials or trials:
        with tempfile.TemporaryDirectory() as home:
            trials[name](Path(home).resolve(), python)
        print(f"{name}: passed", flush=True)


if __name__ == "__main__":
    main()
