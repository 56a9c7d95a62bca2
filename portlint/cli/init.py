"""`portlint init`."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path

from portlint.cli import options
from portlint.cli.drafts import what_is_left
from portlint.cli.messages import log, say
from portlint.commands.update.upkeep import Draft, draft_new, needed_only_aside, save_new
from portlint.model.errors import PortlintError
from portlint.model.spelling import counted, first_few
from portlint.project import CONTRACT_NAME, DiskTree, Settings, TrackedTree, relative
from portlint.project.services import find_services
from portlint.project.settings_file import find_settings

_EXAMPLES = """\
examples:
  portlint init                  write ./runtime.contract.json
  portlint init services/mail    give one service of a monorepo its own contract
  portlint init --each           give every service of a monorepo its own

exit status: 0 written, 2 not written (a contract exists, or a file could not be read);
with --each, 2 if no service was found, or one that lacks a contract got none
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: here"
    )
    parser.add_argument(
        "--each", action="store_true", help="write one for each service in the folder that has none"
    )
    options.add_analysis_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not args.folder.is_dir():
        raise PortlintError(f"{args.folder} is not a folder")
    root = args.folder.resolve()
    if args.each:
        return _write_each(root, args)
    if not _has_contract(root):
        below = (each for each in _services(root, args) if each != root and not _has_contract(each))
        if folders := sorted(f"`{relative(each, '.')}`" for each in below):
            log(
                f"this folder holds {counted(len(folders), 'service')}: {first_few(folders)}\n"
                "`portlint init --each` gives each its own contract; going on with one for all"
            )
    _write(root, args)
    return 0


def _services(root: Path, args: argparse.Namespace) -> dict[Path, str]:
    tree = TrackedTree(root) if args.tracked else DiskTree(root)
    return find_services(tree, root, Settings() if args.isolated else find_settings(tree, root))


def _has_contract(folder: Path) -> bool:
    return os.path.lexists(folder / CONTRACT_NAME)


def _write_each(root: Path, args: argparse.Namespace) -> int:
    services, failed = _services(root, args), []
    if not services:
        raise PortlintError(
            f"no service was recognised in {args.folder}\n"
            "Run `portlint init FOLDER` for each one that is there."
        )
    for folder, evidence in services.items():
        shown = relative(folder, ".")
        if _has_contract(folder):
            say([f"Kept {relative(folder / CONTRACT_NAME, '.')}, which exists."])
            continue
        say([f"{shown} is a service, going by {relative(root / evidence, '.')}."])
        try:
            _write(folder, args)
        except PortlintError as error:
            log(f"error: {shown}: {error}")
            failed.append(f"`{shown}`")
    if failed:
        raise PortlintError(f"no contract was written for {', '.join(failed)}")
    return 0


def _write(folder: Path, args: argparse.Namespace) -> None:
    with options.request_from(args) as request:
        draft = draft_new(folder, request)
    save_new(draft)
    say([_summary(draft), *_side_folders(draft), *what_is_left(draft)])


def _summary(draft: Draft) -> str:
    contract = draft.after
    parts = [
        counted(len(contract.env), "variable"),
        counted(len(contract.hosts), "host"),
        counted(len(contract.writes), "written path"),
        f"clock {contract.clock.mode}",
        f"random {contract.random.mode}",
    ]
    return f"Wrote {relative(draft.path, '.')}: {', '.join(parts)}."


def _side_folders(draft: Draft) -> Iterator[str]:
    if aside := needed_only_aside(draft):
        yield ""
        for folder, entries in aside.items():
            yield f"Needed only by {folder}/: {', '.join(entries)}"
        yield "If that code is not deployed, put this in portlint.toml or under [tool.portlint],"
        yield "and run `portlint update --prune`:"
        yield f"  extend-exclude = {json.dumps([f'/{folder}/' for folder in aside])}"
        yield ""
