"""Grade a batch of hand-ins, several at a time, and write the output."""

import contextlib
import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import psutil

from kqlib._progress import bar
from kqlib.course import HIDDEN_SEED
from kqteach.grading.guard import Guard
from kqteach.grading.handins import HandIn, collect
from kqteach.grading.kernel import Kernel, NoKernelError, Shared
from kqteach.grading.launcher import Launcher
from kqteach.grading.marking import verdicts
from kqteach.grading.masters import Master, load_masters
from kqteach.grading.pages import pages
from kqteach.grading.plan import plan
from kqteach.grading.results import MANUAL, Mark, Report, Result, Settings, Verdict
from kqteach.grading.store import Store, key_of
from kqteach.grading.tables import tables


def grade(
    source: Path, out: Path, masters: Path | None, settings: Settings, jobs: int | None = None
) -> Report:
    store, jobs = Store(out), jobs or _default_jobs(settings)
    handins, ignored = collect(source, out, load_masters(masters))
    if masters or settings.seed != HIDDEN_SEED:  # the course as released has its own tests
        used = {h.master.lesson: h.master for h in handins if h.master and h.tasks}
        _try_masters(list(used.values()), settings, store, jobs)
    resumed = _mark_all(handins, settings, store, jobs, "Grading")
    report = Report(_ranked([handin.result for handin in handins]), ignored, settings, resumed)
    return replace(report, set_aside=store.publish(itertools.chain(tables(report), pages(report))))


def _default_jobs(settings: Settings) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().available // (settings.megabytes << 20)))


def _try_masters(masters: list[Master], settings: Settings, store: Store, jobs: int) -> None:
    """A test that its own solution fails would give the whole class a zero."""
    trials = [HandIn(Result("", str(m.path)), m, plan(m.notebook, m)) for m in masters]
    _mark_all(trials, settings, store, jobs, "Trying the masters")
    for result in (trial.result for trial in trials):
        if result.problem:
            raise ValueError(f"The master {result.file} could not be tried: {result.problem}.")
        for mark in result.marks:
            if mark.verdict.status not in ("correct", MANUAL):
                why = " ".join(f"{mark.verdict.message} {mark.verdict.evidence}".split())
                raise ValueError(
                    f"The master {result.file} fails its own test {mark.exercise}, so nothing "
                    f"was graded ({mark.verdict.status}). {why}".strip()
                )


def _mark_all(
    handins: list[HandIn], settings: Settings, store: Store, jobs: int, label: str
) -> int:
    """Fill in the marks. Return how many hand-ins had theirs from an earlier run."""
    waiting: dict[str, list[HandIn]] = {}  # the same answers are run once
    for handin in handins:
        if handin.tasks:
            key = key_of(handin.tasks, settings, _files(handin).values())
            waiting.setdefault(key, []).append(handin)
        else:
            _fill(handin, None)
    resumed = 0
    for key in list(waiting):
        if stored := store.recall(key):
            for handin in waiting.pop(key):
                _fill(handin, stored)
                resumed += key in store.earlier

    def mark(key: str) -> int:
        first, found = waiting[key][0], None
        try:
            with contextlib.closing(Kernel(shared, _files(first))) as kernel:
                found = verdicts(first.tasks, kernel, settings)
                store.remember(key, found)
        except NoKernelError as error:
            for handin in waiting[key]:
                handin.result.problem = str(error)
        for handin in waiting[key]:
            _fill(handin, found)
        return len(waiting[key])

    if not waiting:
        return resumed
    total = resumed + sum(map(len, waiting.values()))
    with (
        contextlib.closing(Guard()) as guard,
        contextlib.closing(Launcher()) as launcher,
        bar(label, total=total, initial=resumed, unit="notebook", delay=0) as progress,
        ThreadPoolExecutor(jobs) as pool,
    ):
        shared = Shared(settings, guard, launcher, threading.Event())
        try:
            running = {pool.submit(mark, key) for key in waiting}
            while running:  # on Windows, Ctrl-C cannot interrupt a wait that has no timeout
                done, running = wait(running, timeout=0.2)
                for future in done:
                    progress.update(future.result())
        finally:
            shared.stop.set()
            pool.shutdown(cancel_futures=True)
    return resumed


def _files(handin: HandIn) -> dict[str, Path]:
    master = handin.master
    return {name: master.path.parent / name for name in master.files} if master else {}


def _fill(handin: HandIn, found: list[Verdict] | None) -> None:
    for i, test in enumerate(handin.master.tests if handin.master else []):
        if found:
            mark = Mark(test.name, test.points, found[i], handin.tasks[i].note)
        else:
            mark = Mark(test.name, test.points, Verdict(MANUAL if test.is_manual else "not graded"))
        handin.result.marks.append(mark)


def _ranked(results: list[Result]) -> list[Result]:
    """Of a student's hand-ins of one lesson the best counts, and on a tie one that was on time."""

    def rank(r: Result) -> tuple[object, ...]:
        merit = r.score is None, -(r.score or 0), "late" in r.remarks
        return r.student.casefold(), r.student, r.lesson, merit, r.file

    results = sorted(results, key=rank)
    for _, (best, *others) in itertools.groupby(results, lambda r: (r.student, r.lesson)):
        if best.lesson and others:
            unread = sum(result.score is None for result in others)
            some = f", of which {unread} could not be graded" if unread and not best.problem else ""
            best.remarks.append(f"best of {len(others) + 1} hand-ins{some}")
            for result in others:
                result.counts = False
                result.remarks.append("another hand-in of this lesson counts instead")
    return results
