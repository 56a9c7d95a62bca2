"""`portlint check`."""

import argparse

from portlint.cli import options
from portlint.cli.messages import log
from portlint.cli.output import add_output_arguments, emit
from portlint.commands.check.reports import run_check
from portlint.project.settings import FAIL_ON
from portlint.report import CHECK_FORMATS

_EXAMPLES = """\
examples:
  portlint check                          the project here, or every project of a monorepo
  portlint check app/jobs.py              report only what concerns one file
  portlint check --since origin/main      report only what this branch brought
  portlint check --all                    print every warning and note in full
  portlint check --diff                   print what --fix would change; status 1 if anything
  portlint check --sarif portlint.sarif   print text, and also write SARIF

exit status: 0 clean, 1 a problem at or above --fail-on, 2 the check could not be completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    options.add_paths_argument(parser, "projects to check, or the files to report on")
    options.add_contract_argument(parser)
    parser.add_argument(
        "--fail-on", choices=FAIL_ON, help="the lowest severity that fails (default: error)"
    )
    parser.add_argument(
        "--since", metavar="REF", help="report only what the merge base with REF does not have"
    )
    parser.add_argument(
        "--fix", action="store_true", help="send clock and random calls through the providers"
    )
    parser.add_argument(
        "--diff", action="store_true", help="print what --fix would change, and write nothing"
    )
    options.add_analysis_arguments(parser)
    add_output_arguments(parser, CHECK_FORMATS)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        request = request._replace(fail_on=args.fail_on, since=args.since)
        if args.fix or args.diff:
            from portlint.cli import fix

            if args.diff:
                return fix.print_diff(request, args)
            report = fix.fix(request)  # portlint: allow fs.write -- the checked source files
        else:
            report = run_check(request)
    emit(report, args, "check")
    if args.sarif or args.format == "sarif":
        from portlint.report.sarif import over_limits

        for excess in over_limits(report):
            log(excess)
    return report.status
