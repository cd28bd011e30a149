"""The site's folder. A list in it names our files, and no others are ever replaced."""

import os
import shutil
from pathlib import Path

_LIST = ".kqlib-site"


def require_ours(folder: Path) -> None:
    """Accept a new folder, an empty one, or one that holds an earlier site."""
    is_free = not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir()))
    if not (is_free or (folder / _LIST).is_file()):
        raise ValueError(f"{folder} exists, and `kqlib site` did not make it. Name a new folder.")


def fill(folder: Path, built: Path) -> None:
    """Replace the last build's files. Those added since, such as .git or CNAME, stay."""
    require_ours(folder)
    folder.mkdir(parents=True, exist_ok=True)
    listing, present, new = folder / _LIST, _files(folder), _files(built)
    listed = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    old = present.intersection(listed)
    if taken := (present - old) & new:
        raise ValueError(f"{folder / min(taken)} is not from `kqlib site`, and is in the way.")
    for name in old:
        (folder / name).unlink()
    listing.write_text("\n".join(sorted(new)), encoding="utf-8")  # first, in case of a Ctrl-C
    shutil.copytree(built, folder, dirs_exist_ok=True)


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
