"""The output options, and the delivery of a report to stdout or a file."""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import partial

from portlint.model.errors import PortlintError
from portlint.model.results import Report
from portlint.report import Detail, View, render

_STDOUT = (None, "-")


def add_output_arguments(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    """Add `--format` (default: the first), `--output` and, for a check, the rest."""
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format",
        choices=formats,
        default=formats[0],
        metavar="FORMAT",
        help=f"one of {', '.join(formats)} (default: %(default)s)",
    )
    group.add_argument("-o", "--output", metavar="FILE", help="write the report here, not stdout")
    if "sarif" in formats:
        group.add_argument("--sarif", metavar="FILE", help="also write SARIF to this file")
        detail = group.add_mutually_exclusive_group()
        add = partial(detail.add_argument, dest="detail", action="store_const", default="brief")
        add("--all", const="all", help="print every warning, note and site in the text report")
        add("-q", "--quiet", const="quiet", help="print only what fails the check")


def emit(report: Report, args: argparse.Namespace, view: View) -> None:
    """Deliver the report as the options of `add_output_arguments` ask."""
    detail: Detail = getattr(args, "detail", "brief")
    if is_text_on_stdout(args):
        from portlint.report import terminal

        write_stdout(terminal.render(report, view, sys.stdout, detail))
    else:
        deliver(render(report, args.format, view, detail), args.output)

    if sarif := getattr(args, "sarif", None):
        write_file(sarif, render(report, "sarif"))
    if args.format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        write_file(summary, "\n" + render(report, "markdown"), append=True)


def is_text_on_stdout(args: argparse.Namespace) -> bool:
    return args.format == "text" and args.output in _STDOUT


def deliver(text: str, output: str | None) -> None:
    """Write to the file that `--output` names, or else print."""
    if output in _STDOUT:
        write_stdout(text)
    else:
        write_file(str(output), text)


def write_stdout(text: str | bytes) -> None:
    """Print `text` in any locale. A reader that has left is no error; a full disk is."""
    if sys.stdout is None:
        return
    encoding = sys.stdout.encoding or "utf-8"
    try:
        if isinstance(text, bytes):
            sys.stdout.buffer.write(text)
        else:
            sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except OSError as error:
        # Python flushes stdout again as it exits, and that failure would change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise PortlintError(f"cannot write to stdout: {error.strerror}") from error


def write_file(path: str, text: str, *, append: bool = False) -> None:
    try:
        if folder := os.path.dirname(path):
            os.makedirs(folder, exist_ok=True)
        with open(path, "ab" if append else "wb") as file:
            file.write(text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise PortlintError(f"cannot write {path}: {error.strerror}") from error
