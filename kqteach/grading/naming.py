"""Give each student one name, which no other has, and which stays from run to run."""

from collections import defaultdict
from dataclasses import replace

from kqteach.grading.matching import ClassList, about_matches, with_id
from kqteach.grading.results import Result
from kqteach.grading.roster import Person, Roster
from kqteach.grading.students import MOODLE, Student

STRANGER = "not on the roster"
Identity = Person | Student  # someone on the roster or from an earlier run, or a new name and id


class KnownStudents:
    """Who is known before any file is read: from the roster, and from earlier runs."""

    def __init__(self, roster: Roster | None, earlier: list[Result]) -> None:
        self._roster = ClassList(roster.people if roster else [])
        self._earlier_results = earlier
        self._earlier = ClassList(_people_in(earlier))
        self._with_ids = ClassList([person for person in self._earlier.people if person.ids[1:]])

    def knows(self, name: str) -> bool:
        """An earlier run counts only with an id: it may have taken a week for a student."""
        return self._roster.knows(name) or self._with_ids.knows(name)

    def knew(self, name: str) -> bool:
        return self.knows(name) or self._earlier.knows(name)

    def settle(self, results: list[Result], notes: list[str] | None = None) -> list[Student]:
        """Set `who` on each result. Return everyone on the roster, under these same names."""
        hand_ins = [(result.who, result.lesson) for result in results]
        on_roster = self._roster.match(hand_ins)
        met_before = self._earlier.match(hand_ins)
        kept = self._earlier_names()
        person_called = {name: person for person, name in kept.items()}
        names_in_use = {student.name for student in on_roster}
        newcomers = _by_name_and_id(results)

        identity: dict[Student, Identity] = {}
        for sender, match in on_roster.items():
            before = met_before[sender].person
            if before and not _is_the_same(sender, before.student, names_in_use):
                before = None
            if match.person:
                identity[sender] = match.person
            elif before and before.student.name not in person_called:
                identity[sender] = before
                kept[before] = before.student.name
            elif before and not met_before[sender].by_name:
                identity[sender] = person_called[before.student.name]
            else:
                identity[sender] = newcomers[sender]

        people = set(self._roster.people)
        names = _distinct_names([*self._roster.people, *identity.values()], kept)
        for result in results:
            someone = identity[result.who]
            roster_id = _student(someone).roster_id
            result.who = replace(result.who, name=names[someone], roster_id=roster_id)
            if people and someone not in people:
                result.remarks.append(STRANGER)
        if people and notes is not None:
            reported = {
                replace(sender, name=names[identity[sender]]): match
                for sender, match in on_roster.items()
                if match.person or identity[sender] not in people
            }
            notes += about_matches(reported, self._roster)
        return [replace(person.student, name=names[person]) for person in self._roster.people]

    def _earlier_names(self) -> dict[Identity, str]:
        """The names that the grade folder already has for people on the roster."""
        earlier = self._earlier_results
        matches = self._roster.match((result.who, result.lesson) for result in earlier)
        names: dict[Identity, str] = {}
        for student, match in matches.items():
            if match.person and student.name not in names.values():
                names.setdefault(match.person, student.name)
        return names


def _is_the_same(new: Student, earlier: Student, names_in_use: set[str]) -> bool:
    """Where folders called ann and Ann are handed in together, they are two students'."""
    if new.platform and new.platform == earlier.platform:
        return new.id == earlier.id
    return earlier.name == new.name or earlier.name not in names_in_use


def _people_in(results: list[Result]) -> list[Person]:
    hand_ins = defaultdict(list)
    for result in results:
        hand_ins[result.student].append(result.who)
    people = []
    for own in hand_ins.values():
        ids = [own[0].name]
        for who in own:
            ids += [who.roster_id, who.email, who.id if who.platform != MOODLE else ""]
        student = max(own, key=lambda who: bool(who.platform))
        people.append(Person(student, tuple(dict.fromkeys(filter(None, ids)))))
    return people


def _by_name_and_id(results: list[Result]) -> dict[Student, Student]:
    """Senders of one name are one student, unless their ids show that they are namesakes."""
    ids = defaultdict(set)
    for result in results:
        who = result.who
        if who.platform == MOODLE:  # which gives a student another number in each assignment
            download = result.file.partition(who.return_as)[0]
            ids[who.name, "download", download].add(who.id)
            ids[who.name, "lesson", result.lesson].add(who.id)
        elif who.id:
            ids[who.name, "platform", who.platform].add(who.id)
    namesakes = {name for (name, *_), found in ids.items() if len(found) > 1}
    an_id = {name: min(found) for (name, *_), found in ids.items()}
    students = {}
    for who in (result.who for result in results):
        own_id = who.id if who.name in namesakes else an_id.get(who.name, "")
        students[who] = Student(who.name, id=own_id)
    return students


def _distinct_names(everyone: list[Identity], kept: dict[Identity, str]) -> dict[Identity, str]:
    """Namesakes get their ids added, but for one who is known already, if only one is."""
    sharing = defaultdict(list)
    for someone in dict.fromkeys(everyone):
        sharing[kept.get(someone, _student(someone).name)].append(someone)
    names = {}
    for name, namesakes in sharing.items():
        known = [someone for someone in namesakes if someone in kept]
        known = known or [someone for someone in namesakes if isinstance(someone, Person)]
        for someone in namesakes:
            if len(namesakes) == 1 or known == [someone]:
                names[someone] = name
            elif with_id(_student(someone)) == name and len(known) == 1:
                names[someone] = f"{name} (no id)"
            else:
                names[someone] = with_id(_student(someone))
    return names


def _student(someone: Identity) -> Student:
    return someone.student if isinstance(someone, Person) else someone
