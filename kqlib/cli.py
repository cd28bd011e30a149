"""The `kqlib` command."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from kqlib import __version__, _compare_command
from kqlib._words import counted


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = _parser()
    args, unknown = parser.parse_known_args(argv)
    if unknown and (args.run is not _start or not all(o.startswith("--") for o in unknown)):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    args.lab_options = unknown
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError) as error:
        print(f"kqlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("kqlib", description="A course on SVMs and kernel quality.")
    parser.add_argument("--version", action="version", version=f"kqlib {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser(
        "start",
        help="copy the lessons to a folder and open them in JupyterLab",
        epilog="Other options go to JupyterLab. Write their values with =, as in --port=9000.",
        allow_abbrev=False,
    )
    start.add_argument("folder", nargs="?", default="my-course", type=Path, metavar="DIR")
    start.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    start.set_defaults(run=_start)

    compare = commands.add_parser("compare", help="rank kernels on your data", allow_abbrev=False)
    _compare_command.add_arguments(compare)

    build = commands.add_parser("build", help="make lessons/ and solutions/ from solutions/src")
    build.add_argument("lessons", nargs="*", metavar="LESSON", help="such as 04; default: all")
    mode = build.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing, and fail on drift")
    mode.add_argument("--redraw", action="store_true", help="also write if only pictures differ")
    build.set_defaults(run=_build)

    grade = commands.add_parser(
        "grade",
        help="mark a class's notebooks, or your own",
        epilog="This runs the notebooks' code with your rights. The limits are not a sandbox.",
        allow_abbrev=False,
    )
    option = grade.add_argument
    option("submissions", type=Path, metavar="SUBMISSIONS", help="a notebook, a folder or a zip")
    option("--out", type=Path, required=True, metavar="DIR", help="for the grades and feedback")
    option("--masters", type=Path, metavar="DIR", help="your own edition of the course")
    for flag, metavar, default, text in [
        ("--seed", "N", 1, "picks the grading inputs (default: %(default)s)"),
        ("--timeout", "SECONDS", 30, "for each test (default: %(default)s)"),
        ("--memory", "MB", 2048, "for each hand-in (default: %(default)s)"),
        ("--jobs", "N", None, "hand-ins at a time (default: what the cores and memory allow)"),
    ]:
        option(flag, type=_positive, default=default, metavar=metavar, help=text)
    grade.set_defaults(run=_grade)

    site = commands.add_parser("site", help="make a static web site of the lessons and the manual")
    site.add_argument("folder", nargs="?", default="site", type=Path, metavar="DIR")
    site.set_defaults(run=_site)
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number of 1 or more, not {text!r}")
    return int(text)


def _start(args: argparse.Namespace) -> int:
    from kqlib.course._workspace import copy_course, lab_command

    if {"--port", "--ip", "--browser"} & set(args.lab_options):
        raise ValueError("Write the value of a JupyterLab option with =, as in --port=9000.")
    copied, kept = copy_course(args.folder)
    left = f"; {len(kept)} were there already and are left as they are" if kept else ""
    print(f"Copied {counted(len(copied), 'file')} to {args.folder}{left}.", flush=True)
    if args.copy_only:
        return 0
    command = lab_command(args.folder, args.lab_options)
    if os.name == "posix":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for JupyterLab to answer
    return subprocess.call(command)


def _build(args: argparse.Namespace) -> int:
    from kqteach.build import build

    drifted = False
    for path, state in build(Path(), args.lessons, args.check, args.redraw):
        print(f"{path.as_posix()} {state}", flush=True)
        drifted |= state not in ("unchanged", "written")
    if drifted:
        raise ValueError("Edit solutions/src, not the notebooks, then run `kqlib build`.")
    return 0


def _grade(args: argparse.Namespace) -> int:
    from kqteach.grading import Settings, describe, grade

    settings = Settings(args.seed, args.timeout, args.memory)
    try:
        report = grade(args.submissions, args.out, args.masters, settings, args.jobs)
    except KeyboardInterrupt:
        print("kqlib: Stopped. Run the same command to carry on from here.", file=sys.stderr)
        raise
    print(describe(report, args.out, sys.stdout.encoding))
    if all(result.score is None for result in report.results):
        raise ValueError("Nothing could be graded.")
    return 0


def _site(args: argparse.Namespace) -> int:
    from kqteach.site import build_site

    build_site(Path(), args.folder)
    print(f"Open {args.folder / 'index.html'} in a browser.")
    return 0
