"""`portlint why`."""

import argparse

from portlint.cli import options
from portlint.cli.output import add_output_arguments, emit
from portlint.commands.check.reports import run_scan, run_unresolved
from portlint.commands.why import blind_spots, needing
from portlint.contract import UNRESOLVED
from portlint.report import SCAN_FORMATS

_EXAMPLES = """\
examples:
  portlint why DATABASE_URL      where a variable is read
  portlint why '*.example.org'   where any host under a pattern is used
  portlint why ./tmp/            what is written under a folder
  portlint why clock             every use of the clock, by file
  portlint why unresolved        the blind spots, those with most sites first

exit status: 0 something needs the value, 1 nothing does, 2 the scan could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("value", metavar="VALUE", help="a value, `clock`, `random` or `unresolved`")
    options.add_paths_argument(parser, "where to look (default: the project here)")
    options.add_contract_argument(parser)
    options.add_analysis_arguments(parser)
    add_output_arguments(parser, SCAN_FORMATS)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        if args.value == UNRESOLVED:
            report = blind_spots(run_unresolved(request))
        else:
            report = needing(args.value, run_scan(request))
    emit(report, args, "unresolved" if args.value == UNRESOLVED else "why")
    return report.status
