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
from functools import partial
from pathlib import Path

MAX_ZIP_MB, MAX_ZIP_FILES, MAX_FILE_MB = 2000, 50_000, 200
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class File:
    parts: tuple[str, ...]
    """Its path within what was handed in."""
    read: Callable[[], bytes]
    """Raises ValueError, with the reason, if it cannot."""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        return bool(re.search(r"\.ipynb(\.txt|\.json)?$", self.parts[-1], re.IGNORECASE))

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")


def list_files(source: Path, out: Path, keep_open: contextlib.ExitStack) -> list[File]:
    """All files in order of path, but for hidden ones and an earlier run's output."""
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
    else:
        files = [File((tidy(source.resolve().parent.name), tidy(source.name)), _reader(source))]
        if not files[0].is_notebook:
            raise ValueError(f"{source} is not a notebook (.ipynb), a folder or a zip.")
    return sorted(files, key=lambda file: file.parts)


def notebooks_in(zipped: File) -> list[File]:
    """The notebooks in a student's own zip. If it is refused, one file that says why."""

    def read(member: zipfile.ZipInfo | None) -> bytes:
        with _checked_zip(io.BytesIO(zipped.read())) as archive:
            return _unzip(archive, member) if member else b""

    try:
        with _checked_zip(io.BytesIO(zipped.read())) as archive:
            files = [File(zipped.parts + p, partial(read, info)) for p, info in _members(archive)]
    except ValueError:
        return [File(zipped.parts, partial(read, None))]
    return sorted((file for file in files if file.is_notebook), key=lambda file: file.parts)


def tidy(name: str) -> str:
    """One spelling of each accent, on one line, in characters that can be written as UTF-8."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def _in_folder(root: Path, out: Path) -> Iterator[File]:
    def stop(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=stop):
        here = Path(folder)
        folders[:] = [f for f in folders if not _is_hidden(f)]
        for name in names + [f for f in folders if (here / f).is_symlink()]:
            parts = (here / name).relative_to(root).parts
            file = File(tuple(map(tidy, parts)), _reader(here / name))
            is_output = name.endswith((".csv", ".html")) and here.resolve().is_relative_to(out)
            if not _is_hidden(name) and not is_output:
                yield file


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
        except _DAMAGE:
            raise ValueError("the zip is damaged or incomplete") from None
        members = archive.infolist()
        if len(members) > MAX_ZIP_FILES or sum(m.file_size for m in members) > MAX_ZIP_MB * 10**6:
            raise ValueError(f"the zip holds more than {MAX_ZIP_MB} MB or {MAX_ZIP_FILES} files")
        for member in members:
            name = member.filename.replace("\\", "/")
            if re.match(r"/.|[A-Za-z]:", name) or ".." in name.split("/"):
                raise ValueError(f"the zip has a path outside itself, {tidy(name)}")
        on_error.pop_all()
    return archive


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[tuple[str, ...], zipfile.ZipInfo]]:
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        parts = tuple(tidy(part) for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/") and not any(map(_is_hidden, parts)):
            yield parts, member


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _require_small(member.file_size)
    if member.flag_bits & 0x1:
        raise ValueError("the zip needs a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("the zip uses an unusual compression, so it must be unpacked first")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # a bound, in case the stated size is a lie
    except (*_DAMAGE, OSError):
        raise ValueError("the file is damaged inside the zip") from None
