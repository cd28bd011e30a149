"""A coding exercise: run the answer on generated inputs, and name the mistake if there is one."""

import traceback
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kqlib.course._feedback import Feedback
from kqlib.course._outcome import Inputs, Outcome, View, as_text, run, whole

VISIBLE_SEED, HIDDEN_SEED = 0, 1


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that learners give. It is recognised by giving the same results."""

    name: str
    advice: str
    function: Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    id: str
    """The name of the learner's function. Hand-ins are matched by it, so it never changes."""
    inputs: Callable[[np.random.Generator], Inputs]
    """Makes one set of arguments, by name and in order."""
    solution: Callable[..., Any]
    mistakes: list[Mistake]
    hints: tuple[str, str]
    view: View = whole
    """Turns a result into named parts that are equal for every right answer."""
    tolerance: float = 1e-6
    points: int = 2
    n_cases: int = 8
    """More are needed where the result is only yes or no."""
    replaces: tuple[str, ...] = ()
    """What the answer is to rebuild and so may not use, such as "kta" or "Polynomial.features"."""

    def cases(self, seed: int) -> list[Inputs]:
        """Other seeds draw on until `n_cases` inputs are not visible ones, if there are any.

        The repeats stay in, since one may be the only input that exposes a mistake.
        """
        rng = np.random.default_rng([seed, zlib.crc32(self.id.encode())])
        visible = set() if seed == VISIBLE_SEED else set(map(_spelled, self.cases(VISIBLE_SEED)))
        cases: list[Inputs] = []
        new = 0
        while new < self.n_cases and len(cases) < 10 * self.n_cases:
            cases.append(self.inputs(rng))
            new += _spelled(cases[-1]) not in visible
        return cases

    def judge(self, answer: Any, seed: int) -> Feedback:
        if not callable(answer):
            advice = f"`{self.id}` should be a function. Run the cell that defines it again."
            return Feedback("wrong", advice, hints=self.hints)
        cases = self.cases(seed)
        got = [run(answer, inputs, self.view, self.replaces) for inputs in cases]
        if all(isinstance(outcome.error, NotImplementedError) for outcome in got):
            advice = "Replace `raise NotImplementedError()` with your code, then run both cells."
            last = traceback.extract_tb(got[0].error.__traceback__)[-1].name if got[0].error else ""
            if last != self.id and last.isidentifier():
                advice = f"`{self.id}` calls `{last}`, which is still blank. Finish that first."
            return Feedback("not attempted", advice, hints=self.hints)
        for inputs, yours, right in zip(cases, got, self._outcomes(self.solution, cases)):
            for part in right.parts:
                if not yours.agrees(right, part, self.tolerance):
                    mistake = self._recognise(got, cases, part)
                    explained = self._explain(inputs, yours, right, part, mistake)
                    return explained if mistake else self._voided(got) or explained
        passed = Feedback("correct", f"`{self.id}` passed all {len(cases)} test inputs.")
        return self._voided(got) or passed

    def _voided(self, got: list[Outcome]) -> Feedback | None:
        for name in (outcome.borrowed for outcome in got if outcome.borrowed):
            mistake = "This leaves the work to kqlib"
            advice = f"An answer that uses `kq.{name}` earns nothing here. Compute it yourself."
            return Feedback("wrong", f"{mistake}. {advice}", mistake, hints=self.hints)
        return None

    def _outcomes(self, function: Callable[..., Any], cases: list[Inputs]) -> list[Outcome]:
        return [run(function, inputs, self.view) for inputs in cases]

    def _recognise(self, got: list[Outcome], cases: list[Inputs], part: str) -> Mistake | None:
        for mistake in self.mistakes:
            known = self._outcomes(mistake.function, cases)
            # Where both fail on a few inputs, the error's words depend on how it was written.
            pairs = [(a, b) for a, b in zip(got, known) if not (a.error and b.error)]
            if all(a.agrees(b, part, self.tolerance) for a, b in pairs or zip(got, known)):
                return mistake
        return None

    def _explain(
        self, inputs: Inputs, yours: Outcome, right: Outcome, part: str, mistake: Mistake | None
    ) -> Feedback:
        if mistake:
            message = f"What went wrong: {mistake.name}. {mistake.advice}"
        else:
            message = yours.complaint(right, part)
        lines = [as_text(f"{name} = ", value) for name, value in inputs.items()]
        if mistake or not (part and yours.problem):
            lines += ["", *([part] if part else []), as_text("expected: ", right.parts[part])]
        if mistake or not (part and yours.problem) or yours.error:  # or it may be another part's
            lines.append(yours.describe("got:      ", part))
        return Feedback(
            "wrong", message, mistake.name if mistake else None, "\n".join(lines), self.hints
        )


def _spelled(inputs: Inputs) -> str:
    return repr([v.tolist() if isinstance(v, np.ndarray) else v for v in inputs.values()])
