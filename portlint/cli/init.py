"""`portlint init`."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from portlint.cli import options
from portlint.cli.drafts import what_is_left
from portlint.cli.messages import say
from portlint.commands.update.upkeep import Draft, draft_new, needed_only_aside, save_new
from portlint.model.spelling import counted
from portlint.project import relative

_EXAMPLES = """\
examples:
  portlint init                  write ./runtime.contract.json
  portlint init services/mail    give one service of a monorepo its own contract

exit status: 0 written, 2 not written (a contract exists, or a file could not be read)
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: here"
    )
    options.add_analysis_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with options.request_from(args) as request:
        draft = draft_new(args.folder, request)
    save_new(draft)
    say([_summary(draft), *_side_folders(draft), *what_is_left(draft)])
    return 0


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
