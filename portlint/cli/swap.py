"""`portlint swap`."""

import argparse
from pathlib import Path

from portlint.cli import options
from portlint.cli.messages import log, say
from portlint.cli.run import add_job_arguments, job_from
from portlint.commands.run.trial import Subject
from portlint.commands.swap import wording
from portlint.commands.swap.shapes import parse_pointer
from portlint.commands.swap.trials import Swap

_EXAMPLES = """\
examples:
  portlint swap local.env hosted.env --result out/result.json -- python harness.py
  portlint swap a.env b.env --result out.json --may-differ 'items.*.id' -- npm run harness

exit status: 0 the result keeps its shape, 1 it does not or a run failed,
2 the job could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.usage = "%(prog)s A.env B.env --result FILE [OPTIONS] -- COMMAND [ARGUMENT ...]"
    parser.add_argument("first", type=Path, metavar="A.env", help="the first profile")
    parser.add_argument("second", type=Path, metavar="B.env", help="the second profile")
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="what to run, after `--`")
    parser.add_argument(
        "--result",
        type=Path,
        required=True,
        metavar="FILE",
        help="the JSON that the command writes",
    )
    parser.add_argument(
        "--may-differ",
        type=_pointer,
        action="append",
        default=[],
        metavar="PATH",
        help="let the values at or under this path, such as 'items.*.id', differ; repeatable",
    )
    add_job_arguments(parser, timeout=60)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        subject = Subject(request._replace(fail_on=args.fail_on))
        profiles = args.first, args.second
        swap = Swap(subject, job_from(args), profiles, args.result, args.may_differ)
        subject.analyse()
    outcome = swap.perform(announce=log)
    say(wording.lines(outcome))
    return 0 if outcome.passed else 1


def _pointer(text: str) -> tuple[str, ...]:
    if not (pointer := parse_pointer(text)):
        raise argparse.ArgumentTypeError("expected a path into the result, such as items.*.id")
    return pointer
