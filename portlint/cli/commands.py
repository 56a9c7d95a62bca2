"""Chooses the command, and reads its arguments."""

import argparse
import re
import sys
from importlib import import_module
from typing import NoReturn

from portlint.model.spelling import did_you_mean, unknown
from portlint.version import VERSION

COMMANDS = {
    "check": "hold the code against its runtime contract",
    "scan": "list what the code assumes about its machine",
    "init": "write a first contract that the code passes",
    "update": "add missing entries to the contract, and drop unused ones",
    "inspect": "find the hosts, variables and paths of dependencies",
    "why": "show every place that needs a value",
    "rules": "list the rules, or explain one",
    "diff": "compare the assumptions of two versions",
    "export": "turn the contract into deployment configuration",
    "run": "run a command and hold it to the contract",
    "swap": "run a command under two configurations and compare the results",
    "triage": "ask a model about findings that analysis could not resolve",
    "gate": "check a run card, or a log of attempts to break a specification",
    "server": "show problems in an editor as you type, as a language server",
}

_EPILOG = """\
examples:
  portlint init              write runtime.contract.json for the code in this folder
  portlint check             fail if the code needs something that is not declared
  portlint why DATABASE_URL  show where a value is needed
  portlint check --help      the options of one command

exit status: 0 clean, 1 problems found, 2 the job could not be completed
"""


def dispatch(argv: list[str]) -> int:
    """Run the command that `argv` names."""
    try:
        if not argv or argv[0] not in COMMANDS:
            _without_command(argv)
        args = _parse(command_parser(argv[0]), argv[1:])
    except SystemExit as stop:  # --help, --version and bad usage
        return int(stop.code or 0)
    status: int = args.run_command(args)
    return status


def command_parser(name: str) -> argparse.ArgumentParser:
    summary = COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"portlint {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command = import_module(f"portlint.cli.{name}")  # start-up pays only for this one
    command.configure(parser)
    parser.set_defaults(run_command=command.run)
    return parser


def _parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    args, left = parser.parse_known_args(words)
    if not left:
        return args
    if "command" in args and "--" not in words:
        parser.error(f"put `--` before the command, or `{left[0]}` is taken for portlint's own")
    if flag := next((word.partition("=")[0] for word in left if word.startswith("-")), None):
        known = re.findall(r"--[a-z][a-z-]+", parser.format_help())
        advice = "" if flag in known else did_you_mean(flag, known)
        parser.error(f"unknown option `{flag}`{advice}")
    if "--" in words or "gate" in args:  # argparse cannot intermix with these
        parser.error(f"`{left[0]}` must come before the options")
    return parser.parse_intermixed_args(words)  # as in `why PORT --format json services/mail`


def _without_command(argv: list[str]) -> NoReturn:
    parser = argparse.ArgumentParser(
        prog="portlint",
        description="Hold a service's assumptions about its machine against a runtime contract.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-V", "--version", action="version", version=f"portlint {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if not argv:
        parser.print_help(sys.stderr)
        parser.exit(2)
    if not argv[0].startswith("-"):
        parser.error(unknown("command", argv[0], COMMANDS))
    parser.parse_known_args(argv[:1])  # --help and --version end here
    parser.error(f"name the command first, as in `portlint check {argv[0]}`")
