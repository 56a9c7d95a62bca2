"""Plain lines for people. Text from the project cannot steer the terminal through them."""

import sys
from collections.abc import Iterable
from contextlib import suppress

from portlint.cli.output import write_stdout
from portlint.report.safe import printable


def say(lines: Iterable[str]) -> None:
    """Print to stdout."""
    write_stdout("".join(f"{printable(line)}\n" for line in lines))


def log(message: str, *, over_bar: bool = False) -> None:
    """Print to stderr. If that is closed or full, the exit status still tells."""
    if sys.stderr is not None:
        with suppress(OSError):
            start = "\r\x1b[2Kportlint:" if over_bar else "portlint:"
            print(start, "\n  ".join(map(printable, message.split("\n"))), file=sys.stderr)
