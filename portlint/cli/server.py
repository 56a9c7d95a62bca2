"""`portlint server`."""

import argparse
import gc
import os
import sys
from typing import BinaryIO

_EXAMPLES = """\
examples:
  portlint server    what an editor runs; it speaks the Language Server Protocol on stdin and stdout

exit status: 0 the editor shut it down, 1 the editor left without doing so
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("--stdio", action="store_true", help="no effect; some editors pass it")


def run(args: argparse.Namespace) -> int:
    reader, writer = _take_streams()
    from portlint.server.protocol import serve

    gc.enable()  # unlike the other commands, it lives long
    return 0 if serve(reader, writer) else 1


def _take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the protocol from plug-ins and child processes, whose prints go to stderr."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reader, writer
