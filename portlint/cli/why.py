"""`portlint why`."""

import argparse

from portlint.cli import options
from portlint.cli.output import add_output_arguments, emit
from portlint.commands.check.reports import run_scan
from portlint.commands.why import needing
from portlint.report import SCAN_FORMATS

_EXAMPLES = """\
examples:
  portlint why DATABASE_URL      where a variable is read
  portlint why '*.example.org'   where any host under a pattern is used
  portlint why ./tmp/            what is written under a folder
  portlint why clock             every use of the clock, by file

exit status: 0 something needs the value, 1 nothing does, 2 the scan could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("value", metavar="VALUE", help="an entry, a finding, `clock` or `random`")
    options.add_paths_argument(parser, "where to look (default: the project here)")
    options.add_contract_argument(parser)
    options.add_analysis_arguments(parser)
    add_output_arguments(parser, SCAN_FORMATS)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        report = needing(args.value, run_scan(request))
    emit(report, args, "why")
    return report.status
