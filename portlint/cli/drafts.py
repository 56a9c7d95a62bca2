"""What `init` and `update` both say about a draft."""

from collections import Counter
from collections.abc import Iterator

from portlint.commands.update.upkeep import Draft
from portlint.model.spelling import counted


def kept_lines(draft: Draft) -> Iterator[str]:
    yield "Not pruned, since code that portlint cannot follow may need them:"
    yield from (f"  {reason}" for reason in draft.kept)
    yield "Name the value there in a `portlint: assume` comment, or else delete the entry by hand."


def what_is_left(draft: Draft) -> Iterator[str]:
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
