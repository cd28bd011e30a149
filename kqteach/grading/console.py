"""What the command prints when it is done."""

from pathlib import Path

from kqteach.grading.results import Report, number


def describe(report: Report, out: Path, encoding: str | None) -> str:
    """One student sees every lesson. For a class, only the rows that need a look are shown."""
    rows, lines = report.counted, []
    is_class = len({row.student for row in rows}) > 1
    for row in rows:
        if not is_class or row.status not in ("graded", "graded; late"):
            score = "" if row.score is None else f"{number(row.score)}/{number(row.max_score)}"
            status = row.status.removeprefix("graded").removeprefix("; ")
            lines.append(f"{row.student:20} {row.lesson or row.file:24} {score:>6}  {status}")
    graded = sum(result.score is not None for result in report.results)
    resumed = f" ({report.resumed} in an earlier run)" if report.resumed else ""
    lines.append(f"Graded {graded} of {len(report.results)} hand-ins{resumed}.")
    if report.ignored:
        lines.append(f"Other files, which the summary lists: {len(report.ignored)}.")
    lines += [f"A file that was edited is kept as {out / name}." for name in report.set_aside]
    lines.append(f"See {out / 'grades.csv'} and {out / 'summary.html'}.")
    text, encoding = "\n".join(line.rstrip() for line in lines), encoding or "utf-8"
    return text.encode(encoding, errors="replace").decode(encoding)
