"""List the files in a folder or a zip. Nothing is unpacked, and nothing is written."""

import contextlib
import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

MAX_ZIP_MB = 2000
MAX_ZIP_FILES = 50_000
MAX_FILE_MB = 200
_OUTPUT = (".csv", ".html", "feedback.zip")
_ENCRYPTED_FLAG = 0x1  # bits of a zip member's flags
_UTF8_NAME_FLAG = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """Its path within what was handed in."""
    read: Callable[[], bytes]
    """Raises ValueError, with the reason, if it cannot."""
    on_disk: Path | None = None
    is_refused: bool = False
    """A zip that may hold notebooks, and cannot be opened."""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        return self.is_refused or is_notebook_name(self.parts[-1])

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")


def is_notebook_name(name: str) -> bool:
    """Browsers and mail programs may add an ending of their own."""
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def list_files(source: Path, out: Path, keep_open: contextlib.ExitStack) -> list[File]:
    """All files in order of path, but for hidden ones and an earlier run's output.

    A zip of notebooks is listed like a folder: the class's download, and a student's zip in that.
    """
    if source.is_dir():
        files = list(_in_folder(source, out.resolve()))
    elif not source.exists():
        raise ValueError(f"There is no {source}. Give a notebook, a folder or a zip.")
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        try:
            archive = keep_open.enter_context(_checked_zip(source))
        except ValueError as error:
            raise ValueError(f"{source} is refused: {error}.") from None
        files = [File(parts, partial(_unzip, archive, info)) for parts, info in _members(archive)]
    elif is_notebook_name(source.name):
        folder = source.resolve().parent.name
        files = [File((clean_name(folder), clean_name(source.name)), _reader(source))]
    else:
        raise ValueError(f"{source} is not a notebook (.ipynb), a folder or a zip.")
    keep_open.callback(_opened.cache_clear)
    return sorted(_unpacked(files, depth=2), key=lambda file: file.parts)


def _unpacked(files: list[File], depth: int) -> Iterator[File]:
    for file in files:
        if not file.is_zip or depth == 0:
            yield file
            continue
        try:
            members = list(_members(_opened(file)))
        except ValueError as error:
            yield File(file.parts, partial(_refuse, str(error)), is_refused=True)
            continue
        inside = [File(file.parts + parts, partial(_unzip_from, file, m)) for parts, m in members]
        inside = list(_unpacked(inside, depth - 1))
        yield from inside if any(member.is_notebook for member in inside) else [file]


@lru_cache(maxsize=3)  # files are read in order, so the last few zips are all that is needed
def _opened(zipped: File) -> zipfile.ZipFile:
    """It closes itself when the cache lets go of it."""
    is_on_disk = zipped.on_disk and zipped.on_disk.is_file() and os.access(zipped.on_disk, os.R_OK)
    if zipped.on_disk and is_on_disk:  # a class's download may be larger than any one file
        return _checked_zip(zipped.on_disk)
    return _checked_zip(io.BytesIO(zipped.read()))


def _unzip_from(zipped: File, member: zipfile.ZipInfo) -> bytes:
    return _unzip(_opened(zipped), member)


def clean_name(name: str) -> str:
    """One spelling of each accent, on one line, in characters that can be written as UTF-8."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))


def _refuse(reason: str) -> bytes:
    raise ValueError(reason)


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def _in_folder(root: Path, out: Path) -> Iterator[File]:
    def stop(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=stop):
        here = Path(folder)
        folders[:] = [name for name in folders if not _is_hidden(name)]  # os.walk enters only these
        # A link to a folder is not followed. It is listed, so that the summary mentions it.
        links = [name for name in folders if (here / name).is_symlink()]
        for name in names + links:
            is_output = name.endswith(_OUTPUT) and here.resolve().is_relative_to(out)
            is_output |= name == "feedback.zip" and (here / ".kqlib").is_dir()  # another week's
            if _is_hidden(name) or is_output:
                continue
            parts = (here / name).relative_to(root).parts
            yield File(tuple(map(clean_name, parts)), _reader(here / name), here / name)


def _reader(path: Path) -> Callable[[], bytes]:
    def read() -> bytes:
        try:
            about = path.stat()
            if not stat.S_ISREG(about.st_mode):
                raise ValueError("it is not an ordinary file")
            _require_small(about.st_size)
            return path.read_bytes()
        except OSError as error:
            raise ValueError(f"the file cannot be read ({error.strerror})") from None

    return read


def _require_small(size: int) -> None:
    if size > MAX_FILE_MB * 10**6:
        raise ValueError(f"the file is over {MAX_FILE_MB} MB, so its outputs need clearing")


def _checked_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    with contextlib.ExitStack() as on_error:
        try:
            archive = on_error.enter_context(zipfile.ZipFile(source))
        except _ZIP_ERRORS:
            raise ValueError("the zip is damaged or incomplete") from None
        members = archive.infolist()
        unpacked_size = sum(member.file_size for member in members)
        if len(members) > MAX_ZIP_FILES or unpacked_size > MAX_ZIP_MB * 10**6:
            raise ValueError(f"the zip holds more than {MAX_ZIP_MB} MB or {MAX_ZIP_FILES} files")
        for member in members:
            name = member.filename.replace("\\", "/")
            is_absolute = re.match(r"/.|[A-Za-z]:", name)
            if is_absolute or ".." in name.split("/"):
                raise ValueError(f"the zip has a path outside itself, {clean_name(name)}")
        on_error.pop_all()
    return archive


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[tuple[str, ...], zipfile.ZipInfo]]:
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & _UTF8_NAME_FLAG:  # macOS writes UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        parts = tuple(clean_name(part) for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/") and not any(map(_is_hidden, parts)):
            yield parts, member


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _require_small(member.file_size)
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise ValueError("the zip needs a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the zip uses an unusual compression, so it must be unpacked first")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # bounded, in case the stated size is false
    except (*_ZIP_ERRORS, OSError):
        raise ValueError("the file is damaged inside the zip") from None
