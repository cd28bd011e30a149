"""Count a fit's work, so that a long fit shows progress and a hopeless one ends."""

from tqdm import tqdm


class OutOfBudget(Exception):
    """Raised before the work is done. It never reaches the user."""


class Budget:
    """An allowance of multiplications of floats. No clock is read, so every run ends alike."""

    def __init__(self, allowance: float, progress: tqdm) -> None:
        self.left, self.progress = allowance, progress

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise OutOfBudget
        self.progress.update()
