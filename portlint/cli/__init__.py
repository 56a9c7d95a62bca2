"""The command line. Each command is a module here with `configure(parser)` and `run(args)`."""

import argparse
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from portlint.errors import PortlintError, describe
from portlint.version import VERSION

COMMANDS = {
    "check": "hold the code against its runtime contract",
    "scan": "list what the code assumes about its machine",
    "init": "write a first contract that the code passes",
    "update": "add missing entries to the contract, and drop unused ones",
    "why": "show every place that needs a value",
    "rules": "list the rules, or explain one",
    "diff": "compare the assumptions of two versions",
    "export": "turn the contract into deployment configuration",
    "run": "run a command and hold it to the contract",
    "swap": "run a command under two configurations and compare the results",
    "triage": "ask a model about findings that analysis could not resolve",
    "gate": "check a run card, or a log of attempts to break a specification",
}

_EPILOG = """\
examples:
  portlint init              write runtime.contract.json for the code in this folder
  portlint check             fail if the code needs something that is not declared
  portlint why DATABASE_URL  show where a value is needed
  portlint check --help      the options of one command

exit status: 0 clean, 1 problems found, 2 the job could not be completed
"""

_INCOMPLETE = 2
_INTERRUPTED = 130


def console() -> int:
    """`main` for a process that ends with it, and so need not spend time on freeing memory."""
    gc.disable()
    status = main()
    gc.freeze()  # or the interpreter collects everything as it exits
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # An ASCII terminal or an undecodable file name must not cost the report.
            stream.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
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


def _dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="portlint",
        description="Hold a service's assumptions about its machine against a runtime contract.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-V", "--version", action="version", version=f"portlint {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if argv[:1] == [name]:  # start-up pays only for the command that was asked for
            command = import_module(f"{__name__}.{name}")
            command.configure(subparser)
            subparser.set_defaults(run_command=command.run)
    if not argv:
        parser.print_help(sys.stderr)
        return _INCOMPLETE
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:  # --help, --version and bad usage
        return int(stop.code or 0)
    status: int = args.run_command(args)
    return status


def _complain(message: str) -> None:
    from portlint.cli.messages import log

    log(message)
