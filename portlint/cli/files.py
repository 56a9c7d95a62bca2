"""The output of `portlint scan --files`."""

import argparse

from portlint.cli.messages import log
from portlint.cli.output import deliver
from portlint.model.results import Report
from portlint.project import relative
from portlint.report.safe import dump_json, printable


def list_files(report: Report, args: argparse.Namespace) -> None:
    """One path a line, from the working directory. Anything else goes to stderr."""
    files = sorted(
        {relative(each.folder / file, ".") for each in report.projects for file in each.files}
    )
    if args.format == "json":
        text = dump_json({"version": 1, "scanned": len(files), "files": files})
    else:
        text = "".join(f"{printable(file)}\n" for file in files)
    deliver(text, args.output)
    for project in report.projects:
        for remark in project.remarks:
            log(f"note: {remark}")
        for item in project.diagnostics:
            log(f"{relative(project.folder / item.site.file, '.')}:{item.site.line}: {item.why}")
