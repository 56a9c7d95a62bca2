"""A recording as lines for people. Every line of model text carries a mark that says so."""

from collections.abc import Iterator

from portlint.commands.triage.audit import Audit, Item
from portlint.commands.triage.recording import Entry, Recording
from portlint.judge.directives import parse_directive
from portlint.model.records import Comment, Site
from portlint.model.spelling import counted


def recording_lines(recording: Recording, audit: Audit) -> Iterator[str]:
    """The lines are not yet safe to print."""
    entries = [(item, recording.entries[item.label]) for item in audit.ambiguous]
    for item, entry in entries:
        yield item.label
        yield from _entry_lines(item, entry)
        yield ""
    degraded = sum(bool(entry.degraded) for _, entry in entries)
    yield (
        f"{counted(len(entries), 'ambiguous diagnostic')}: "
        f"{len(entries) - degraded} answered by {recording.model}, {degraded} degraded. "
        f"The audit's status is {audit.status}."
    )


def _entry_lines(item: Item, entry: Entry) -> Iterator[str]:
    if entry.degraded:
        yield f"  degraded: {entry.degraded}"
        yield f"  help: {entry.explanation}"
        return
    yield from (f"  model-written: {line}" for line in entry.explanation.splitlines() if line)
    if entry.directive:
        yield f"  model-written directive: {entry.directive}"
        if not _settles(entry.directive, item):
            yield f"  note: that is not a valid directive for {item.rule}"


def _settles(directive: str, item: Item) -> bool:
    marker, found, text = directive.partition("portlint:")
    comment = Comment(Site(item.file, item.line, 1, item.line, 1), text, item.line, item.line)
    parsed = parse_directive(comment, [item.rule])
    is_comment = bool(found) and marker.strip() in ("", "#", "//")
    return is_comment and not parsed.fault and parsed.subject in (item.rule, item.kind)
