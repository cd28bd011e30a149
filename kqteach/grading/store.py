"""The output folder: marks kept for resuming, and files that are written whole or not at all."""

import contextlib
import functools
import glob
import itertools
import json
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import kqlib
import kqteach
from kqlib.course import notebooks_folder
from kqteach.grading.plan import Task
from kqteach.grading.results import ExerciseVerdict, Settings, digest_of

FORMAT = 1


class Store:
    def __init__(self, out: Path) -> None:
        if out.exists() and not out.is_dir():
            raise ValueError(f"{out} is a file, and --out needs a folder.")
        self.out = out
        self._own = out / ".kqlib"
        self.index = self._own / "written.json"
        content = _load(self.index)
        if content.get("format", FORMAT) != FORMAT:
            raise ValueError(f"A later kqlib wrote {out}. Upgrade, or give another --out.")
        if self.index.exists() and not content:
            raise self.damaged()
        # The digest of each output file as it was written. A file that differs has been edited.
        self._written: dict[str, str] = content.get("files", {})
        self.record: dict[str, Any] | None = content.get("record")  # 0.1.0 kept none
        self.earlier_keys = {path.stem for path in self._own.glob("*.json")}

    def damaged(self) -> ValueError:
        return ValueError(
            f"{self.index} is damaged or cannot be read. Restore it, or delete it and grade all "
            "the hand-ins again, the corrections last."
        )

    def is_edited(self, name: str) -> bool:
        path = self.out / name
        return name in self._written and path.exists() and _file_digest(path) != self._written[name]

    def recall(self, key: str) -> list[ExerciseVerdict] | None:
        """The verdicts stored under this key, or None if they are missing or unreadable."""
        record = _load(self._own / f"{key}.json")
        with contextlib.suppress(KeyError, TypeError):
            if record["format"] == FORMAT:
                return [ExerciseVerdict(**verdict) for verdict in record["verdicts"]]
        return None

    def remember(self, key: str, verdicts: list[ExerciseVerdict]) -> None:
        self._save(f"{key}.json", verdicts=[asdict(verdict) for verdict in verdicts])

    def save_record(self, record: dict[str, Any]) -> None:
        self.record = record
        self._save_index()

    def publish(self, files: Iterable[tuple[str, bytes]], leave: Collection[str] = ()) -> list[str]:
        """Replace the last run's output. What someone else wrote is renamed, and listed.

        The files in `leave` stay as they are, edited or not, and are written only if missing.
        """
        left_over = dict(self._written)
        set_aside = []
        try:
            for name, content in files:
                path = self.out / name
                unedited = (left_over.pop(name, None), digest_of(content))
                with _naming_on_failure(path):
                    if name in leave and path.exists():
                        continue
                    if path.is_file() and _file_digest(path) not in unedited:
                        kept = _set_aside(path)
                        set_aside.append(kept.relative_to(self.out).as_posix())
                write(path, content)
                self._written[name] = digest_of(content)
            for name, written in left_over.items():
                del self._written[name]
                _remove_if_unedited(self.out / name, written)
        except BaseException:
            with contextlib.suppress(ValueError):  # a second failure must not hide the first
                self._save_index()
            raise
        self._save_index()
        return set_aside

    def keep_copy(self, path: Path) -> None:
        """Keep each version of a file of the instructor's, as `.kqlib/by_hand-1.csv` and so on."""
        content = path.read_bytes()
        for n in itertools.count(1):
            copy = self._own / f"{path.stem}-{n}{path.suffix}"
            if not copy.exists():
                write(copy, content)
            if copy.read_bytes() == content:
                return

    def _save_index(self) -> None:
        self._save(self.index.name, files=self._written, record=self.record)

    def _save(self, name: str, **content: Any) -> None:
        record = {"format": FORMAT, **content}
        write(self._own / name, json.dumps(record).encode())


def key_of(tasks: list[Task], settings: Settings, files: Iterable[Path]) -> str:
    """The name under which marks are stored. It changes with all that could change a verdict."""
    parts = [_source_digest(), settings, tasks, [_file_digest(path) for path in files]]
    return digest_of(parts)


@functools.cache
def _source_digest() -> str:
    """Of the code that marks: kqlib, kqteach, and the checks beside the lessons' sources."""
    packages = [Path(package.__path__[0]) for package in (kqlib, kqteach)]
    checks = notebooks_folder() / "solutions" / "src"
    digests = []
    for folder in *packages, checks:
        # An editor's lock files and checkpoints are hidden, and `glob` passes over those.
        names = glob.glob("**/*.py", root_dir=folder, recursive=True)  # noqa: PTH207
        digests += [(name, _file_digest(folder / name)) for name in sorted(names)]
    return digest_of(digests)


def _file_digest(path: Path) -> str:
    return digest_of(path.read_bytes())


def _load(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.part")
    with _naming_on_failure(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _naming_on_failure(path: Path) -> Iterator[None]:
    """The system's own error names the draft, or, as for a full disk, no file at all."""
    try:
        yield
    except OSError as error:
        advice = "Put that right"
        if isinstance(error, PermissionError):
            advice = "If it is open in a spreadsheet, close it"
        elif isinstance(error, FileExistsError | NotADirectoryError):
            advice = "A file is in the place of one of its folders. Move it"
        raise ValueError(
            f"Cannot write {path} ({error.strerror or error}). {advice} and run the same command "
            "again."
        ) from None


def _remove_if_unedited(path: Path, digest: str) -> None:
    """Its folder goes too, if that leaves it empty."""
    with contextlib.suppress(OSError):
        if _file_digest(path) == digest:
            path.unlink()
            path.parent.rmdir()


def _set_aside(path: Path) -> Path:
    """Rename grades.csv to grades.edited-1.csv, or to the first such name that is free."""
    candidates = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
    free = next(candidate for candidate in candidates if not candidate.exists())
    return path.rename(free)
