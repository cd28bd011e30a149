"""The course as a static web site, built by Sphinx."""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from kqteach.site.folder import fill, require_ours
from kqteach.site.sources import write_sources

_EXTRA = ("sphinx", "myst_nb", "furo", "jupyter_server_mathjax")


def build_site(root: Path, folder: Path) -> None:
    """Publish the checkout at `root`. A build that fails leaves `folder` as it was."""
    if not (any(root.glob("lessons/*.ipynb")) and any(root.glob("docs/*.md"))):
        raise ValueError("There are no lessons/ and docs/ here. Run this in the course's folder.")
    require_ours(folder)
    if not all(map(find_spec, _EXTRA)):
        raise ValueError(
            'The site needs Sphinx and its extensions. Get them with: pip install -e ".[site]"'
        )
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "source").resolve(), Path(scratch, "out")
        write_sources(root, source)
        sphinx = [sys.executable, "-X", "utf8", "-m", "sphinx", "-M", "html", str(source), str(out)]
        options = ["--conf-dir", str(Path(__file__).parent), "--quiet", "--fail-on-warning"]
        done = subprocess.run([*sphinx, *options, "--no-color"], capture_output=True)
        if done.returncode:
            problems = done.stderr.decode(errors="replace").replace(str(source), str(root))
            raise ValueError(f"The site was not written. Sphinx says:\n{problems.strip()}")
        fill(folder, out / "html")
