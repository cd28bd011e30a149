"""Whose file is this? The path says, in one of a few layouts."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from kqteach.grading.files import File, clean_name, is_notebook_name

# Ann Lee_123_assignsubmission_file
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+")
# leeann_123_456_work.ipynb, or leeann_LATE_123_456_work.ipynb
_CANVAS = re.compile(r"(?P<name>.+?)_(?P<late>(?i:LATE)_)?(?P<id>\d+)_\d+_.")
# A file's ending, with what Jupyter, a browser or a file manager adds to the name of a copy
_ENDING = re.compile(r"(-Copy\d+| ?\(\d+\)|( -)? copy( \d+)?)*\.(ipynb.*|zip)$", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    """Who a hand-in is from. Every field is text, and is stored by name in the grade folder.

    Within a grade folder, `name` is the identity: no two students share it, and a student keeps
    it from run to run. The other fields may differ between one student's hand-ins.
    """

    name: str
    platform: str = ""  # such as "Canvas", or "" for plain files and folders
    id: str = ""  # on that platform
    full_name: str = ""  # as the platform or the path gives it, with nothing added
    roster_id: str = ""  # an id from the roster that lasts the whole term
    return_as: str = ""  # the platform's file or folder name, under which feedback goes back


@dataclass(frozen=True)
class Sender:
    name: str
    id: str = ""
    late: bool = False
    is_guess: bool = False  # the file is in no student's folder, so it may not be a hand-in


def identify(files: list[File], source: Path, lessons: Collection[str]) -> list[Sender]:
    """The student of each file. Namesakes are told apart by their Canvas or Moodle id."""
    paths = [file.parts for file in files]
    folder = clean_name(source.resolve().name)
    zipped = source.is_file() and not is_notebook_name(source.name)
    if zipped:
        folder = folder.rsplit(".", 1)[0]
    while _is_wrapped(paths, folder, zipped):
        folder = paths[0][0]
        paths = [path[1:] for path in paths]
        zipped = False
    return _with_distinct_names([_student(path, folder, lessons) for path in paths])


def _with_distinct_names(students: list[Sender]) -> list[Sender]:
    ids_by_name = defaultdict(set)
    for student in students:
        if student.id:
            ids_by_name[student.name].add(student.id)
    distinct = []
    for student in students:
        if student.id and len(ids_by_name[student.name]) > 1:
            student = replace(student, name=f"{student.name} ({student.id})")
        distinct.append(student)
    return distinct


def _is_wrapped(paths: list[tuple[str, ...]], outer: str, zipped: bool) -> bool:
    """Whether everything is in one folder that stands for the class, and not for a student."""
    if len({path[0] for path in paths}) != 1 or any(len(path) == 1 for path in paths):
        return False
    folder = paths[0][0]
    if _MOODLE.match(folder):
        return False
    file_names = [path[1] for path in paths if len(path) == 2]
    canvas = [match for match in map(_CANVAS.match, file_names) if match]
    # A name such as hw_2024_10_final has Canvas's form by chance. So it takes two students, or an
    # id that is too long for a year, to show that this is Canvas's download.
    has_several_students = len({match["name"] for match in canvas}) > 1
    has_long_id = any(len(match["id"]) > 4 for match in canvas)
    if has_several_students or has_long_id:
        return True
    if folder == outer:  # as when week1.zip, or the folder it was unpacked to, holds week1/
        return True
    has_several_subfolders = len({path[1] for path in paths}) > 1
    return zipped and not file_names and has_several_subfolders


def _student(path: tuple[str, ...], folder: str, lessons: Collection[str]) -> Sender:
    for part in (*path, folder):
        if match := _MOODLE.match(part):
            return Sender(match["name"], match["id"])
    if len(path) > 1:
        return Sender(path[0])
    if match := _CANVAS.match(path[0]):
        return Sender(match["name"], match["id"], late=bool(match["late"]))
    stem = _ENDING.sub("", path[0])
    return Sender(folder if stem in lessons else stem, is_guess=True)
