"""`portlint run`."""

import argparse
import math
import os
from pathlib import Path

from portlint.cli import options
from portlint.cli.messages import log
from portlint.cli.output import add_output_arguments, emit, is_text_on_stdout
from portlint.commands.confine.env_files import read_env_files
from portlint.commands.run.enforcement import enforcing
from portlint.commands.run.environment import choose_variables, inherited
from portlint.commands.run.process import Job
from portlint.commands.run.summary import listing
from portlint.commands.run.trial import Subject
from portlint.model.errors import PortlintError
from portlint.project.settings import FAIL_ON
from portlint.report import CHECK_FORMATS

_EXAMPLES = """\
examples:
  portlint run -- python -m pytest                 the tests, with only the declared variables
  portlint run --no-network -- npm test            any command, with only loopback
  portlint run --enforce -- ./entrypoint.sh        only the declared paths and hosts
  portlint run --env-file ci.env -- python -m app  take values from a file, then from the shell

exit status: 1 an undeclared effect or a timeout, 2 the command could not be started as asked
or not be observed, otherwise the command's own
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.usage = "%(prog)s [OPTIONS] -- COMMAND [ARGUMENT ...]"
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="what to run, after `--`")
    parser.add_argument(
        "--env-file",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="take values from this file; repeatable, and the last wins",
    )
    parser.add_argument(
        "--enforce", action="store_true", help="refuse undeclared writes and connections (Linux)"
    )
    parser.add_argument(
        "--dev", action="store_true", help="with --enforce, keep the entries that are marked `dev`"
    )
    add_job_arguments(parser, timeout=None)
    add_output_arguments(parser, CHECK_FORMATS)


def add_job_arguments(parser: argparse.ArgumentParser, timeout: float | None) -> None:
    """Add the options that `run` and `swap` share."""
    parser.add_argument(
        "--no-network", action="store_true", help="give the command only a loopback of its own"
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=timeout,
        metavar="SECONDS",
        help=f"stop the command after this long (default: {timeout or 'never'})",
    )
    parser.add_argument(
        "--fail-on", choices=FAIL_ON, help="the lowest severity that fails (default: error)"
    )
    options.add_contract_argument(parser)
    options.add_analysis_arguments(parser)


def job_from(args: argparse.Namespace) -> Job:
    if not args.command[0]:
        raise PortlintError("the command is empty")
    return Job(tuple(args.command), args.timeout, args.no_network)


def run(args: argparse.Namespace) -> int:
    job = job_from(args)
    given = read_env_files(args.env_file)
    with options.request_from(args) as request:
        subject = Subject(request._replace(fail_on=args.fail_on), dev=args.dev or not args.enforce)
        variables = choose_variables(subject.contract, given, "an --env-file", subject.families)
        variables = inherited(subject.image_variables) | variables
    # Without PYTHONPATH the command may fail in a way that points nowhere near the cause.
    expected = given.keys() | ({"PYTHONPATH"} if "PYTHONPATH" in os.environ else set())
    if withheld := sorted(expected - variables.keys()):
        log(f"withheld, since the contract does not declare them: {listing(withheld)}")
    if args.enforce:
        with enforcing(subject.needs(), variables, Path.cwd()) as enforcement:
            for note in enforcement.notes:
                log(note)
            job = job._replace(writable=enforcement.writable)
            trial = subject.run(job, enforcement.variables, Path.cwd(), offered=given)
    else:
        trial = subject.run(job, variables, Path.cwd(), offered=given)
    emit(trial.report, args, "check")
    if not is_text_on_stdout(args):  # text has them in its summary
        for remark in trial.report.projects[0].remarks:
            log(remark)
    return trial.report.status


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError("expected a number of seconds above 0, such as 30")
    return seconds
