"""The command line. Each command is a module here with `configure(parser)` and `run(args)`."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from portlint.model.errors import PortlintError, describe

_INCOMPLETE = 2
_INTERRUPTED = 130


def console() -> int:
    """`main` for a process that ends with it, and so need not spend time on freeing memory."""
    if sys.getfilesystemencoding() == "ascii":
        # Contracts and source are UTF-8, so file names and arguments must be read so to match them.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.disable()
    status = main()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python flushes again as it exits, and a failure there makes it exit 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # or the interpreter collects everything as it exits
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # An ASCII terminal or an undecodable file name must not cost the report.
            stream.reconfigure(errors="backslashreplace")
    try:
        from portlint.cli.commands import dispatch

        return dispatch(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except PortlintError as error:
        _complain(f"error: {error}")
    except MemoryError:
        _complain("error: out of memory")
    except Exception as error:
        _complain(
            f"internal error: {describe(error)}\nThis is a bug in portlint: please report it."
        )
    return _INCOMPLETE


def _complain(message: str) -> None:
    from portlint.cli.messages import log

    log(message)
