"""The verdicts on the contract's own entries: padded and widened."""

from collections.abc import Iterator

from portlint.commands.diff.records import Change, Verdict
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS, POLICY_KINDS, Entries, Entry, uses
from portlint.contract.usage import unread_files
from portlint.model.spelling import first_few


def changed_entries(before: Version, after: Version) -> Iterator[Change]:
    for kind in GRAMMARS:
        old, new = before.contract.entries(kind), after.contract.entries(kind)
        # An unread file may hold the use.
        unused = set() if unread_files(after.inventory) else set(after.unused(kind))
        for entry in _added(old, new):
            if narrower := _narrower(entry, old):
                yield _change("widened", kind, entry, narrower, after)
            elif new.is_vague(entry.value):
                yield _change("padded", kind, entry, "too broad to cover anything", after)
            elif entry in unused and not entry.external:
                yield _change("padded", kind, entry, "", after)
        yield from _unmarked(kind, old, new, after)
    for kind in POLICY_KINDS:
        yield from _changed_mode(kind, before, after)
        yield from _changed_providers(kind, before, after)


def pruned_entries(before: Version, after: Version) -> Iterator[str]:
    """Unused entries that were dropped: tidying, which earns no verdict."""
    for kind in GRAMMARS:
        dropped = _added(after.contract.entries(kind), before.contract.entries(kind))
        unused = set(before.unused(kind))
        yield from (entry.label for entry in dropped if entry in unused)


def _added(old: Entries, new: Entries) -> list[Entry]:
    known = {entry.value for entry in old}
    return list({entry.value: entry for entry in new if entry.value not in known}.values())


def _narrower(entry: Entry, old: Entries) -> str:
    """What an entry grew from, if it did."""
    labels = [f"`{each.label}`" for each in old if old.grammar.covers(entry.value, each.value)]
    return f"was {first_few(labels)}" if labels and not old.covers(entry.value) else ""


def _unmarked(kind: str, old: Entries, new: Entries, after: Version) -> Iterator[Change]:
    """Exports leave out an entry with one of these marks, so dropping the mark grants it."""
    marked = {e.value: "link" if e.link else "dev" for e in old if e.link or e.dev}
    for entry in new:
        if entry.value in marked and not (entry.link or entry.dev):
            yield _change("widened", kind, entry, f"was marked `{marked[entry.value]}`", after)


def _changed_mode(kind: str, before: Version, after: Version) -> Iterator[Change]:
    old, new = before.contract.policy(kind), after.contract.policy(kind)
    places = after.places([new.site] if new.site else [])
    is_used = uses(after.assumptions, kind) or unread_files(after.inventory)
    if old.mode == "none" and new.mode != "none" and not is_used:
        yield Change("padded", kind, new.mode, "", places)
    elif (old.mode, new.mode) == ("injected", "system"):
        yield Change("widened", kind, new.mode, "was `injected`", places)
    elif new.mode == "injected" and old.providers is not None and new.providers is None:
        detail = "with no `providers`, a direct call anywhere is only a warning"
        yield Change("widened", kind, new.mode, detail, places)


def _changed_providers(kind: str, before: Version, after: Version) -> Iterator[Change]:
    old, new = before.contract.policy(kind).providers, after.contract.policy(kind).providers
    if new is None:
        return
    unused = new.unused(f"./{each.site.file}" for each in uses(after.assumptions, kind))
    for entry in _added(old or Entries(new.grammar), new):
        if old and (narrower := _narrower(entry, old)):
            yield _change("widened", kind, entry, f"a provider that {narrower}", after)
        elif entry in unused and not (entry.external or unread_files(after.inventory)):
            yield _change("padded", kind, entry, "a provider", after)
        # With no more providers than before, one of them was only renamed.
        elif old is not None and len(new) > len(old) and not old.covers(entry.value):
            yield _change("widened", kind, entry, "one more provider", after)


def _change(verdict: Verdict, kind: str, entry: Entry, detail: str, after: Version) -> Change:
    return Change(verdict, kind, entry.label, detail, after.places([entry.site]))
