"""Carry out the plan for one hand-in, so that trouble in one test does not reach the next."""

from dataclasses import replace

from kqteach.grading.kernel import EndedError, Kernel
from kqteach.grading.plan import Task
from kqteach.grading.results import Settings, Verdict

_MAX_RESTARTS = 3  # for each test


def verdicts(tasks: list[Task], kernel: Kernel, settings: Settings) -> list[Verdict]:
    fatal: dict[str, str] = {}  # statements that ended the kernel, and how; they are not run again
    return [task.verdict or _verdict(task, kernel, settings, fatal) for task in tasks]


def _verdict(task: Task, kernel: Kernel, settings: Settings, fatal: dict[str, str]) -> Verdict:
    for _ in range(_MAX_RESTARTS):
        errors = _prepare(task.steps, kernel, fatal)
        if errors is not None:
            break
    endings = {step: _ended(fatal[step], settings) for step in task.steps if step in fatal}
    if errors is not None:
        try:
            verdict = Verdict(**kernel.call("test", task.exercises, task.script, settings.seed))
        except EndedError as error:
            return _ended(str(error), settings)
        if verdict.status == "correct" or verdict.mistake or not (errors or endings):
            return verdict
        if errors and not endings:
            failed = "\n\n".join(f"{_head(step)}\n{error}" for step, error in errors.items())
            message = f"{verdict.message}\nSome code that it needs stopped with an error."
            return replace(verdict, status="wrong", message=message.strip(), evidence=failed[:4000])
    step, verdict = next(iter(endings.items()))
    return replace(verdict, evidence=_head(step))


def _prepare(
    steps: tuple[str, ...], kernel: Kernel, fatal: dict[str, str]
) -> dict[str, str] | None:
    """Run the student's statements and return their errors, or None if one ended the kernel."""
    try:
        is_clean = kernel.call("begin")
    except EndedError:
        is_clean = False
    if not is_clean:
        kernel.end()
    errors: dict[str, str] = {}
    waiting = [step for step in steps if step not in fatal]
    while waiting:
        for step in waiting:
            try:
                errors[step] = kernel.call("step", step)
            except EndedError as error:
                fatal[step] = str(error)
                return None
        # Where cells were moved, a statement may have come before what it needs.
        failed = [step for step in waiting if errors[step]]
        waiting = failed if len(failed) < len(waiting) else []
    return {step: error for step, error in errors.items() if error}


def _ended(how: str, settings: Settings) -> Verdict:
    messages = {
        "timeout": f"Your code was stopped after {settings.seconds} s. Look for an endless loop.",
        "out of memory": f"Your code was stopped at {settings.megabytes} MB of memory.",
        "crashed": "Your code made Python itself stop: the kernel died.",
    }
    return Verdict(how, messages[how])


def _head(code: str) -> str:
    return code.partition("\n")[0][:200]
