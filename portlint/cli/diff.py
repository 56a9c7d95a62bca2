"""`portlint diff`."""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from portlint.cli import options
from portlint.cli.output import add_output_arguments, deliver, is_text_on_stdout
from portlint.commands.diff import VERDICTS, Review, compare, json, markdown, text
from portlint.model.spelling import unknown

_FORMATS: dict[str, Callable[[Review], str]] = {
    "text": text.render,
    "markdown": markdown.render,
    "json": json.render,
}
_MEANINGS = "".join(f"  {verdict:12}{meaning}\n" for verdict, meaning in VERDICTS.items())
_EXAMPLES = f"""\
verdicts:
{_MEANINGS}
examples:
  portlint diff                              what this branch did
  portlint diff v1.2 --format markdown       since a release, for a pull request comment
  portlint diff ../other-team                against another folder
  portlint diff --fail-on padded,silenced    refuse a change that only quietens the check

exit status: 0 compared, 1 a verdict named in --fail-on, 2 the comparison could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "base",
        nargs="?",
        metavar="BASE",
        help="a revision, a folder, or BRANCH... for the merge base with that branch "
        "(default: the merge base with the default branch)",
    )
    parser.add_argument(
        "path", nargs="?", type=Path, metavar="PATH", help="the project (default: the one here)"
    )
    parser.add_argument(
        "--fail-on",
        action="extend",
        type=_verdicts,
        default=[],
        metavar="VERDICT,...",
        help="exit 1 if a change has one of these verdicts",
    )
    options.add_analysis_arguments(parser)
    add_output_arguments(parser, list(_FORMATS))


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        review = compare(request._replace(paths=(args.path,) if args.path else ()), args.base)
    if is_text_on_stdout(args) and sys.stdout is not None and sys.stdout.isatty():
        deliver(text.render(review, shutil.get_terminal_size().columns), args.output)
    else:
        deliver(_FORMATS[args.format](review), args.output)
    if not review.is_complete:
        return 2
    return int(any(change.verdict in args.fail_on for change in review.changes))


def _verdicts(listed: str) -> list[str]:
    words = [word.strip().lower() for word in listed.split(",")]
    for word in words:
        if word not in VERDICTS:
            raise argparse.ArgumentTypeError(unknown("verdict", word, VERDICTS))
    return words
