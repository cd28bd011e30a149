"""A Windows Python under Wine, with kqlib installed in a virtual environment. See wine.py."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from kqteach import ONE_THREAD

CHECKOUT = Path(__file__).parents[2]
PYTHON_VERSION = "3.12"
NEEDS = {
    "wine": "apt install wine wine64",
    "git": "apt install git",
    "micromamba": "it comes from conda-forge",
    "uv": "pip install uv",
}
# Later versions call bcryptprimitives.dll, which Wine 8 lacks.
PINS = ["rpds-py==0.18.0"]
# Wine 8 lacks this function too. Without it, shutil copies a file by itself.
WITHOUT_COPYFILE2 = "import _winapi\ndel _winapi.CopyFile2\n"
# Asked for another process's CPU time, Wine 8 gives the asker's own, so the grader would charge a
# kernel for all that pytest has used. With none, the grader's time limits go by the clock.
WITHOUT_CPU_TIMES = """import psutil, types
psutil.Process.cpu_times = lambda process: types.SimpleNamespace(user=0, system=0)
"""
OVERRIDES = [
    "ucrtbase=n,b",  # Microsoft's C library, which comes with Python. NumPy needs more than Wine's.
    "mscoree,mshtml=",  # or Wine offers to download .NET and a browser
    "winedbg.exe=",  # or a crash waits for a click
    "mountmgr.sys=",  # it makes each look at a file many times slower
]


class Windows:
    """Everything is under `folder`, and what is there from an earlier run is used again."""

    def __init__(self, folder):
        for program, source in NEEDS.items():
            if not shutil.which(program):
                sys.exit(f"This needs {program} on the PATH ({source}).")
        self.prefix = folder / "wine"
        self.base = self.prefix / "drive_c" / "Python"
        self.home = self.prefix / "drive_c" / "Zoë Ångström" / "cours d'été"
        self.source = self.home / "kqlib source"
        self.scripts = self.home / "venv" / "Scripts"
        self.python = self.scripts / "python.exe"
        ours = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.environment = ours | ONE_THREAD
        self.environment |= {
            "LC_ALL": "C.UTF-8",  # which Wine takes for US English, with the code page 1252
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ";".join(OVERRIDES),
        }
        self.environment.pop("CI", None)  # it would add the slow tests

    def run(self, *command, cwd=None, seconds=900, status=0):
        """Run a Windows program with its output piped. Show that output, and return it."""
        print(">", *(getattr(part, "name", part) for part in command), flush=True)
        lines = []
        with subprocess.Popen(
            ["timeout", str(seconds), "wine", *map(str, command)],
            cwd=cwd or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="cp1252",
            errors="replace",
        ) as process:
            for line in process.stdout:
                print(line, end="", flush=True)
                lines.append(line)
        assert process.returncode == status, f"The exit status is {process.returncode}."
        return "".join(lines)

    def kqlib(self, *arguments, **options):
        return self.run(self.scripts / "kqlib.exe", *arguments, **options)

    def add_drive(self, letter, folder):
        link = self.prefix / "dosdevices" / letter
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
        return letter

    def set_up(self):
        self.home.mkdir(parents=True, exist_ok=True)
        self.restart()
        self._wine_tool("wine", "winecfg", "-v", "win10")
        if not (self.base / "python.exe").exists():
            self._install_python()
        if not self.python.exists():
            self.run(self.base / "python.exe", "-m", "venv", "venv")
        self._copy_last_commit()
        self._install_kqlib()

    def restart(self):
        """Wine 8 keeps polling a socket of a kernel that was killed, and all else then crawls."""
        self.shut_down()
        self._wine_tool("wineserver", "--persistent")
        self._wine_tool("wine", "wineboot")

    def shut_down(self):
        """End whatever still runs in this folder's Wine, and in no other."""
        self._wine_tool("wineserver", "--kill")
        self._wine_tool("wineserver", "--wait")

    def _wine_tool(self, *command):
        # Wine's services outlive the command, and would hold a pipe open.
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(command, env=self.environment, **nowhere)

    def _install_python(self):
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        wanted = ["--platform", "win-64", f"python={PYTHON_VERSION}"]
        subprocess.run([*create, "--prefix", self.base, *wanted], check=True)
        (self.base / "DLLs" / "_wmi.pyd").unlink()  # Python does without it, and Wine's WMI fails
        (self.base / "Lib" / "sitecustomize.py").write_text(WITHOUT_COPYFILE2)

    def _copy_last_commit(self):
        shutil.rmtree(self.source, ignore_errors=True)
        archive = self.home / "source.tar"
        subprocess.run(["git", "archive", "--output", archive, "HEAD"], cwd=CHECKOUT, check=True)
        with tarfile.open(archive) as files:
            files.extractall(self.source, filter="data")

    def _install_kqlib(self):
        """uv fetches what kqlib needs. Windows' own pip installs kqlib, and makes kqlib.exe."""
        packages = self.scripts.parent / "Lib" / "site-packages"
        target = ["--target", packages, "--python-version", PYTHON_VERSION]
        target += ["--python-platform", "x86_64-pc-windows-msvc"]
        wanted = ["--requirements", "pyproject.toml", "--extra", "test", *PINS]
        self._uv("pip", "install", *target, *wanted)
        (packages / "wine_cpu_times.py").write_text(WITHOUT_CPU_TIMES)
        (packages / "wine_cpu_times.pth").write_text("import wine_cpu_times")
        self._uv("build", "--wheel", "--out-dir", "dist")
        (wheel,) = self.source.glob("dist/*.whl")
        offline = ["--no-index", "--no-deps", "--no-compile", "--force-reinstall"]
        self.run(self.python, "-m", "pip", "install", "-q", *offline, wheel.name, cwd=wheel.parent)

    def _uv(self, *arguments):
        subprocess.run(["uv", "--quiet", *arguments], cwd=self.source, check=True)
