"""`portlint scan`."""

import argparse

from portlint.cli import options
from portlint.cli.output import add_output_arguments, emit
from portlint.commands.check.reports import run_scan
from portlint.report import SCAN_FORMATS

_EXAMPLES = """\
examples:
  portlint scan                 every variable, host, write, clock read and random draw
  portlint scan --format json   the same, for scripts
  portlint scan --files         the files that are scanned

exit status: 0 whatever is found, 2 if the scan could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    options.add_paths_argument(parser, "projects to scan, or the files to report on")
    parser.add_argument("--files", action="store_true", help="list the scanned files instead")
    options.add_contract_argument(parser)
    options.add_analysis_arguments(parser)
    add_output_arguments(parser, SCAN_FORMATS)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        report = run_scan(request._replace(options=request.options._replace(files_only=args.files)))
    if args.files:
        from portlint.cli.files import list_files

        list_files(report, args)
    else:
        emit(report, args, "scan")
    return report.status
