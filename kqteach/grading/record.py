"""What a grade folder remembers from one run to the next."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from kqteach.grading.results import ExerciseVerdict, Mark, Origin, Result
from kqteach.grading.students import Student


@dataclass
class Replaced:
    """A hand-in that a correction took the place of. If it turns up again, it is passed over."""

    student: str
    lesson: str
    file: str
    digest: str  # empty if version 0.1.0 graded it, or if it is no notebook


@dataclass
class Marked:
    """A row of by_hand.csv that has been counted, and the answer that it was given for."""

    student: str
    lesson: str
    exercise: str
    score: float | None
    comment: str
    answer: str  # its digest


@dataclass
class Record:
    """It is stored by the names of its fields, so renaming one changes `store.FORMAT`."""

    results: list[Result] = field(default_factory=list)
    """With their automatic marks only, and before the best of each student's is chosen."""
    replaced: list[Replaced] = field(default_factory=list)
    marked: list[Marked] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    """From a student's former name, which by_hand.csv may still use, to the present one."""
    ignored: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """For each source, the files that made no row, and why."""
    findings: dict[str, list[str]] = field(default_factory=dict)
    """For each source, what was noticed when its files were sorted by student."""
    pages: dict[str, str] = field(default_factory=dict)
    """For each feedback page, a digest of the result that it shows."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Raises KeyError or TypeError if it is damaged."""
        made: dict[str, Any] = {
            "results": [_result(fields) for fields in stored["results"]],
            "replaced": [Replaced(**fields) for fields in stored["replaced"]],
            "marked": [Marked(**fields) for fields in stored["marked"]],
        }
        return cls(**stored | made)


def _result(stored: dict[str, Any]) -> Result:
    made: dict[str, Any] = {
        "who": Student(**stored["who"]),
        "marks": [_mark(fields) for fields in stored["marks"]],
        "origin": Origin(**stored["origin"]),
    }
    return Result(**stored | made)


def _mark(stored: dict[str, Any]) -> Mark:
    made: dict[str, Any] = {"verdict": ExerciseVerdict(**stored["verdict"])}
    return Mark(**stored | made)
