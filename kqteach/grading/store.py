"""The output folder: marks kept for resuming, and files that are written whole or not at all."""

import contextlib
import functools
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
from kqteach.grading.results import Settings, Verdict

FORMAT = 1


class Store:
    def __init__(self, out: Path) -> None:
        if out.exists() and not out.is_dir():
            raise ValueError(f"{out} is a file, and --out needs a folder.")
        self._out, self._own = out, out / ".kqlib"
        record = _load(self._own / "written.json")
        if record.get("format", FORMAT) != FORMAT:
            raise ValueError(f"A later kqlib wrote {out}. Upgrade, or give another --out.")
        self._written: dict[str, str] = record.get("files", {})
        self.earlier = {path.stem for path in self._own.glob("*.json")}  # the keys of other runs

    def recall(self, key: str) -> list[Verdict] | None:
        record = _load(self._own / f"{key}.json")
        with contextlib.suppress(KeyError, TypeError):
            if record["format"] == FORMAT:
                return [Verdict(**verdict) for verdict in record["verdicts"]]
        return None

    def remember(self, key: str, verdicts: list[Verdict]) -> None:
        self._save(f"{key}.json", verdicts=[asdict(verdict) for verdict in verdicts])

    def publish(self, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """Replace the last run's output. What someone else wrote is renamed, and listed."""
        stale, set_aside = dict(self._written), []
        try:
            for name, content in files:
                path, ours = self._out / name, (stale.pop(name, None), _digest(content))
                if path.exists() and _digest(path.read_bytes()) not in ours:
                    set_aside.append(_set_aside(path).relative_to(self._out).as_posix())
                _write(path, content)
                self._written[name] = _digest(content)
            for name, digest in stale.items():
                path = self._out / name
                del self._written[name]
                with contextlib.suppress(OSError):
                    if _digest(path.read_bytes()) == digest:
                        path.unlink()
                        path.parent.rmdir()
        except PermissionError as error:
            advice = "If it is open in a spreadsheet, close it and run the same command again."
            raise ValueError(f"Cannot write {path} ({error.strerror}). {advice}") from None
        finally:
            self._save("written.json", files=self._written)
        return set_aside

    def _save(self, name: str, **content: Any) -> None:
        _write(self._own / name, json.dumps({"format": FORMAT, **content}).encode())


def key_of(tasks: list[Task], settings: Settings, files: Iterable[Path]) -> str:
    """Changes when anything does that could change a verdict, the checks in kqlib included."""
    parts = [_source_digest(), settings, tasks, [_digest(path.read_bytes()) for path in files]]
    return _digest(repr(parts).encode())


@functools.cache
def _source_digest() -> str:
    packages = [Path(package.__path__[0]) for package in (kqlib, kqteach)]
    checks = notebooks_folder() / "solutions" / "src"
    sources = [path for folder in (*packages, checks) for path in sorted(folder.rglob("*.py"))]
    return _digest(b"".join(path.read_bytes() for path in sources))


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


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
