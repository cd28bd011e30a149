"""Grade a batch of hand-ins, several at a time, and write the output."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil

from kqlib._progress import bar
from kqlib.course import HIDDEN_SEED
from kqteach.grading.handins import HandIn, collect
from kqteach.grading.kernel import GradingKernel, KernelContext, NoKernelError
from kqteach.grading.launcher import Launcher
from kqteach.grading.marking import verdicts
from kqteach.grading.masters import Master, load_masters
from kqteach.grading.pages import pages
from kqteach.grading.plan import plan
from kqteach.grading.results import (
    MANUAL,
    MEGABYTE,
    ExerciseVerdict,
    Mark,
    Report,
    Result,
    Settings,
)
from kqteach.grading.store import Store, key_of
from kqteach.grading.students import Student
from kqteach.grading.tables import tables
from kqteach.grading.watchdog import Watchdog


def grade(
    source: Path, out: Path, masters: Path | None, settings: Settings, jobs: int | None = None
) -> Report:
    """Mark the hand-ins in `source`, and write the tables and the pages to `out`."""
    store = Store(out)
    jobs = jobs or _default_jobs(settings)
    handins, ignored = collect(source, out, load_masters(masters))
    with closing(Watchdog()) as watchdog, closing(Launcher()) as launcher:
        context = KernelContext(settings, watchdog, launcher, stop=threading.Event())
        # The project's own tests show that the installed masters pass with the default seed.
        if masters or settings.seed != HIDDEN_SEED:
            _try_masters(_masters_in_use(handins), context, store, jobs)
        resumed = _mark_all(handins, context, store, jobs, "Grading")
    results = _count_the_best([handin.result for handin in handins])
    report = Report(results, ignored, settings, resumed)
    set_aside = store.publish(itertools.chain(tables(report), pages(report)))
    return replace(report, set_aside=set_aside)


def _default_jobs(settings: Settings) -> int:
    """One hand-in for each core, or as many as the free memory can hold."""
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    fit_in_memory = psutil.virtual_memory().available // (settings.megabytes * MEGABYTE)
    return max(1, min(cores, fit_in_memory))


def _masters_in_use(handins: list[HandIn]) -> list[Master]:
    masters = [handin.master for handin in handins if handin.master and handin.tasks]
    return list({master.lesson: master for master in masters}.values())


def _try_masters(masters: list[Master], context: KernelContext, store: Store, jobs: int) -> None:
    """A test that its own solution fails would give the whole class a zero."""
    trials = []
    for master in masters:
        result = Result(Student(name=""), file=str(master.path))
        trials.append(HandIn(result, master, plan(master.notebook, master)))
    _mark_all(trials, context, store, jobs, "Trying the masters")
    for trial in trials:
        _require_full_marks(trial.result)


def _require_full_marks(result: Result) -> None:
    if result.problem:
        raise ValueError(f"The master {result.file} could not be tried: {result.problem}.")
    for mark in result.marks:
        verdict = mark.verdict
        if verdict.status not in ("correct", MANUAL):
            why_on_one_line = " ".join(f"{verdict.message} {verdict.evidence}".split())
            raise ValueError(
                f"The master {result.file} fails its own test {mark.exercise}, so nothing "
                f"was graded ({verdict.status}). {why_on_one_line}".strip()
            )


def _mark_all(
    handins: list[HandIn], context: KernelContext, store: Store, jobs: int, label: str
) -> int:
    """Fill in the marks. Return how many hand-ins had theirs from an earlier run."""
    waiting: dict[str, list[HandIn]] = {}  # hand-ins with the same answers share a key and a run
    resumed = 0
    for handin in handins:
        if not handin.tasks:
            _add_marks(handin, None)
            continue
        key = key_of(handin.tasks, context.settings, _master_files(handin).values())
        stored = store.recall(key)
        if stored:
            _add_marks(handin, stored)
            if key in store.earlier_keys:
                resumed += 1
        else:
            waiting.setdefault(key, []).append(handin)
    if not waiting:
        return resumed

    total = resumed + sum(len(alike) for alike in waiting.values())
    with (
        bar(label, total=total, initial=resumed, unit="notebook", delay=0) as progress,
        ThreadPoolExecutor(jobs) as pool,
    ):
        try:
            running = {
                pool.submit(_mark, key, alike, context, store) for key, alike in waiting.items()
            }
            while running:
                # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
                done, running = wait(running, timeout=0.2)
                for future in done:
                    progress.update(future.result())
        except BaseException:
            context.stop.set()
            pool.shutdown(cancel_futures=True)
            raise
    return resumed


def _mark(key: str, alike: list[HandIn], context: KernelContext, store: Store) -> int:
    """Run the first of these hand-ins, and give its marks to all. Return how many they are."""
    found = None
    try:
        with closing(GradingKernel(context, _master_files(alike[0]))) as kernel:
            found = verdicts(alike[0].tasks, kernel, context.settings)
            store.remember(key, found)
    except NoKernelError as error:
        for handin in alike:
            handin.result.problem = str(error)
    for handin in alike:
        _add_marks(handin, found)
    return len(alike)


def _master_files(handin: HandIn) -> dict[str, Path]:
    """The data files and modules that its master's code uses, by the names that it uses."""
    if handin.master is None:
        return {}
    return {name: handin.master.path.parent / name for name in handin.master.files}


def _add_marks(handin: HandIn, found: list[ExerciseVerdict] | None) -> None:
    """A mark for each test of its master. `found` is None if the hand-in could not be run."""
    if handin.master is None:
        return
    for i, test in enumerate(handin.master.tests):
        if found:
            mark = Mark(test.name, test.points, found[i], handin.tasks[i].note)
        else:
            status = MANUAL if test.is_manual else "not graded"
            mark = Mark(test.name, test.points, ExerciseVerdict(status))
        handin.result.marks.append(mark)


def _count_the_best(results: list[Result]) -> list[Result]:
    """Sort the results. Of a student's hand-ins of one lesson, only the first then counts."""
    results = sorted(results, key=_order)
    for _, group in itertools.groupby(results, lambda result: (result.student, result.lesson)):
        best, *others = group
        if not best.lesson or not others:
            continue
        remark = f"best of {len(others) + 1} hand-ins"
        ungraded = sum(other.score is None for other in others)
        if ungraded and not best.problem:
            remark += f", of which {ungraded} could not be graded"
        best.remarks.append(remark)
        for other in others:
            other.counts = False
            other.remarks.append("another hand-in of this lesson counts instead")
    return results


def _order(result: Result) -> tuple[object, ...]:
    """By student and lesson, then the highest score first, and on a tie one that was on time."""
    return (
        result.student.casefold(),
        result.student,
        result.lesson,
        result.score is None,
        -(result.score or 0),
        "late" in result.remarks,
        result.file,
    )
