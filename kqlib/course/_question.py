"""A concept question. Its wording is in the lesson; the reason for each option is here."""

from dataclasses import dataclass

from kqlib.course._feedback import Feedback


@dataclass(frozen=True)
class Question:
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
        others = [f"Why not ({o})? {why}" for o, why in self.reasons.items() if o != letter]
        return Feedback("correct", "\n".join([chosen, *others]))
