import pytest

from kqteach.grading import batch
from kqteach.grading.launcher import Launcher
from kqteach.grading.masters import load_masters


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


@pytest.fixture(scope="session")
def installed_masters():
    return load_masters(None)


@pytest.fixture
def shared_masters(installed_masters, monkeypatch):
    """Reading every lesson costs more than grading a few blank notebooks."""
    monkeypatch.setattr(batch, "load_masters", lambda folder: installed_masters)
