"""Whose file is this? Unless a platform named it, the folders say.

Each folder or zip holds either a class or one student's work. What tells them apart is that a
class hands in the same lesson many times, under different names.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

from kqlib._words import listed
from kqteach.grading.files import File
from kqteach.grading.platforms import canvas_sender, named_folder_sender, platform_senders
from kqteach.grading.students import CANVAS, Sender, Student

# So many hand-ins of one lesson are not taken for one student's. It takes more where other
# students show that the layout has been understood.
_TOO_MANY = 5
_TOO_MANY_AMONG_OTHERS = 10

# What Jupyter, a browser or a file manager adds to the name of a copy
_COPY = re.compile(r"(-Copy\d+| ?\(\d+\)|( -)? copy( \d+)?)+$", re.IGNORECASE)
_ENDING = re.compile(r"\.ipynb.*$|\.\w{1,5}$", re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"(?<!\d)(20\d\d|\d\d?)([-_.:]\d\d?){2,}(\d\d)?(?!\d)")
# A folder for a part of the course, and not for a person
_PART_OF_COURSE = re.compile(
    r"(.*[\W_])?(submissions|hand-?ins|submitted|export)([\W_].*)?|late|term|class|downloads?"
    r"|(week|homework|assignment|lesson|section|sheet|unit|term|semester)([\W_]*\d+.*|[\W_]+\w)",
    re.IGNORECASE,
)
_SHORT_PART = re.compile(r"(hw|ps|pset|lab|wk|ex)[\W_]*\d\d?", re.IGNORECASE)  # or a user name
# Words that describe a piece of work, and name no one
_ABOUT_WORK = re.compile(
    r"[a-z]|hw|ps|pset|lab|wk|ex|week|homework|assignment|lesson|sheet|exercises?|problem|set"
    r"|work|notebook|untitled|answers?|solutions?|submission|my|copy|of|backup|draft|version"
    r"|attempt|try|first|second|third|last|final|old|new|latest|fixed|corrected|revised|late"
    r"|one|two|three|svms?|support|vectors?|report|plots?|helpers?|utils|grades?|tests?"
)
# What lies beside the hand-ins, and is nobody's
_NOT_A_HAND_IN = re.compile(
    r"(readme|index|notes?|license|requirements|syllabus|instructions|rubric|roster|summary"
    r"|docs?|data|images?|figures?|src|v?env|solutions?|feedback)(\.\w+)?"
    r"|.*(\.(csv|tsv|xlsx?|ods|ya?ml|json|toml|ini|db|log)|_files)",
    re.IGNORECASE,
)


@dataclass
class Folder:
    """A folder or a zip."""

    name: str
    parts: tuple[str, ...]
    is_zip: bool = False
    files: list[File] = field(default_factory=list)
    folders: dict[str, "Folder"] = field(default_factory=dict)

    def add(self, file: File) -> None:
        folder = self
        for part in file.parts[:-1]:
            if part not in folder.folders:
                is_zip = part.lower().endswith(".zip")
                name = _stem(part) if is_zip else part
                folder.folders[part] = Folder(name, (*folder.parts, part), is_zip)
            folder = folder.folders[part]
        folder.files.append(file)

    def file_names(self) -> list[str]:
        zips = [name for name, folder in self.folders.items() if folder.is_zip]
        return [file.parts[-1] for file in self.files] + zips

    def all_files(self) -> Iterator[File]:
        yield from self.files
        for folder in self.folders.values():
            yield from folder.all_files()


class Layout:
    """`senders` has each file that is somebody's, and `notes` says what was assumed."""

    def __init__(
        self, lesson_of: dict[File, str], lessons: Collection[str], is_known: Callable[[str], bool]
    ) -> None:
        """`lesson_of` has every file, with "" where it is no notebook of a lesson."""
        self._lesson_of = lesson_of
        self._lessons = lessons
        self._is_known = functools.cache(is_known)
        self._naming_words = functools.cache(self._find_naming_words)
        spellings = [r"[\W_]*".join(map(re.escape, lesson.split("_"))) for lesson in lessons]
        any_lesson = "|".join(sorted(spellings, key=len, reverse=True))
        self._lesson_name = re.compile(rf"(?<![^\W_])({any_lesson})(?![^\W_])", re.IGNORECASE)
        self._lesson_words = set(_words(" ".join(lessons)))
        self.notes: list[str] = []
        self.senders = platform_senders(lesson_of, self.notes)
        self._platform_places = {senders[0].place for senders in self.senders.values()}

    def read_folder(self, name: str, is_zip: bool) -> None:
        """For the folder or the zip that holds all the files."""
        top = Folder(_stem(name) if is_zip else name, (), is_zip)
        for file in self._lesson_of:
            if file not in self.senders:
                top.add(file)
        sender = named_folder_sender((name,)) or (is_zip and self._certain_canvas(name))
        if sender:
            self._give(top, sender)
        elif self._is_known(top.name) and not self._is_surely_a_class(top):
            self._give(top, _plain(top.name, top))
        else:
            self._read_class(top, owner=top.name)
        self._split_crowds()

    def give_all_to(self, name: str) -> None:
        self.notes = []
        self.senders = {file: [Sender(Student(name, full_name=name))] for file in self._lesson_of}

    def read_single(self, file: File, is_familiar: Callable[[str], bool]) -> None:
        """A notebook on its own is its folder's, unless only its own name tells of a student."""
        folder, file_name = file.parts
        stem = self._without_lesson(_stem(file_name))
        name = stem if is_familiar(stem) and not is_familiar(folder) else folder
        sender = self._certain_canvas(file_name) or Sender(Student(name, full_name=name))
        canvas = self._canvas(file_name)
        if canvas and is_familiar(canvas.student.id):
            sender = canvas
        self.senders.setdefault(file, [sender])

    def _certain_canvas(self, file_name: str) -> Sender | None:
        """A name such as svm_2026_10_final is not: its id is short enough to be a year."""
        sender = self._canvas(file_name)
        return sender if sender and len(sender.student.id) > 4 else None

    def lesson_named_in(self, file: File) -> str:
        for lesson in sorted(self._lessons, key=len, reverse=True):
            if lesson.casefold() in file.parts[-1].casefold():
                return lesson
        return ""

    def _read_class(self, folder: Folder, owner: str) -> None:
        """`owner` gets the files that name no one, as in a learner's own folder."""
        in_use = [inner for inner in folder.folders.values() if self._has_notebooks(inner)]
        for inner in in_use:
            canvas = self._canvas(inner.parts[-1]) if inner.is_zip else None
            if canvas:
                self._give(inner, replace(canvas, place=folder.parts))
            elif self._is_class(inner, folder, in_use):
                names_no_one = self._is_part_of_course(inner.name, in_use)
                self._read_class(inner, owner if names_no_one else inner.name)
                self._note_class(inner)
            else:
                name = self._loose_name(inner.name, folder, owner) if inner.is_zip else inner.name
                self._give(inner, _plain(name, folder, is_guess=inner.is_zip))
                if len(in_use) == 1:
                    self._note_one_student(inner)
        for file in folder.files:
            if file.is_notebook:
                self.senders[file] = [self._loose_sender(file, folder, owner)]
        self._read_other_files(folder, owner)

    def _read_other_files(self, folder: Folder, owner: str) -> None:
        """A file that is no notebook, or a folder with none, may be all that a student sent."""
        senders = [sender for found in self.senders.values() for sender in found]
        classmates = {s.student.name for s in senders if s.place == folder.parts} - {owner}
        for file in folder.files:
            if file.is_notebook:
                continue
            sender = self._loose_sender(file, folder, owner)
            name = sender.student.name
            if name != owner and self._might_be_hand_in(file.parts[-1], sender, classmates):
                self.senders[file] = [sender]
        for inner in folder.folders.values():
            is_output = any(file.parts[-1] == "grades.csv" for file in inner.files)
            if self._has_notebooks(inner) or is_output:
                continue
            sender = _plain(inner.name, folder)
            is_a_week = _PART_OF_COURSE.fullmatch(inner.name)
            if self._might_be_hand_in(inner.name, sender, classmates) and not is_a_week:
                self._give(inner, sender)

    def _might_be_hand_in(self, path_name: str, sender: Sender, classmates: set[str]) -> bool:
        name = sender.student.name
        if sender.student.id or name in classmates or self._is_known(name):
            return True
        if not classmates or _NOT_A_HAND_IN.fullmatch(path_name):
            return False
        if not sender.is_guess:
            return True
        words = self._naming_words(name)  # ann_report.pdf is from ann, if she has a notebook
        is_a_classmates = any(words == self._naming_words(other) for other in classmates)
        return name.isdecimal() or (bool(words) and not is_a_classmates)

    def _is_class(self, folder: Folder, parent: Folder, siblings: list[Folder]) -> bool:
        """The siblings include the folder itself."""
        if self._is_known(folder.name):
            return False
        if any(place[: len(folder.parts)] == folder.parts for place in self._platform_places):
            return True
        if self._is_part_of_course(folder.name, siblings):
            others = [self._lessons_in(other) for other in siblings if other is not folder]
            shares_a_lesson = any(self._lessons_in(folder) & lessons for lessons in others)
            if self._names(folder) or not shares_a_lesson:
                return True
        if self._is_surely_a_class(folder):
            return True
        is_alone = len(siblings) == 1 and not any(file.is_notebook for file in parent.files)
        if is_alone and self._is_wrapper(folder, parent):
            return True
        alike = sum(self._looks_like_a_class(sibling) for sibling in siblings)
        return self._looks_like_a_class(folder) and 2 * alike > len(siblings)

    def _is_wrapper(self, folder: Folder, parent: Folder) -> bool:
        if folder.name == parent.name:  # as when week1.zip holds week1/
            return True
        if any(map(self._certain_canvas, folder.file_names())):
            return True
        has_own_notebooks = any(file.is_notebook for file in folder.files)
        in_use = sum(self._has_notebooks(inner) for inner in folder.folders.values())
        is_all_folders = in_use > 1 and not has_own_notebooks
        return parent.is_zip and (is_all_folders or len(self._names(folder)) > 1)

    def _is_surely_a_class(self, folder: Folder) -> bool:
        canvas = [sender.student for sender in map(self._canvas, folder.file_names()) if sender]
        ids = {student.id for student in canvas}
        if len(ids) > 1 and len({student.name for student in canvas}) > 1:
            return True
        names = self._names(folder)
        if len(names) >= _TOO_MANY or sum(map(self._is_known, names)) > 1:
            return True
        return any(map(self._is_surely_a_class, folder.folders.values()))

    def _looks_like_a_class(self, folder: Folder) -> bool:
        names = self._names(folder)
        folder_names = {inner.name for inner in folder.folders.values()}
        personal = [name for name in names if name in folder_names or _looks_personal(name)]
        enough = 2 if _PART_OF_COURSE.fullmatch(folder.name) else 3
        if len(names) >= enough or len(personal) > 1:
            return True
        return any(map(self._looks_like_a_class, folder.folders.values()))

    def _names(self, folder: Folder) -> list[str]:
        """The different names under which the folder holds its commonest lesson."""
        entries = [(_stem(file.parts[-1]), {self._lesson_of[file]}) for file in folder.files]
        entries += [(inner.name, self._lessons_in(inner)) for inner in folder.folders.values()]
        by_lesson: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        for name, lessons in entries:
            words = self._naming_words(name, but_for=folder.name)
            for lesson in lessons:
                if lesson and words:
                    by_lesson[lesson][words] = self._without_lesson(name)
        return list(max(by_lesson.values(), key=len, default={}).values())

    def _find_naming_words(self, name: str, but_for: str = "") -> tuple[str, ...]:
        """The words that might name a person: none in "04_hyperplanes final v2"."""
        name = _DATE_OR_TIME.sub("", self._without_lesson(name))
        known = _words(but_for)
        words = [word for word in _words(name) if word not in known]
        if len(words) == 2 and words[0].isalpha() and len(words[0]) == 1 and words[0] != "v":
            return tuple(words)  # a user name such as s01
        words = [word for word in words if not _ABOUT_WORK.fullmatch(word)]
        words = [word for word in words if word.isdecimal() or word not in self._lesson_words]
        are_small_numbers = all(word.isdecimal() and len(word) < 3 for word in words)
        return () if are_small_numbers else tuple(words)

    def _without_lesson(self, name: str) -> str:
        return self._lesson_name.sub("", name).strip(" _-.")

    def _is_part_of_course(self, name: str, siblings: list[Folder]) -> bool:
        if _PART_OF_COURSE.fullmatch(name) or self._lesson_name.fullmatch(name):
            return True
        if _DATE_OR_TIME.fullmatch(name):
            return True
        return all(_SHORT_PART.fullmatch(sibling.name) for sibling in siblings)

    def _loose_sender(self, file: File, folder: Folder, owner: str) -> Sender:
        canvas = self._canvas(file.parts[-1])
        if canvas:
            return replace(canvas, place=folder.parts)
        name = self._loose_name(_stem(file.parts[-1]), folder, owner)
        return _plain(name, folder, is_guess=True)

    def _loose_name(self, stem: str, folder: Folder, owner: str) -> str:
        name = self._without_lesson(stem)
        if self._could_name_someone(name):
            return name
        is_at_the_top = not folder.parts
        return stem if is_at_the_top and name == stem != "" else owner

    def _canvas(self, file_name: str) -> Sender | None:
        sender = canvas_sender(file_name, self._lessons)
        name = sender.student.name.casefold() if sender else ""
        if len(name) > 1 and _ABOUT_WORK.fullmatch(name):  # as in hw_1_12345_ann.ipynb
            return None
        return sender

    def _has_notebooks(self, folder: Folder) -> bool:
        return any(file.is_notebook for file in folder.all_files())

    def _lessons_in(self, folder: Folder) -> set[str]:
        return {self._lesson_of[file] for file in folder.all_files()} - {""}

    def _give(self, folder: Folder, sender: Sender) -> None:
        for file in folder.all_files():
            self.senders[file] = [sender]

    def _note_class(self, folder: Folder) -> None:
        senders = [sender for file in folder.all_files() for sender in self.senders.get(file, [])]
        here = [sender.student for sender in senders if sender.place == folder.parts]
        names = sorted({student.name for student in here if not student.platform})
        if names:
            path = "/".join(folder.parts)
            self.notes.append(
                f"Assumed that {path} is not a student, and holds the work of {listed(names, 3)}."
            )

    def _note_one_student(self, folder: Folder) -> None:
        """A folder that has no other beside it could as well be a small class."""
        inside = [_stem(file.parts[-1]) for file in folder.files if self._lesson_of[file]]
        inside += [inner.name for inner in folder.folders.values() if self._lessons_in(inner)]
        names = {self._without_lesson(name) for name in inside}
        names = {name for name in names if self._could_name_someone(name)}
        if len(names) > 1 and not self._is_known(folder.name):
            self.notes.append(
                f"Assumed that {'/'.join(folder.parts)} is one student's. If "
                f"{listed(sorted(names), 3)} are students, grade it alone, with a new --out."
            )

    def _could_name_someone(self, name: str) -> bool:
        return name.isdecimal() or bool(self._naming_words(name))

    def _split_crowds(self) -> None:
        """The last guard, for any layout: a class must not become one student's attempts."""
        groups = defaultdict(list)
        for file, (sender, *_) in self.senders.items():
            # Canvas's download has only the last attempt. The other platforms' names are certain.
            if self._lesson_of[file] and sender.student.platform in ("", CANVAS):
                groups[sender.student.name, sender.student.id, self._lesson_of[file]].append(file)
        sizes = Counter[str]()
        for (name, _, _), files in groups.items():
            originals = {re.sub(r"-Copy\d+", "", file.path) for file in files}
            sizes[name] = max(sizes[name], len(originals))
        ordinary = sum(size < _TOO_MANY for size in sizes.values())
        limit = _TOO_MANY_AMONG_OTHERS if 2 * ordinary >= len(sizes) else _TOO_MANY
        for (name, _, lesson), files in groups.items():
            if sizes[name] < limit or len(files) == 1 or self._is_known(name):
                continue
            for file, label in zip(files, _distinct_labels(files)):
                sender = self.senders[file][0]
                self.senders[file] = [replace(sender, student=Student(label, full_name=label))]
            self.notes.append(
                f"{name} would have {len(files)} hand-ins of {lesson}. Assumed that each is "
                "another student's, and named them by their paths. If they are one student's, "
                "grade them with --student NAME."
            )


def _distinct_labels(files: list[File]) -> list[str]:
    """Their paths, without the folders and the file name that all of them share."""
    paths = [(*file.parts[:-1], _ENDING.sub("", file.parts[-1])) for file in files]
    shared = set.intersection(*map(set, paths))
    labels = ["/".join(part for part in path if part not in shared) for path in paths]
    are_distinct = all(labels) and len(set(labels)) == len(labels)
    return labels if are_distinct else [file.path for file in files]


def _plain(name: str, folder: Folder, is_guess: bool = False) -> Sender:
    return Sender(Student(name, full_name=name), folder.parts, is_guess=is_guess)


def _stem(file_name: str) -> str:
    return _COPY.sub("", _ENDING.sub("", file_name))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _looks_personal(name: str) -> bool:
    """Like Ann Lee, or like a student's number."""
    capitalised = [word for word in re.findall(r"[^\W\d_]+", name) if word[0].isupper()]
    return len(capitalised) > 1 or bool(re.search(r"\d{5}", name))
