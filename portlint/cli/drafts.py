"""What `init` and `update` both say about a draft."""

from collections import Counter
from collections.abc import Iterator

from portlint.commands.update.upkeep import Draft
from portlint.contract import PACKAGES, uses
from portlint.contract.edit import quote
from portlint.model.spelling import counted
from portlint.project import relative


def kept_lines(draft: Draft) -> Iterator[str]:
    yield "Not pruned, since code that portlint cannot follow may need them:"
    yield from (f"  {reason}" for reason in draft.kept)
    yield "Name the value there in a `portlint: assume` comment, or else delete the entry by hand."


def what_is_left(draft: Draft) -> Iterator[str]:
    yield from _hosts_in_doubt(draft)
    yield from _blind_spots(draft)
    yield from (f"note: {remark}" for remark in draft.remarks)
    problems = [item for item in draft.verdict.diagnostics if item.severity != "note"]
    unused = sum(item.rule == "contract.unused" for item in problems)
    if draft.kept:
        yield from kept_lines(draft)
    elif unused:
        entries = counted(unused, "entry looks", "entries look")
        yield f"{entries} unused; `portlint update --prune` drops what no code still needs."
    levels = Counter(str(item.severity) for item in problems if item.rule != "contract.unused")
    if left := [counted(levels[level], level) for level in ("error", "warning") if levels[level]]:
        yield f"`portlint check` shows {' and '.join(left)} that adding entries cannot settle."


def _hosts_in_doubt(draft: Draft) -> Iterator[str]:
    doubtful = draft.after.hosts.in_doubt(uses(draft.verdict.findings, "hosts"))
    new = {
        e.value: use.site for e, use in doubtful.items() if not draft.before.hosts.covers(e.value)
    }
    if new:
        yield "Granted in doubt, since the code names them and no connection was seen:"
        width = max(map(len, new))
        for host, site in new.items():
            yield f"  {host:{width}}  {relative(draft.folder / site.file, '.')}:{site.line}"
        entry = quote(next(iter(new)))
        yield f'If one is only a link, change {entry} to {{"value": {entry}, "link": true}}.'


def _blind_spots(draft: Draft) -> Iterator[str]:
    old, new = draft.before.unresolved or {}, draft.after.unresolved or {}
    gained = Counter({key: each.number for key, each in new.items()})
    gained.subtract({key: each.number for key, each in old.items()})
    packages = sum(key[0] == PACKAGES for key in +gained)
    if (spots := sum(number for key, number in gained.items() if key[0] != PACKAGES)) > 0:
        yield f"Accepted {counted(spots, 'blind spot')}, which `portlint why unresolved` lists."
    if packages:
        unknown = counted(packages, "unknown package")
        yield f"Accepted {unknown}, whose hosts may be missing; `portlint inspect` finds them."
