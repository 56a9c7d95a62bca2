"""`portlint gate`."""

import argparse
from datetime import UTC, datetime

from portlint.cli.messages import log, say
from portlint.commands.gate.envelope import Bounds, Envelope, check_envelope
from portlint.commands.gate.faults import Fault, fault_lines
from portlint.commands.gate.files import read_text
from portlint.commands.gate.fixtures import check_fixtures
from portlint.model.errors import PortlintError
from portlint.model.spelling import counted

_EXAMPLES = """\
examples:
  portlint gate envelope run-card.txt     may this run use shared or hosted compute?
  portlint gate fixtures fixtures.jsonl   was the specification really put to the test?

exit status: 0 every file passed, 1 a fault was found, 2 a file could not be read
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    gates = parser.add_subparsers(title="gates", dest="gate", metavar="GATE", required=True)
    for name, check, summary in (
        ("envelope", _envelope, "check a run card before shared or hosted compute is used"),
        ("fixtures", _fixtures, "check a log of attempts to break a specification"),
    ):
        gate = gates.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        gate.add_argument("files", nargs="+", metavar="FILE", help="the files to check")
        gate.set_defaults(check=check)
    add_bounds_arguments(gates.choices["envelope"])


def add_bounds_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `read_envelope` reads."""
    usual = Bounds()
    for flag, end, default in (("min", "lowest", usual.least), ("max", "highest", usual.most)):
        parser.add_argument(
            f"--{flag}-minutes",
            type=int,
            default=default,
            metavar="N",
            help=f"the {end} max_minutes that a card may give (default: %(default)s)",
        )


def read_envelope(path: str, args: argparse.Namespace) -> Envelope:
    bounds = Bounds(args.min_minutes, args.max_minutes)
    if not 1 <= bounds.least <= bounds.most:
        raise PortlintError(
            f"--min-minutes is {bounds.least}; it must be from 1 to --max-minutes ({bounds.most})"
        )
    return check_envelope(read_text(path), datetime.now(UTC), bounds)


def run(args: argparse.Namespace) -> int:
    return max(_status(path, args) for path in args.files)


def _status(path: str, args: argparse.Namespace) -> int:
    try:
        faults: list[Fault] = args.check(path, args)
    except PortlintError as error:
        log(f"error: {error}")
        return 2
    outcome = f"failed with {counted(len(faults), 'fault')}" if faults else "passed"
    say([*fault_lines(path, faults), f"{path}: {outcome}"])
    return 1 if faults else 0


def _envelope(path: str, args: argparse.Namespace) -> list[Fault]:
    return read_envelope(path, args).faults


def _fixtures(path: str, _: argparse.Namespace) -> list[Fault]:
    result = check_fixtures(read_text(path))
    counts = ", ".join(f"{count} {family}" for family, count in result.counts.items())
    say([f"{path}: {counted(result.rows, 'row')}: {counts}"])
    say(
        f"{path}:{line}: claim `{claim}` did not survive ({family or 'no fixture'})"
        for line, claim, family, _ in result.broken
    )
    return result.faults
