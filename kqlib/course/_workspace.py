"""A learner's own copy of the course, and JupyterLab on it."""

import os
import sys
from pathlib import Path

_FIRST_LESSON = "00_start_here.ipynb"
# The pages that a learner needs. They link only to one another, so no link in the copy is dead.
_MANUAL = ("learner", "notation", "library", "methods", "performance")


def notebooks_folder() -> Path:
    """The folder that holds lessons/, solutions/ and docs/: inside the package, or the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_notebooks" if (package / "_notebooks").is_dir() else package.parent


def copy_course(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the lessons, with solutions/ and docs/ beneath. Return the files copied and kept."""
    copied: list[Path] = []
    kept: list[Path] = []
    source = notebooks_folder()
    for target, files in [
        (folder, source.glob("lessons/*.ipynb")),
        (folder / "solutions", source.glob("solutions/*.ipynb")),
        (folder / "docs", (source / "docs" / f"{page}.md" for page in _MANUAL)),
    ]:
        if target.exists() and not target.is_dir():
            raise ValueError(f"{target} is a file, and a folder is needed. Choose another place.")
        target.mkdir(parents=True, exist_ok=True)
        for file in sorted(files):
            copy = target / file.name
            if _create(copy, file.read_bytes()):
                copied.append(copy)
            else:
                kept.append(copy)
    return copied, kept


def lab_command(folder: Path, options: list[str]) -> list[str]:
    """Open the first lesson. Jupyter's token and its loopback address are left as they are."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # as is usual in a container
    return [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{_FIRST_LESSON}",
        # JupyterLab would otherwise ask the internet for news, updates and extensions.
        f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        *(["--allow-root"] if is_root else []),
        *options,
    ]


def _create(path: Path, content: bytes) -> bool:
    """Write a new file whole or not at all. Return False if the name is taken."""
    if os.path.lexists(path):
        return False
    file = path.open("xb")
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
    return True
