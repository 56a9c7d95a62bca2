"""`portlint update`."""

import argparse
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from portlint.cli import options
from portlint.cli.drafts import kept_lines, what_is_left
from portlint.cli.messages import log, say
from portlint.cli.output import write_stdout
from portlint.commands.update.learning import read_observed
from portlint.commands.update.upkeep import Draft, draft_updates, save_update
from portlint.contract import PACKAGES, Change
from portlint.project import relative
from portlint.report.safe import printable

_EXAMPLES = """\
examples:
  portlint update                     declare what the code has come to need
  portlint update --tracked           leave out files that git does not know, as the hook does
  portlint update --from run.json     also declare what only a run could show
  portlint update --prune             also drop what it no longer needs
  portlint update --prune --dry-run   show the changes, and exit 1 if there are any

exit status: 0 done, 1 --dry-run found changes, 2 the update could not be completed
"""
_SIGNS = {"add": "+", "remove": "-", "set": "="}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    options.add_paths_argument(parser, "the projects to update (default: those here)")
    parser.add_argument("--prune", action="store_true", help="also drop entries that nothing uses")
    parser.add_argument("--dry-run", action="store_true", help="print a diff and change nothing")
    parser.add_argument(
        "--from",
        dest="runs",
        type=Path,
        action="append",
        default=[],
        metavar="RUN.json",
        help="also declare what this report of `portlint run` saw; repeatable",
    )
    options.add_contract_argument(parser)
    options.add_analysis_arguments(parser)


def run(args: argparse.Namespace) -> int:
    observed = [each for path in args.runs for each in read_observed(path)]
    with options.request_from(args) as request:
        drafts = draft_updates(request, prune=args.prune, observed=observed)
    for draft in drafts:
        if args.dry_run:
            write_stdout(_diff(draft))
            if draft.kept:
                log("\n".join(kept_lines(draft)))
        else:
            if draft.is_news:
                save_update(draft)  # portlint: allow fs.write -- the contract, here or above
            say([*_changes(draft), *what_is_left(draft)])
    if files := [line for draft in drafts for line in draft.unread]:
        log("\n".join(["error: entries may be missing, and none was pruned there", *files]))
        return 2
    return int(args.dry_run and any(draft.was_stale for draft in drafts))


def _changes(draft: Draft) -> Iterator[str]:
    name = relative(draft.path, ".")
    yield f"Updated {name}:" if draft.is_news else f"Nothing to change in {name}."
    if draft.had_conflict:
        yield "  merged both sides of its conflict; `git add` it to go on"
    yield from (f"  {_described(change)}" for change in draft.changes)


def _described(change: Change) -> str:
    if change.action != "accept":
        marks = f" ({', '.join(change.marks)})" if change.marks else ""
        return f"{_SIGNS[change.action]} {change.kind} {change.value}{marks}"
    if not change.under:
        return f"= {change.kind} {{}}"
    subject = f"{change.kind} {change.under} {change.value}"
    if change.under == PACKAGES or not change.number:
        return f"{'+' if change.number else '-'} {subject}"
    return f"= {subject}: {change.number}"


def _diff(draft: Draft) -> str:
    name = relative(draft.path, ".")
    before, after = draft.original.splitlines(), draft.after.document.text.splitlines()
    lines = unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "".join("\t".join(map(printable, line.split("\t"))) + "\n" for line in lines)
