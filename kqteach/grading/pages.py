"""A feedback page for each hand-in, and the class summary."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from kqlib import __version__
from kqteach.grading.results import MANUAL, Mark, Report, Result, digest_of, number, points

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass
class Tally:
    """How the class did on one exercise."""

    lesson: str
    exercise: str
    correct: int = 0
    wrong: int = 0
    blank: int = 0
    mistakes: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.correct + self.wrong + self.blank


@dataclass
class WrittenQuestion:
    """An exercise that is marked by hand, with the answers of the class."""

    lesson: str
    exercise: str
    text: str
    max_score: float
    answers: list[tuple[Result, Mark]] = field(default_factory=list)


def page_digests(results: list[Result]) -> dict[str, str]:
    """The name of each feedback page, with a digest of what it shows."""
    return dict(zip(page_names(results), map(digest_of, results)))


def pages(report: Report) -> Iterator[tuple[str, bytes]]:
    """The name and the content of each HTML file."""
    templates = _templates()
    names = page_names(report.results)
    feedback = templates.get_template("feedback.html")
    for name, result in zip(names, report.results):
        yield name, feedback.render(result=result).encode()
    tallies = _tallies(report)
    mistakes = []
    for tally in tallies:
        mistakes += [(count, name, tally) for name, count in tally.mistakes.items()]
    summary = templates.get_template("summary.html").render(
        report=report,
        handins=list(zip(report.results, names)),
        seeds=sorted({r.origin.seed for r in report.results if r.origin.seed is not None}),
        flagged=[(r, mark) for r in report.results for mark in r.marks if mark.flag],
        questions=_written_questions(report),
        tallies=tallies,
        mistakes=sorted(mistakes, key=lambda mistake: -mistake[0]),
        version=__version__,
    )
    yield "summary.html", summary.encode()


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(number=number, points=points, prose=_prose)
    templates.filters["without_heading_marks"] = functools.partial(re.sub, r"(?m)^#+ ", "")
    return templates


def _written_questions(report: Report) -> list[WrittenQuestion]:
    questions: dict[tuple[str, str], WrittenQuestion] = {}
    for result in report.results:
        for mark in result.marks:
            if mark.verdict.status != MANUAL or mark.verdict.flag or result.problem:
                continue
            key = (result.lesson, mark.exercise)
            question = questions.setdefault(key, WrittenQuestion(*key, "", mark.max_score))
            question.text = question.text or mark.question
            # A hand-in that does not count is shown only if it says something else.
            own = [m.digest for r, m in question.answers if r.student == result.student]
            if mark.digest not in own:
                question.answers.append((result, mark))
    return sorted(questions.values(), key=lambda question: question.lesson)


def _tallies(report: Report) -> list[Tally]:
    """The exercise that the largest share of students missed comes first."""
    tallies: dict[tuple[str, str], Tally] = {}
    for result in report.counted:
        for mark in result.marks:
            if mark.automatic_score is None:
                continue
            status = mark.verdict.status
            key = (result.lesson, mark.exercise)
            tally = tallies.setdefault(key, Tally(*key))
            if status == "correct":
                tally.correct += 1
            elif status == "not attempted":
                tally.blank += 1
            else:
                tally.wrong += 1
                if mark.verdict.mistake:
                    tally.mistakes[mark.verdict.mistake] += 1
                elif status != "wrong":  # such as "timeout" or "syntax error"
                    tally.mistakes[status] += 1
    return sorted(tallies.values(), key=lambda t: (t.correct / t.total, -t.wrong, t.lesson))


def page_names(results: list[Result]) -> list[str]:
    """No two students share a folder, even where file names ignore case."""
    folders: dict[str, str] = {}
    folders_taken: set[str] = set()
    pages_taken: defaultdict[str, set[str]] = defaultdict(set)
    names = []
    for result in results:
        if result.student not in folders:
            folders[result.student] = _file_name(result.student, folders_taken)
        folder = folders[result.student]
        page = _file_name(result.lesson or "unknown", pages_taken[folder])
        names.append(f"feedback/{folder}/{page}.html")
    return names


def _file_name(text: str, taken: set[str]) -> str:
    """A name that every system allows, and that is not yet in `taken`. It is added there."""
    stem = re.sub(r'[<>:"/\\|?*]', "_", text)
    stem = stem[:60].strip(" .") or "_"
    if _RESERVED_ON_WINDOWS.match(stem):
        stem = f"_{stem}"
    name = stem
    copies = 1
    while name.casefold() in taken:
        copies += 1
        name = f"{stem}-{copies}"
    taken.add(name.casefold())
    return name


def _prose(text: str) -> Markup:
    """Text with code in `backticks`."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(marked.replace("\n", "<br>"))
