"""The output folder: marks kept for resuming, and files that are written whole or not at all."""

import contextlib
import functools
import glob
import hashlib
import itertools
import json
import uuid
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import kqlib
import kqteach
from kqlib.course import notebooks_folder
from kqteach.grading.plan import Task
from kqteach.grading.results import ExerciseVerdict, Settings

FORMAT = 1


class Store:
    def __init__(self, out: Path) -> None:
        if out.exists() and not out.is_dir():
            raise ValueError(f"{out} is a file, and --out needs a folder.")
        self._out = out
        self._own = out / ".kqlib"
        record = _load(self._own / "written.json")
        if record.get("format", FORMAT) != FORMAT:
            raise ValueError(f"A later kqlib wrote {out}. Upgrade, or give another --out.")
        # The digest of each output file as it was written. A file that differs has been edited.
        self._written: dict[str, str] = record.get("files", {})
        self.earlier_keys = {path.stem for path in self._own.glob("*.json")}

    def recall(self, key: str) -> list[ExerciseVerdict] | None:
        """The verdicts stored under this key, or None if they are missing or unreadable."""
        record = _load(self._own / f"{key}.json")
        with contextlib.suppress(KeyError, TypeError):
            if record["format"] == FORMAT:
                return [ExerciseVerdict(**verdict) for verdict in record["verdicts"]]
        return None

    def remember(self, key: str, verdicts: list[ExerciseVerdict]) -> None:
        self._save(f"{key}.json", verdicts=[asdict(verdict) for verdict in verdicts])

    def publish(self, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """Replace the last run's output. What someone else wrote is renamed, and listed."""
        left_over = dict(self._written)
        set_aside = []
        try:
            for name, content in files:
                path = self._out / name
                unedited = (left_over.pop(name, None), _digest(content))
                if path.exists() and _file_digest(path) not in unedited:
                    kept = _set_aside(path)
                    set_aside.append(kept.relative_to(self._out).as_posix())
                _write(path, content)
                self._written[name] = _digest(content)
            for name, digest in left_over.items():
                del self._written[name]
                _remove_if_unedited(self._out / name, digest)
        except PermissionError as error:
            advice = "If it is open in a spreadsheet, close it and run the same command again."
            raise ValueError(f"Cannot write {path} ({error.strerror}). {advice}") from None
        finally:
            self._save("written.json", files=self._written)
        return set_aside

    def _save(self, name: str, **content: Any) -> None:
        record = {"format": FORMAT, **content}
        _write(self._own / name, json.dumps(record).encode())


def key_of(tasks: list[Task], settings: Settings, files: Iterable[Path]) -> str:
    """The name under which marks are stored. It changes with all that could change a verdict."""
    parts = [_source_digest(), settings, tasks, [_file_digest(path) for path in files]]
    return _digest(repr(parts).encode())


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
    return _digest(repr(digests).encode())


def _file_digest(path: Path) -> str:
    return _digest(path.read_bytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _load(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
