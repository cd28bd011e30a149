"""Start each kernel under bubblewrap, where it sees Python, its own folder and nothing else.

The sandbox begins empty, and only what Python needs is put in it, read-only. Where something
private lies inside that, an empty folder is laid over it.
"""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import kqlib
import kqteach
from kqlib.course import notebooks_folder
from kqteach.grading.launcher import ENVIRONMENT, Child, python_command, start_afresh

_ISOLATION = [
    "--unshare-all",  # its own network, with nothing on it, and its own list of processes
    "--unshare-user",
    *("--cap-drop", "ALL"),  # or, under root, it could take the covering folders away
    "--new-session",
    "--die-with-parent",
]
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"]
_SYSTEM += ["/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime"]


class Sandbox:
    """Takes the place of a `Launcher`. Raises ValueError if no sandbox can be made here."""

    def __init__(self, private: Iterable[Path]) -> None:
        if sys.platform != "linux":
            raise ValueError("--sandbox works only on Linux. Nothing was graded.")
        program = shutil.which("bwrap")
        if not program:
            raise ValueError(
                "--sandbox needs bubblewrap, and `bwrap` is not on the PATH. Nothing was graded. "
                "On Debian or Ubuntu: sudo apt install bubblewrap"
            )
        self._program = program
        self._visible = _what_python_needs()
        key = [notebooks_folder(), *(folder / "kqlib" / "_notebooks" for folder in _libraries())]
        private = [*private, *key, Path.home(), Path(tempfile.gettempdir())]
        self._covered = _places_of(private, self._visible)
        self._try_it()

    def start(self, home: Path) -> Child:
        return start_afresh(home, self._wrapper(home), _environment(home))

    def close(self) -> None:
        """Each sandbox ends with its kernel, so nothing is left to do."""

    def _wrapper(self, home: Path) -> list[str]:
        temporary = home / "tmp"
        temporary.mkdir()
        mounts: dict[Path, list[str | Path]] = {path: ["--ro-bind", path] for path in self._visible}
        for path in self._covered:
            mounts[path] = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
        mounts |= {link: ["--symlink", link.resolve()] for link in _links_to_python(self._visible)}
        mounts[Path("/proc")] = ["--proc"]
        mounts[Path("/dev")] = ["--dev"]
        mounts[Path("/tmp")] = mounts[Path("/dev/shm")] = ["--bind", temporary]
        mounts[home] = ["--bind", home]

        options: list[str | Path] = []
        for path in sorted(mounts):  # a folder comes before what lies inside it
            options += [*mounts[path], path]
        # The key's folder is there but empty, so that an attempt to list it is noticed.
        options += ["--dir", notebooks_folder() / "solutions" / "src"]
        # These are held in memory, so a hand-in could otherwise fill that by writing to them.
        covers = [path for path in mounts if mounts[path] == ["--tmpfs"]]
        for path in Path("/"), Path("/dev"), *covers:
            options += ["--remount-ro", path]
        return [self._program, *_ISOLATION, *map(str, options), "--chdir", str(home), "--"]

    def _try_it(self) -> None:
        with tempfile.TemporaryDirectory(prefix="kqlib-") as folder:
            home = Path(folder)
            command = [*self._wrapper(home), *python_command("pass")]
            tried = subprocess.run(
                command, env=_environment(home), stdin=subprocess.DEVNULL, capture_output=True
            )
        if tried.returncode:
            last_line = tried.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ValueError(
                f"--sandbox cannot run Python under bubblewrap here ({last_line}). Nothing was "
                "graded. It needs user namespaces, which containers and some systems forbid."
            )


def _environment(home: Path) -> dict[str, str]:
    """None of the grader's own variables, which may hold tokens."""
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    own = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "PYTHONUSERBASE": site.getuserbase()}
    return ENVIRONMENT | own


def _libraries() -> list[Path]:
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders.append(site.getusersitepackages())
    return [Path(folder) for folder in folders]


def _what_python_needs() -> list[Path]:
    """Only parts of each prefix, since a prefix can be a folder with other contents, or a home."""
    paths = [*map(Path, _SYSTEM), *_libraries()]
    paths += [Path(package.__path__[0]) for package in (kqlib, kqteach)]
    for prefix in sys.prefix, sys.base_prefix, Path(sys.executable).resolve().parents[1]:
        paths += [Path(prefix, part) for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    existing = {path for path in paths if path.exists()}
    # Nothing can be mounted on a link, and one inside a visible folder is there already.
    return sorted(existing - {p for p in existing if p.is_symlink() and _is_inside(p, existing)})


def _links_to_python(visible: list[Path]) -> list[Path]:
    """The links that lead from `sys.executable` to the program, by way of other folders."""
    links = []
    path = Path(sys.executable)
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        if not _is_inside(path, visible):
            links.append(path)
    return links


def _is_inside(path: Path, folders: Iterable[Path]) -> bool:
    return any(folder in path.parents for folder in folders)


def _places_of(private: list[Path], visible: list[Path]) -> set[Path]:
    """Where the private paths would show in the sandbox. Links can give one several places."""
    places = set()
    for path in (path.resolve() for path in private if path.exists()):
        for folder in visible:
            if path.is_relative_to(folder.resolve()):
                places.add(folder / path.relative_to(folder.resolve()))
    return places
