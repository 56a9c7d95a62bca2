"""The options that every analysing command shares."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from portlint.cli.messages import log
from portlint.commands.check.request import Request
from portlint.driver.request import Options
from portlint.model.spelling import unknown
from portlint.project import Override
from portlint.project.settings import SEVERITIES
from portlint.report.progress import progress_bar


def add_paths_argument(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help=help)


def add_contract_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--contract", type=Path, metavar="FILE", help="use this file as the project's contract"
    )


def add_analysis_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that `request_from` reads."""
    add = parser.add_argument_group("analysis").add_argument
    add(
        "--severity",
        action="extend",
        type=_overrides,
        default=[],
        metavar="RULE=LEVEL",
        help="set a rule, or a family such as 'env.*', to error, warning, note or off; repeatable",
    )
    add("--tracked", action="store_true", help="leave out files that git does not know")
    add(
        "--isolated",
        action="store_true",
        help="ignore the project's settings, plug-ins, directives, external marks and nested "
        "contracts; use this on code that you do not trust",
    )
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--cache-dir", type=Path, metavar="FOLDER", help="keep the cache here")
    add("-j", "--jobs", type=positive, metavar="N", help="use at most N worker processes")
    add("--exhaustive", action="store_true", help="analyse every line: slower, the same result")


@contextmanager
def request_from(args: argparse.Namespace) -> Iterator[Request]:
    """The request that the arguments make. A progress bar may show until the block ends."""
    is_watched = sys.stderr is not None and sys.stderr.isatty()
    with progress_bar() as progress:
        yield Request(
            paths=tuple(getattr(args, "paths", ())),
            contract=getattr(args, "contract", None),
            severity=tuple(args.severity),
            tracked=args.tracked,
            isolated=args.isolated,
            options=Options(
                exhaustive=args.exhaustive,
                jobs=args.jobs,
                cache=not args.no_cache,
                cache_dir=args.cache_dir,
                progress=progress,
            ),
            warn=partial(log, over_bar=bool(progress)) if is_watched else None,
        )


def _overrides(text: str) -> list[Override]:
    overrides = []
    for pair in text.split(","):
        selector, equals, word = (part.strip() for part in pair.partition("="))
        if not equals:
            raise argparse.ArgumentTypeError("expected RULE=LEVEL, such as env.dynamic=error")
        severity = next((each for each in SEVERITIES if each == word.lower()), None)
        if severity is None:
            raise argparse.ArgumentTypeError(unknown("level", word, SEVERITIES))
        overrides.append(Override(selector, severity, "--severity"))
    return overrides


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number, 1 or more")
    return int(text)
