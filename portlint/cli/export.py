"""`portlint export`."""

import argparse
import io
import posixpath
import re
import sys
from pathlib import Path

from portlint.cli import options
from portlint.cli.messages import log
from portlint.cli.output import deliver
from portlint.commands.check.reports import exit_status
from portlint.commands.confine.needs import Needs
from portlint.commands.export import TARGETS, render
from portlint.commands.export.checked import checked_needs
from portlint.commands.export.in_place import KEPT_IN_STEP, updated
from portlint.commands.export.target import Target, is_export, resolve
from portlint.commands.export.values import with_values
from portlint.model.errors import PortlintError
from portlint.model.spelling import counted
from portlint.project.atomic import write_atomically

_MOST_PROBLEMS = 5
_DNS_LABEL = re.compile(r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?")
_TARGETS = "".join(f"  {target:12}{summary}\n" for target, summary in TARGETS.items())
_EXAMPLES = f"""\
targets:
{_TARGETS}
examples:
  portlint export dotenv -o .env.example
  portlint export markdown -o docs/configuration.md --check
  portlint export compose --env-file prod.env -o compose.locked.yaml
  portlint export kubernetes --workdir /srv/app --set DATA_DIR=/data
  portlint export cilium --set MODEL_BASE_URL=model.example.org

exit status: 0 exported, 1 the check fails or the file is out of date, 2 refused or not completed
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("target", choices=TARGETS, metavar="TARGET", help="what to write: see below")
    add("path", nargs="?", type=Path, metavar="PATH", help="the project (default: the one here)")
    options.add_contract_argument(parser)
    add("--name", type=_name, help="the service's name (default: yours, or the project folder's)")
    add("--image", help="the container image (default: yours, or the name)")
    add("--workdir", type=_workdir, metavar="FOLDER", help="where the project is at run time")
    add(
        "--set",
        action="append",
        type=_assignment,
        default=[],
        metavar="NAME=VALUE",
        help="the host or path that a variable will hold; repeatable",
    )
    add(
        "--env-file",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="take hosts and paths from the file that `run` was given; repeatable",
    )
    add(
        "--allow-unknown",
        action="store_true",
        help="go on even though a destination, a variable's name or a present mount is not known",
    )
    add("--dev", action="store_true", help="keep the entries that are marked `dev`")
    add("-o", "--output", metavar="FILE", help="write here; a sample or a page is updated in place")
    add("--check", action="store_true", help="write nothing, and fail if that file is out of date")
    options.add_analysis_arguments(parser)


def run(args: argparse.Namespace) -> int:
    is_to_file = args.output not in (None, "-")
    if args.check and not is_to_file:
        raise PortlintError("--check needs the file to check: give -o FILE")
    with options.request_from(args) as request:
        paths = (args.path,) if args.path else ()
        needs, failures = checked_needs(request._replace(paths=paths), dev=args.dev)
    if failures:
        problems = [f"{f.site.file}:{f.site.line}: {f.why}" for f in failures[:_MOST_PROBLEMS]]
        headline = f"nothing exported: `portlint check` finds {counted(len(failures), 'problem')}"
        log("\n".join([headline, *problems]))
        return exit_status(failures, needs.project.settings.fail_on)
    values = dict(args.set)
    asked = Target(
        args.target, args.name or "", args.image, args.workdir, values, args.allow_unknown
    )
    target = with_values(resolve(asked._replace(env_files=tuple(args.env_file)), needs), needs)
    export = render(needs, target)
    if is_to_file:
        _require_replaceable(Path(args.output), needs)
        present = _content_of(Path(args.output))
        kept = updated(present, args.output, needs, target) if args.target in KEPT_IN_STEP else None
        if args.check:
            if (kept or export.text.encode("utf-8", "backslashreplace")) == present:
                return 0
            log(f"{args.output} is out of date: run this command without --check")
            return 1
        if kept:
            if kept != present:
                write_atomically(Path(args.output), kept)
                log(f"Updated {args.output}.")
            return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # as with -o
    deliver(export.text, args.output)
    if args.output and (alarms := dict.fromkeys(each.heading for each in export.alarms)):
        log(f"warning: {args.output} says {' and '.join(alarms)}: read the notes at its top")
    return 0


def _content_of(output: Path) -> bytes:
    try:
        return output.read_bytes() if output.is_file() else b""
    except OSError as error:
        raise PortlintError(f"cannot read {output}: {error.strerror}") from None


def _require_replaceable(output: Path, needs: Needs) -> None:
    """An export holds only a part of the file that it builds on."""
    for file in {each.site.file for each in needs.deployment.services}:
        if (needs.project.folder / file).resolve() != output.resolve():
            continue
        if not is_export(file, needs) or "\n---" in (needs.project.text(file) or ""):
            raise PortlintError(f"{output} is your own deployment file; give -o another name")


def _name(text: str) -> str:
    if not _DNS_LABEL.fullmatch(text):
        raise argparse.ArgumentTypeError("expected up to 63 lower-case letters, digits and hyphens")
    return text


def _workdir(text: str) -> str:
    if not text.startswith("/"):
        raise argparse.ArgumentTypeError("expected an absolute path, such as /srv/app")
    return posixpath.normpath("/" + text.lstrip("/"))


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("expected NAME=VALUE, such as DATA_DIR=/data")
    return name, value
