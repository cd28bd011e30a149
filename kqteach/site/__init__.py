"""The course as a static web site, built by Sphinx.

`sources` writes what Sphinx reads, and `conf` holds its settings.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from kqteach.site.sources import write_sources

_EXTRA = ("sphinx", "myst_nb", "furo", "jupyter_server_mathjax")
_MANIFEST = ".kqlib-site"  # lists the files that the last build wrote; no others are ever replaced


def build_site(root: Path, folder: Path) -> None:
    """Publish the checkout at `root`. A build that fails leaves `folder` as it was."""
    if not (any(root.glob("lessons/*.ipynb")) and any(root.glob("docs/*.md"))):
        raise ValueError("There are no lessons/ and docs/ here. Run this in the course's folder.")
    _require_ours(folder)
    if not all(map(find_spec, _EXTRA)):
        raise ValueError(
            'The site needs Sphinx and its extensions. Get them with: pip install -e ".[site]"'
        )
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source").resolve()
        out = Path(scratch, "out")
        write_sources(root, source)
        sphinx = [sys.executable, "-X", "utf8", "-m", "sphinx", "-M", "html", str(source), str(out)]
        options = ["--conf-dir", str(Path(__file__).parent), "--quiet", "--fail-on-warning"]
        done = subprocess.run([*sphinx, *options, "--no-color"], capture_output=True)
        if done.returncode:
            problems = done.stderr.decode(errors="replace").replace(str(source), str(root))
            raise ValueError(f"The site was not written. Sphinx says:\n{problems.strip()}")
        fill(folder, out / "html")


def _require_ours(folder: Path) -> None:
    """Accept a new folder, an empty one, or one that holds an earlier site."""
    is_new = not os.path.lexists(folder)
    is_empty = folder.is_dir() and not any(folder.iterdir())
    is_site = (folder / _MANIFEST).is_file()
    if not (is_new or is_empty or is_site):
        raise ValueError(f"{folder} exists, and `kqlib site` did not make it. Name a new folder.")


def fill(folder: Path, built: Path) -> None:
    """Replace the last build's files. Those added since, such as .git or CNAME, stay."""
    _require_ours(folder)
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / _MANIFEST
    listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
    present = _files(folder)
    old = present.intersection(listed)
    new = _files(built)
    in_the_way = (present - old) & new
    if in_the_way:
        raise ValueError(f"{folder / min(in_the_way)} is not from `kqlib site`, and is in the way.")
    for name in old:
        (folder / name).unlink()
    # The manifest is written first, so that a copy cut short by Ctrl-C is still known to be ours.
    manifest.write_text("\n".join(sorted(new)), encoding="utf-8")
    shutil.copytree(built, folder, dirs_exist_ok=True)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
