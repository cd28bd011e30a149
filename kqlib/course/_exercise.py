"""The two kinds of exercise, and how each judges an answer."""

import copy
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kqlib.course._feedback import Feedback
from kqlib.course._outcome import Outcome, as_text, call, run, viewed
from kqlib.course.samples import Inputs
from kqlib.course.views import View, whole

VISIBLE_SEED, HIDDEN_SEED = 0, 1


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that learners give. It is recognised by giving the same results."""

    name: str
    advice: str
    function: Callable[..., Any]


@dataclass(frozen=True)
class Exercise:
    """A function to write. The answer is run on generated inputs, and its mistake is named."""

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
    _cases_by_seed: dict[int, list[Inputs]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def cases(self, seed: int) -> list[Inputs]:
        """The inputs to judge by. They are drawn once, and each caller gets a copy of its own."""
        if seed not in self._cases_by_seed:
            self._cases_by_seed[seed] = self._draw_cases(seed)
        return copy.deepcopy(self._cases_by_seed[seed])

    def judge(self, answer: Any, seed: int) -> Feedback:
        if not callable(answer):
            advice = f"`{self.id}` should be a function. Run the cell that defines it again."
            return Feedback("wrong", advice, hints=self.hints)
        calls = [call(answer, inputs, self.replaces) for inputs in self.cases(seed)]
        return self.judge_calls(calls, seed)

    def judge_calls(self, calls: list[Outcome], seed: int) -> Feedback:
        """Judge by what the answer did with each case. The grader calls it in another process."""
        cases = self.cases(seed)
        got = [viewed(one, inputs, self.view) for one, inputs in zip(calls, cases, strict=True)]
        if all(outcome.error and outcome.error.blank for outcome in got):
            return self._not_attempted(got[0])
        for inputs, yours in zip(cases, got):
            right = run(self.solution, inputs, self.view)
            for part in right.parts:
                if yours.agrees(right, part, self.tolerance):
                    continue
                mistake = self._recognise(got, cases, part)
                explained = self._explain(inputs, yours, right, part, mistake)
                if mistake:
                    return explained
                return self._refuse_borrowing(got) or explained
        passed = Feedback("correct", f"`{self.id}` passed all {len(cases)} test inputs.")
        return self._refuse_borrowing(got) or passed

    def _draw_cases(self, seed: int) -> list[Inputs]:
        """Draw until `n_cases` inputs differ from those that the learner can see.

        An exercise may have few possible inputs, so the number of draws is limited. Inputs that
        repeat a visible one are kept too, since one may be the only input that exposes a mistake.
        """
        rng = np.random.default_rng([seed, zlib.crc32(self.id.encode())])
        visible = set()
        if seed != VISIBLE_SEED:
            visible = {_as_key(inputs) for inputs in self.cases(VISIBLE_SEED)}
        cases: list[Inputs] = []
        n_unseen = 0
        while n_unseen < self.n_cases and len(cases) < 10 * self.n_cases:
            inputs = self.inputs(rng)
            cases.append(inputs)
            if _as_key(inputs) not in visible:
                n_unseen += 1
        return cases

    def _not_attempted(self, outcome: Outcome) -> Feedback:
        """The blank may be in the answer itself, or in an earlier answer that it calls."""
        assert outcome.error
        blank = outcome.error.blank
        if blank != self.id and blank.isidentifier():  # "<lambda>" is no name to quote
            advice = f"`{self.id}` calls `{blank}`, which is still blank. Finish that first."
        else:
            advice = "Replace `raise NotImplementedError()` with your code, then run both cells."
        return Feedback("not attempted", advice, hints=self.hints)

    def _refuse_borrowing(self, got: list[Outcome]) -> Feedback | None:
        """The feedback for an answer that used something in `replaces`, and otherwise None."""
        borrowed = [outcome.borrowed for outcome in got if outcome.borrowed]
        if not borrowed:
            return None
        mistake = "This leaves the work to kqlib"
        advice = f"An answer that uses `kq.{borrowed[0]}` earns nothing here. Compute it yourself."
        return Feedback("wrong", f"{mistake}. {advice}", mistake, hints=self.hints)

    def _recognise(self, got: list[Outcome], cases: list[Inputs], part: str) -> Mistake | None:
        for mistake in self.mistakes:
            if self._behaves_like(mistake, got, cases, part):
                return mistake
        return None

    def _behaves_like(
        self, mistake: Mistake, got: list[Outcome], cases: list[Inputs], part: str
    ) -> bool:
        same_error = []
        for inputs, yours in zip(cases, got):
            known = run(mistake.function, inputs, self.view)
            agrees = yours.agrees(known, part, self.tolerance)
            if yours.error and known.error:
                same_error.append(agrees)
            elif not agrees:
                return False
        # Two ways of writing the same mistake can raise different errors. So the errors have to
        # match only if there was no result at all to compare.
        return len(same_error) < len(cases) or all(same_error)

    def _explain(
        self, inputs: Inputs, yours: Outcome, right: Outcome, part: str, mistake: Mistake | None
    ) -> Feedback:
        if mistake:
            message = f"What went wrong: {mistake.name}. {mistake.advice}"
        else:
            message = yours.complaint(right, part)
        lines = [as_text(f"{name} = ", value) for name, value in inputs.items()]
        # If the result could not be split into its parts, the fault may lie in any of them, and
        # it would mislead to show the expected value of this one.
        is_unsplit = part and yours.problem and not mistake
        if not is_unsplit:
            lines.append("")
            if part:
                lines.append(part)
            lines.append(as_text("expected: ", right.parts[part]))
        if yours.error or not is_unsplit:
            lines.append(yours.describe("got:      ", part))
        return Feedback(
            "wrong", message, mistake.name if mistake else None, "\n".join(lines), self.hints
        )


@dataclass(frozen=True)
class Question:
    """A concept question. Its wording is in the lesson; the reason for each option is here."""

    id: str
    right: str
    reasons: dict[str, str]
    points: int = 1
    hints: tuple[str, ...] = ()

    def judge(self, answer: object, seed: int) -> Feedback:
        """Explain the option chosen and, once it is the right one, all the others too."""
        if answer is None:
            return Feedback("not attempted", f"Set `{self.id}` to your letter, in quotes.")
        letter = answer.strip(" ().").lower() if isinstance(answer, str) else ""
        if letter not in self.reasons:
            options = ", ".join(f'`"{option}"`' for option in self.reasons)
            return Feedback("wrong", f"Answer with one of {options}.")
        chosen = f"({letter}) {self.reasons[letter]}"
        if letter != self.right:
            return Feedback("wrong", chosen, mistake=f"option {letter}")
        others = [
            f"Why not ({option})? {why}" for option, why in self.reasons.items() if option != letter
        ]
        return Feedback("correct", "\n".join([chosen, *others]))


def _as_key(inputs: Inputs) -> str:
    """Text that is the same for equal inputs. Arrays become lists, which print every digit."""
    return repr([v.tolist() if isinstance(v, np.ndarray) else v for v in inputs.values()])
