import pytest

from kqteach.grading import batch
from kqteach.grading.launcher import Launcher


class LauncherKeptOpen(Launcher):
    def close(self):
        pass


@pytest.fixture(scope="session")
def fork_server():
    launcher = LauncherKeptOpen()
    yield launcher
    Launcher.close(launcher)


@pytest.fixture
def shared_launcher(fork_server, monkeypatch):
    """Let runs of the grader share one fork server, whose imports cost more than a small batch."""
    monkeypatch.setattr(batch, "Launcher", lambda: fork_server)
