"""Whose file is this? The path says, in one of a few layouts."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from kqteach.grading.files import File, tidy

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+")
_CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>(?i:LATE)_)?(?P<id>\d+)_\d+_.")
_ENDING = re.compile(r"(-Copy\d+| ?\(\d+\)|( -)? copy( \d+)?)*\.(ipynb.*|zip)$", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    late: bool = False
    is_guess: bool = False  # the file lay loose, so it may not be a hand-in at all


def identify(files: list[File], source: Path, lessons: Collection[str]) -> list[Student]:
    """The student of each file. Namesakes are told apart by their Canvas or Moodle id."""
    paths, folder = [file.parts for file in files], tidy(source.resolve().name)
    zipped = source.is_file() and not File((source.name,), bytes).is_notebook
    if zipped:
        folder = folder.rsplit(".", 1)[0]
    while _is_wrapped(paths, folder, zipped):
        paths, folder, zipped = [path[1:] for path in paths], paths[0][0], False
    students = [_student(path, folder, lessons) for path in paths]
    ids = defaultdict(set)
    for student in students:
        ids[student.name].add(student.id)
    return [
        replace(s, name=f"{s.name} ({s.id})") if s.id and len(ids[s.name] - {""}) > 1 else s
        for s in students
    ]


def _is_wrapped(paths: list[tuple[str, ...]], outer: str, zipped: bool) -> bool:
    """Whether everything is in one folder that stands for the class, and not for a student."""
    if len({path[0] for path in paths}) != 1 or min(map(len, paths)) < 2:
        return False
    if _MOODLE.match(paths[0][0]):
        return False
    loose = [path[1] for path in paths if len(path) == 2]
    canvas = [match for match in map(_CANVAS.match, loose) if match]
    # One name such as hw_2024_10_final is likelier to be a date than Canvas's doing.
    if len({m["name"] for m in canvas}) > 1 or any(len(m["id"]) > 4 for m in canvas):
        return True
    return paths[0][0] == outer or (zipped and not loose and len({p[1] for p in paths}) > 1)


def _student(path: tuple[str, ...], folder: str, lessons: Collection[str]) -> Student:
    for part in (*path, folder):
        if match := _MOODLE.match(part):
            return Student(match["name"], match["id"])
    if len(path) > 1:
        return Student(path[0])
    if match := _CANVAS.match(path[0]):
        return Student(match["name"], match["id"], late=bool(match["late"]))
    stem = _ENDING.sub("", path[0])
    return Student(folder if stem in lessons else stem, is_guess=True)
