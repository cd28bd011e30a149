"""Find the senders of hand-ins on a class list: by id, or else by exactly the same name.

Anything less is a near match, which is reported and never used.
"""

import difflib
import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from kqlib._words import listed
from kqlib.tables import fold
from kqteach.grading.roster import Person
from kqteach.grading.students import BRIGHTSPACE, CANVAS, MOODLE, Student

# These number their users themselves, so a number may equal another student's id by chance.
_OWN_NUMBERS = (CANVAS, MOODLE, BRIGHTSPACE)


@dataclass(frozen=True)
class Match:
    person: Person | None = None
    by_name: bool = False  # though the hand-in has an id, which the list does not use


class ClassList:
    def __init__(self, people: list[Person]) -> None:
        self.people = people
        self._on_platform = {(p.student.platform, p.student.id): p for p in people if p.student.id}
        self._by_id = defaultdict(list)
        self._by_number = defaultdict(list)  # a spreadsheet drops the zeros before a number
        self._by_spelling = defaultdict(list)
        for person in people:
            for text in {fold(text) for text in person.ids}:
                self._by_id[text].append(person)
            for number in {text.lstrip("0") for text in person.ids if text.isdecimal()}:
                self._by_number[number].append(person)
            for spelling in _spellings_of(person.student):
                self._by_spelling[spelling].append(person)

    def knows(self, name: str) -> bool:
        """Whether the name of a file or a folder is that of somebody on the list."""
        student = Student(name, full_name=name)
        return bool(self._by_any_id(student) or self._named(student))

    def match(self, hand_ins: Iterable[tuple[Student, str]]) -> dict[Student, Match]:
        """Each student comes with a lesson that they handed in."""
        lessons_of = defaultdict(set)
        for student, lesson in hand_ins:
            lessons_of[student].add(lesson)
        by_id = {student: self._by_any_id(student) for student in lessons_of}

        # Where the list has the ids that a download uses, an id that it lacks is a stranger's.
        comparable = set()
        ids_of_name = defaultdict(set)
        for student, lessons in lessons_of.items():
            person = by_id[student]
            for lesson in lessons:
                ids_of_name[student.platform, student.full_name, lesson].add(student.id)
                if person and (student.id == person.student.id or student.id in person.ids):
                    comparable.add((student.platform, lesson))

        matches = {}
        for student, lessons in lessons_of.items():
            named = [] if by_id[student] else self._named(student)
            for lesson in lessons if student.id else []:
                has_namesake = len(ids_of_name[student.platform, student.full_name, lesson]) > 1
                if has_namesake or (student.platform, lesson) in comparable:
                    named = []
            if len(named) == 1 and not _have_different_ids(student, named[0].student):
                matches[student] = Match(named[0], by_name=bool(student.id))
            else:
                matches[student] = Match(by_id[student])
        return matches

    def near(self, student: Student) -> list[Person]:
        """Who a student that has no match might be."""
        named = self._named(student)
        if named:
            return named
        if student.platform == CANVAS and not student.full_name:  # anonymous
            return []
        label = student.full_name or student.name
        words = set(_plain_words(label))
        ids = {fold(text) for text in (student.id, label, *re.findall(r"\d{4,}", label)) if text}
        found = []
        for person in self.people:
            their_words = set(_plain_words(person.student.full_name))
            their_ids = {fold(text).partition("@")[0] for text in person.ids}
            is_part = words and their_words and (words <= their_words or their_words <= words)
            alike = difflib.get_close_matches(
                "".join(_plain_words(label)), _spellings(person.student.full_name), 1, 0.8
            )
            same_id = {text.lstrip("0") for text in ids} & {text.lstrip("0") for text in their_ids}
            is_mistyped = not student.platform and any(
                _differ_by_a_slip(ours, theirs) for ours in ids for theirs in their_ids
            )
            if is_part or alike or same_id or is_mistyped:
                found.append(person)
        return found

    def _by_any_id(self, student: Student) -> Person | None:
        person = self._on_platform.get((student.platform, student.id))
        if person and (student.platform != MOODLE or self._could_be(student, person)):
            return person
        typed = [student.email]
        numbered = [student.roster_id]
        if student.platform in _OWN_NUMBERS:
            numbered.append(student.id)
        else:
            label = student.full_name or student.name
            typed += [student.id, label]
        for text in typed:
            if len(found := self._with_id(text)) == 1:
                return found[0]
        for text in numbered:
            found = [p for p in self._with_id(text) if not _have_different_ids(student, p.student)]
            if len(found) == 1 and ("@" in text or self._could_be(student, found[0])):
                return found[0]
        if student.platform:
            return None
        # An id within a name, as in hw1_12345 or Ann Lee (12345). Short numbers are too common.
        parts = re.findall(r"[^\W_]*\d{3}[^\W_]*", label)
        within = {person.student: person for part in parts for person in self._with_id(part)}
        return next(iter(within.values())) if len(within) == 1 else None

    def _with_id(self, text: str) -> list[Person]:
        if not text:
            return []
        return self._by_id.get(fold(text)) or self._by_number.get(text.lstrip("0"), [])

    def _named(self, student: Student) -> list[Person]:
        """Li Wei fits Wei Li too, unless there is a Li Wei."""
        for spelling in _spellings_of(student):
            found = self._by_spelling.get(spelling, [])
            if student.platform == CANVAS:  # it writes the family name first
                first = [p for p in found if spelling == _letters(p.student.full_name)]
                first = [p for p in first if "," in p.student.full_name]
            else:
                first = [p for p in found if spelling == _spellings_of(p.student)[0]]
            if found:
                return first or found
        return []

    def _could_be(self, student: Student, person: Person) -> bool:
        """Whether the names allow that an equal number is more than chance."""
        if not student.full_name or not person.student.full_name:
            return True
        named = self._named(student)
        if named:
            return person in named
        letters = "".join(_plain_words(student.full_name))
        return any(word in letters for word in _plain_words(person.student.full_name) if word[1:])


def about_matches(matches: dict[Student, Match], class_list: ClassList) -> list[str]:
    """A sentence for each near match, one for other strangers, and one for matches by name."""
    notes = []
    by_name = sorted({student.name for student, match in matches.items() if match.by_name})
    if by_name:
        notes.append(
            "Matched by their exact names, since the roster has other ids than their hand-ins: "
            f"{listed(by_name, 3)}."
        )
    strangers = {with_id(s): s for s, match in matches.items() if match.person is None}
    unlike_anyone = []
    for label, student in strangers.items():
        near = [with_id(person.student) for person in class_list.near(student)]
        if near:
            notes.append(
                f"{label} is not on the roster. It might be {listed(near, 3, 'or')}, which was "
                "not assumed."
            )
        else:
            unlike_anyone.append(label)
    if unlike_anyone:
        verb = "is" if len(unlike_anyone) == 1 else "are"
        notes.append(f"{listed(unlike_anyone, 20)} {verb} not on the roster.")
    return notes


def with_id(student: Student) -> str:
    """
    >>> with_id(Student("Ann Lee", id="7")), with_id(Student("7", id="7"))
    ('Ann Lee (7)', '7')
    """
    number = student.id or student.roster_id
    is_shown = student.name == number or student.name.endswith(f"({number})")
    return student.name if is_shown or not number else f"{student.name} ({number})"


def _have_different_ids(one: Student, other: Student) -> bool:
    """Moodle gives a student another number in each assignment, so its numbers prove nothing."""
    is_comparable = one.platform == other.platform and one.platform not in ("", MOODLE)
    return is_comparable and bool(one.id and other.id) and one.id != other.id


def _spellings_of(student: Student) -> list[str]:
    return list(dict.fromkeys(_spellings(student.full_name) + _spellings(student.name)))


@functools.cache
def _spellings(name: str) -> list[str]:
    """The letters of a name with the given name first, and then with the family name first.

    >>> _spellings("Lee, Ann Mary"), _spellings("ann_mary_lee")
    (['annmarylee', 'leeannmary'], ['annmarylee', 'leeannmary'])
    """
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.replace("_", " ").strip().rpartition(" ")
    orders = [_letters(given + family), _letters(family + given)]
    return list(dict.fromkeys(filter(None, orders)))


def _letters(text: str) -> str:
    """With their accents and vowel signs, which `\\w` does not match."""
    return "".join(char for char in fold(text) if unicodedata.category(char)[0] in "LMN")


@functools.cache
def _plain_words(name: str) -> list[str]:
    """In lower case and without accents."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return re.findall(r"[^\W_]+", unaccented.casefold())


def _differ_by_a_slip(one: str, other: str) -> bool:
    """One wrong character, or two that have changed places."""
    wrong = sum(a != b for a, b in zip(one, other))
    is_swapped = wrong == 2 and sorted(one) == sorted(other)
    return len(one) == len(other) > 3 and (wrong == 1 or is_swapped)
