"""`portlint inspect`."""

import argparse
from pathlib import Path

from portlint.cli import options
from portlint.cli.messages import log, say
from portlint.commands.check.inspected import Package
from portlint.commands.inspect.inspection import inspect
from portlint.model.errors import PortlintError
from portlint.model.spelling import counted, first_few
from portlint.project import relative

_EXAMPLES = """\
examples:
  portlint inspect                      read every package that portlint knows nothing about
  portlint inspect geopy --from .venv   read one, from that environment

exit status: 0 done, though a package may stay unknown; 2 nothing was written
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("packages", nargs="*", metavar="PACKAGE", help="as imported (default: the unknown ones)")
    add(
        "--from",
        dest="source",
        type=Path,
        metavar="FOLDER",
        help="where they are installed (default: the virtual environment, or node_modules)",
    )
    add(
        "--timeout",
        type=options.positive,
        default=120,
        metavar="SECONDS",
        help="the time for each package (default: 120)",
    )
    options.add_analysis_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.isolated:
        raise PortlintError("--isolated ignores what `inspect` writes, so leave it out")

    def starting(name: str, number: int, total: int) -> None:
        log(f"reading {name} ({number} of {total})", over_bar=bool(request.options.progress))

    with options.request_from(args) as request:
        # portlint: allow fs.write -- the packages' file, here or above
        file, packages = inspect(request, args.packages, args.source, args.timeout, starting)
    if not packages:
        say(["No package is unknown."])
        return 0
    width = max(len(each.name) for each in packages)
    say(f"  {each.name:{width}}  {_summary(each)}" for each in packages)
    settled = f"{sum(not each.unknown for each in packages)} of {counted(len(packages), 'package')}"
    say([f"Settled {settled} in {relative(file, '.')}."])
    say(["Review it, and run `portlint update --prune` to bring the contract in line."])
    return 0


def _summary(package: Package) -> str:
    effects = sorted({each for part in package.parts.values() for each in part})
    hosts = [value for key, value in effects if key.endswith("hosts")]
    keys = [key for key, _ in effects]
    parts = [
        *([first_few(dict.fromkeys(hosts))] if hosts else []),
        *([counted(keys.count("env"), "variable")] if "env" in keys else []),
        *([counted(keys.count("writes"), "path")] if "writes" in keys else []),
        *([f"still unknown: {package.unknown}"] if package.unknown else []),
    ]
    return "; ".join(parts) or "no host, variable or path"
