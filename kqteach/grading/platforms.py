"""The names that learning platforms give to the hand-ins in a download."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import yaml

from kqteach.grading.files import File, clean_name
from kqteach.grading.notebook import decode
from kqteach.grading.students import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    GRADESCOPE,
    MOODLE,
    Sender,
    Student,
)

# Ann Lee_123_assignsubmission_file
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+")
# 123-456 - Ann Lee - Oct 1, 2026 1159 PM: the student's id, the assignment's, and the date
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d{3,} - (?P<name>.+?) ?- (?=(?:(?! - ).)*\b\d{4}\b)(?:(?! - ).)+"
)
# HW 1_alee_attempt_2026-10-01-12-00-00_work.ipynb. The same with .txt after the time is a receipt.
_BLACKBOARD = re.compile(r"(?P<head>.+_.+?)_(?P<word>[^_]+)_\d{4}(-\d\d){5}")
_RECEIPT = re.compile(r"[^:\n]+: (?P<name>.+) \((?P<id>[^()\n]+)\)")  # Name: Ann Lee (alee)
# Canvas puts LATE_ before the student's id, and the file's id after it. Text that was typed in, or
# a link, has no file id.
_LATE = r"(?P<late>(?i:LATE)_)?"
_CANVAS = [
    re.compile(rf"{_LATE}(?P<id>anon_[0-9A-Za-z]+)_(?P<rest>\d+_.+|(text|link)\.html)"),
    re.compile(rf"{_LATE}(?P<id>[1-9]\d*)_(?P<rest>[1-9]\d\d+_.+)"),
    re.compile(rf"(?P<name>.+?)_{_LATE}(?P<id>\d+)_(?P<rest>\d+_.+|(text|link)\.html)"),
]
_GRADESCOPE_METADATA = "submission_metadata.yml"


def platform_senders(lesson_of: dict[File, str], notes: list[str]) -> dict[File, list[Sender]]:
    """The files whose names no one would choose by chance, wherever they are.

    A hand-in has several senders if it is a team's.
    """
    senders = {}
    for file in lesson_of:
        sender = named_folder_sender(file.parts)
        if sender:
            senders[file] = [sender]
    others = {file: lesson for file, lesson in lesson_of.items() if file not in senders}
    return senders | _blackboard(others, notes) | _gradescope(others, notes)


def canvas_sender(file_name: str, lessons: Collection[str]) -> Sender | None:
    """A name such as svm_2026_10_final has this form by chance, so `layouts` decides where."""
    for pattern in _CANVAS:
        match = pattern.fullmatch(file_name)
        if not match:
            continue
        name = match.groupdict().get("name", "")
        student = Student(name or match["id"], id=match["id"], full_name=name)
        # In ann_123_04_hyperplanes.ipynb, which a student may well type, 04 is no file id.
        if not match["rest"].startswith(tuple(lessons)):
            student = replace(student, platform=CANVAS, return_as=file_name)
        return Sender(student, late=bool(match["late"]))
    return None


def named_folder_sender(parts: tuple[str, ...]) -> Sender | None:
    """Moodle and Brightspace make a folder for each hand-in, or put its name before each file's."""
    for depth, part in enumerate(parts):
        for platform, pattern in (MOODLE, _MOODLE), (BRIGHTSPACE, _BRIGHTSPACE):
            if match := pattern.match(part):
                name = match["name"]
                student = Student(name, platform, match["id"], name, return_as=match[0])
                return Sender(student, parts[:depth])
    return None


def _blackboard(lesson_of: dict[File, str], notes: list[str]) -> dict[File, list[Sender]]:
    by_name = {file.parts[-1]: file for file in lesson_of}
    found = {}  # for each file, its folder and the assignment's title with the user name
    receipts: dict[str, File | None] = {}
    for file in lesson_of:
        for depth, part in enumerate(file.parts):
            match = _BLACKBOARD.match(part)
            if not match:
                continue
            receipt = by_name.get(f"{match[0]}.txt")
            if receipt or match["word"] == "attempt":  # with a receipt, it may be in any language
                found[file] = file.parts[:depth], match["head"]
                receipts[match["head"]] = receipt or receipts.get(match["head"])
                break

    # Both a title and a user name may have underscores. The title is what a lesson's files share.
    starts = defaultdict(list)
    for file, (place, head) in found.items():
        if lesson_of[file]:
            starts[place, lesson_of[file]].append(head.split("_")[:-1])
    titles = {"_".join(_shared_start(word_lists)) for word_lists in starts.values()}

    students, assumed = {}, {}
    for head, receipt in receipts.items():
        student = _from_receipt(receipt, head)
        if student is None:
            fitting = [title for title in titles if head.startswith(f"{title}_")]
            title = min(fitting, key=len, default=head.rpartition("_")[0])
            user = head.removeprefix(f"{title}_")
            student = Student(user, BLACKBOARD, user)
            assumed[title] = user
        students[head] = student
    for title, user in assumed.items():
        notes.append(
            f"Assumed that Blackboard's assignment is called {title}, and that what follows in a "
            f"file's name is the user name, such as {user}."
        )
    return {file: [Sender(students[head], place)] for file, (place, head) in found.items()}


def _shared_start(word_lists: list[list[str]]) -> list[str]:
    alike = itertools.takewhile(lambda words: len(set(words)) == 1, zip(*word_lists))
    return [words[0] for words in alike]


def _from_receipt(receipt: File | None, head: str) -> Student | None:
    with contextlib.suppress(ValueError):
        match = receipt and _RECEIPT.match(decode(receipt.read()))
        if match and head.endswith(f"_{match['id']}"):
            name = clean_name(match["name"])
            return Student(name, BLACKBOARD, match["id"], name)
    return None


def _gradescope(files: Collection[File], notes: list[str]) -> dict[File, list[Sender]]:
    senders = {}
    for metadata in files:
        if metadata.parts[-1] != _GRADESCOPE_METADATA:
            continue
        place = metadata.parts[:-1]
        try:
            submitters = _submitters(metadata)
        except (ValueError, yaml.YAMLError, AttributeError, TypeError, RecursionError):
            notes.append(f"{metadata.path} is damaged, so it names no one. Export it again.")
            continue
        for file in files:
            if file.parts[: len(place)] != place or file == metadata:
                continue
            submission = file.parts[len(place)]
            unnamed = [Student(submission, GRADESCOPE)] if len(file.parts) > len(place) + 1 else []
            students = submitters.get(submission) or unnamed
            if students:
                senders[file] = [Sender(student, place) for student in students]
    return senders


def _submitters(metadata: File) -> dict[str, list[Student]]:
    """The students of each folder or file in the export."""
    # A base loader builds only text, lists and dicts. So an id such as 0012 is no octal number.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    submitters = defaultdict(list)
    for submission, about in yaml.load(metadata.read(), loader).items():
        for person in about.get(":submitters", []):
            name, sid, email = (
                clean_name(person.get(key, "")) for key in (":name", ":sid", ":email")
            )
            student = Student(name or sid or email, GRADESCOPE, sid or email, name, email=email)
            submitters[clean_name(submission)].append(student)
    return submitters
