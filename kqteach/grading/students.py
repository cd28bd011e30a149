"""Who a hand-in is from."""

from dataclasses import dataclass

CANVAS, MOODLE, BRIGHTSPACE = "Canvas", "Moodle", "Brightspace"
BLACKBOARD, GRADESCOPE = "Blackboard", "Gradescope"


@dataclass(frozen=True)
class Student:
    """Who a hand-in is from. Every field is text, and is stored by name in the grade folder.

    Within a grade folder, `name` is the identity: no two students share it, and a student keeps
    it from run to run. The other fields may differ between one student's hand-ins.
    """

    name: str
    platform: str = ""  # such as "Canvas", or "" for plain files and folders
    id: str = ""  # on that platform
    full_name: str = ""  # as the platform or the path gives it, and empty if it is anonymous
    roster_id: str = ""  # an id from the roster that lasts the whole term
    return_as: str = ""  # the platform's file or folder name, under which feedback goes back
    email: str = ""


@dataclass(frozen=True)
class Sender:
    """What the path of one file says about it."""

    student: Student
    place: tuple[str, ...] = ()  # the folder or zip in which the student is one of a class
    late: bool = False
    is_guess: bool = False  # the file is in no student's folder, so it may not be a hand-in
