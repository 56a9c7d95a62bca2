"""The verdicts on the contract's own entries: narrowed, padded and widened."""

from collections.abc import Iterator

from portlint.commands.diff.records import Change, Verdict
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS, PACKAGES, POLICY_KINDS, Entries, Entry, uses
from portlint.contract.model import UNRESOLVED
from portlint.contract.usage import unread_files
from portlint.model.spelling import counted, first_few


def changed_entries(before: Version, after: Version) -> Iterator[Change]:
    for kind in GRAMMARS:
        old, new = before.contract.entries(kind), after.contract.entries(kind)
        # An unread file may hold the use.
        unused = set() if unread_files(after.inventory) else set(after.unused(kind))
        for entry in _added(old, new):
            if narrower := _narrower(entry, old):
                yield _change("widened", kind, entry, f"was {narrower}", after)
            elif new.is_vague(entry.value):
                yield _change("padded", kind, entry, "too broad to cover anything", after)
            elif entry in unused and not entry.external:
                yield _change("padded", kind, entry, "", after)
        for entry in _added(new, old):
            if narrower := _narrower(entry, new):
                yield _change("narrowed", kind, entry, f"now only {narrower}", before)
        yield from _changed_marks(kind, old, new, after)
    for kind in POLICY_KINDS:
        yield from _changed_mode(kind, before, after)
        yield from _changed_providers(kind, before, after)
    yield from _changed_acceptance(before, after)


def pruned_entries(before: Version, after: Version) -> Iterator[str]:
    """Unused entries that were dropped: tidying, which earns no verdict."""
    for kind in GRAMMARS:
        dropped = _added(after.contract.entries(kind), before.contract.entries(kind))
        unused = set(before.unused(kind))
        yield from (entry.label for entry in dropped if entry in unused)


def _added(old: Entries, new: Entries) -> list[Entry]:
    known = {entry.value for entry in old}
    return list({entry.value: entry for entry in new if entry.value not in known}.values())


def _narrower(entry: Entry, others: Entries) -> str:
    """The other version's entries that this one is wider than, unless it is covered there too."""
    labels = [f"`{e.label}`" for e in others if others.grammar.covers(entry.value, e.value)]
    return "" if others.covers(entry.value) else first_few(labels)


def _changed_marks(kind: str, old: Entries, new: Entries, after: Version) -> Iterator[Change]:
    """Exports leave out an entry that is marked `link` or `dev`, so dropping the mark grants it."""
    marks = {entry.value: _mark(entry) for entry in old}
    for entry in new:
        was, now = marks.get(entry.value), _mark(entry)
        if was and not now:
            yield _change("widened", kind, entry, f"was marked `{was}`", after)
        elif was == "" and now:
            yield _change("narrowed", kind, entry, f"now marked `{now}`", after)


def _mark(entry: Entry) -> str:
    return "link" if entry.link else "dev" if entry.dev else ""


def _changed_acceptance(before: Version, after: Version) -> Iterator[Change]:
    """A blind spot that is newly accepted is `silenced`, at its place in the code."""
    old, new = before.contract.unresolved, after.contract.unresolved
    if old is not None and new is None and after.project.contract:
        places = after.places([after.contract.document.site(0, 0)])
        yield Change("widened", "contract", UNRESOLVED, "dropped: any blind spot passes", places)
    if old is None or new is None:
        return
    for key in (key for key in old if key[0] == PACKAGES and key not in new):
        detail = "no longer accepted as an unknown package"
        yield Change("narrowed", *key, detail, before.places([old[key].site]))
    for kind in GRAMMARS:
        was, now = ({k: e.number for k, e in side.items() if k[0] == kind} for side in (old, new))
        if (fewer := sum(was.values()) - sum(now.values())) > 0:
            places = before.places(old[key].site for key in was if was[key] > now.get(key, 0))
            detail = f"accepts {counted(fewer, 'blind spot')} fewer"
            yield Change("narrowed", kind, "*", detail, places)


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
            yield _change("widened", kind, entry, f"a provider that was {narrower}", after)
        elif entry in unused and not (entry.external or unread_files(after.inventory)):
            yield _change("padded", kind, entry, "a provider", after)
        # With no more providers than before, one of them was only renamed.
        elif old is not None and len(new) > len(old) and not old.covers(entry.value):
            yield _change("widened", kind, entry, "one more provider", after)


def _change(verdict: Verdict, kind: str, entry: Entry, detail: str, side: Version) -> Change:
    return Change(verdict, kind, entry.label, detail, side.places([entry.site]))
