"""What grading finds out."""

from dataclasses import dataclass, field

from kqteach.grading.students import Student

MANUAL = "mark by hand"
PARTIAL = "partial credit"
MAX_TEXT = 4000  # characters in each field of a verdict
MEGABYTE = 2**20  # the unit of --memory


@dataclass(frozen=True)
class Settings:
    """Everything besides the notebooks that a mark depends on."""

    seed: int
    seconds: int
    megabytes: int
    sandbox: bool = False


@dataclass(frozen=True)
class ExerciseVerdict:
    """How one test went. The student may read all of it but the flag.

    Its fields are stored by name in the grade folder, so renaming one changes `store.FORMAT`.
    """

    status: str
    message: str = ""
    mistake: str = ""
    evidence: str = ""
    share: float = 0.0  # of the points, where the status is PARTIAL
    flag: str = ""  # why the instructor should read this answer, such as "uses the answer key"


@dataclass(frozen=True)
class Mark:
    """One exercise of one hand-in."""

    exercise: str
    max_score: float
    verdict: ExerciseVerdict
    note: str = ""

    @property
    def score(self) -> float | None:
        if self.verdict.status in (MANUAL, "not graded"):
            return None
        if self.verdict.status == "correct":
            return self.max_score
        # Rounded, so that a share of 0.7 / 3 gives 0.7 of 3 points again.
        return round(self.verdict.share * self.max_score, 10)


@dataclass
class Result:
    """One hand-in."""

    who: Student
    file: str
    lesson: str = ""
    marks: list[Mark] = field(default_factory=list)
    problem: str = ""  # why it could not be graded
    remarks: list[str] = field(default_factory=list)
    counts: bool = True  # False if another hand-in of the same lesson counts instead

    @property
    def student(self) -> str:
        return self.who.name

    @property
    def score(self) -> float | None:
        if self.problem:
            return None
        return sum(mark.score or 0 for mark in self.marks)

    @property
    def max_score(self) -> float | None:
        tested = [mark.max_score for mark in self.marks if mark.verdict.status != MANUAL]
        return sum(tested) if tested else None

    @property
    def status(self) -> str:
        first = f"not graded: {self.problem}" if self.problem else "graded"
        return "; ".join([first, *self.remarks])


@dataclass(frozen=True)
class Report:
    """One run of the grader."""

    results: list[Result]
    ignored: list[tuple[str, str]]  # each file that made no row, and why
    settings: Settings
    resumed: int  # hand-ins whose marks an earlier run had stored
    set_aside: list[str] = field(default_factory=list)  # new names of output that had been edited

    @property
    def counted(self) -> list[Result]:
        return [result for result in self.results if result.counts]


def number(value: float | None) -> str:
    """A score as it is written in the tables and on the pages.

    >>> number(2.0), number(0.1 + 0.2), number(None)
    ('2', '0.3', '')
    """
    return "" if value is None else f"{value:.10g}"
