"""Carry out the plan for one hand-in, so that trouble in one test does not reach the next."""

from dataclasses import replace

from kqteach.grading.kernel import GradingKernel, KernelEndedError
from kqteach.grading.plan import Task
from kqteach.grading.results import MAX_TEXT, ExerciseVerdict, Settings

_MAX_RESTARTS = 3  # for each test


def verdicts(tasks: list[Task], kernel: GradingKernel, settings: Settings) -> list[ExerciseVerdict]:
    fatal: dict[str, str] = {}  # statements that ended the kernel, and how; they are not run again
    return [task.verdict or _verdict(task, kernel, settings, fatal) for task in tasks]


def _verdict(
    task: Task, kernel: GradingKernel, settings: Settings, fatal: dict[str, str]
) -> ExerciseVerdict:
    for _ in range(_MAX_RESTARTS):
        errors = _prepare(task.steps, kernel, fatal)
        if errors is not None:
            break
    fatal_steps = [step for step in task.steps if step in fatal]
    if errors is None:
        return _ended(fatal[fatal_steps[0]], settings, fatal_steps[0])

    try:
        fields = kernel.call("test", task.exercises, task.script, settings.seed)
    except KernelEndedError as error:
        return _ended(str(error), settings)
    verdict = ExerciseVerdict(**fields)
    if verdict.status == "correct" or verdict.mistake:
        return verdict

    # The test failed with no known mistake, so a step that failed is the likely cause.
    if fatal_steps:
        return _ended(fatal[fatal_steps[0]], settings, fatal_steps[0])
    if errors:
        failed = "\n\n".join(f"{_first_line(step)}\n{error}" for step, error in errors.items())
        message = f"{verdict.message}\nSome code that it needs stopped with an error."
        return replace(verdict, status="wrong", message=message.strip(), evidence=failed[:MAX_TEXT])
    return verdict


def _prepare(
    steps: tuple[str, ...], kernel: GradingKernel, fatal: dict[str, str]
) -> dict[str, str] | None:
    """Run the student's statements and return their errors, or None if one ended the kernel."""
    try:
        is_clean = kernel.call("begin")
    except KernelEndedError:
        is_clean = False
    if not is_clean:
        kernel.end()
    errors: dict[str, str] = {}
    waiting = [step for step in steps if step not in fatal]
    while waiting:
        for step in waiting:
            try:
                errors[step] = kernel.call("step", step)
            except KernelEndedError as error:
                fatal[step] = str(error)
                return None
        # Where cells were moved, a statement may have come before what it needs. So those that
        # failed are tried again, for as long as each round leaves fewer of them.
        failed = [step for step in waiting if errors[step]]
        waiting = failed if len(failed) < len(waiting) else []
    return {step: error for step, error in errors.items() if error}


def _ended(how: str, settings: Settings, step: str = "") -> ExerciseVerdict:
    """The verdict for code that ended the kernel, with the statement at fault if it is known."""
    messages = {
        "timeout": f"Your code was stopped after {settings.seconds} s. Look for an endless loop.",
        "out of memory": f"Your code was stopped at {settings.megabytes} MB of memory.",
        "crashed": "Your code made Python itself stop: the kernel died.",
    }
    return ExerciseVerdict(how, messages[how], evidence=_first_line(step))


def _first_line(code: str) -> str:
    return code.partition("\n")[0][:200]
