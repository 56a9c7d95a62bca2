"""What an operator must do before the new version can run."""

from collections.abc import Iterable, Iterator

from portlint.commands.confine.gather import deployed
from portlint.commands.diff.version import Version
from portlint.contract import GRAMMARS, uses
from portlint.judge import at_least
from portlint.model.records import Finding
from portlint.model.results import Diagnostic

_INSTRUCTIONS = {
    "hosts": "Allow connections to `{}`",
    "cloud": "Grant access to the cloud service `{}`",
    "writes": "Make `{}` writable",
    "programs": "Make sure that `{}` is installed",
}
# The service runs in spite of these.
_HARMLESS = ("deploy.undeclared", "deploy.undocumented", "deploy.unread", "deploy.unreadable")


def instructions(before: Version, after: Version, problems: Iterable[Diagnostic]) -> Iterator[str]:
    """`problems` are those that the base did not have."""
    yield from _variables_to_set(before, after)
    granted = deployed(before.contract, before.assumptions, dev=False)
    for kind, instruction in _INSTRUCTIONS.items():
        old = {each.value for each in _needed(before, kind)}
        for each in _needed(after, kind):
            is_granted = kind in GRAMMARS and granted.entries(kind).covers(each.value)
            if not (is_granted or each.value in old or before.could_not_see(each)):
                doubt = ", unless it is only a link" * (each.contact == "unknown")
                yield f"{instruction.format(after.row_for(each) or each.value)}{doubt}."
    for item in problems:
        is_relevant = item.rule.startswith("deploy.") and item.rule not in _HARMLESS
        if is_relevant and at_least(item.severity, "warning"):
            yield f"Fix `{item.rule}` ({item.why}): {item.help}."


def _variables_to_set(before: Version, after: Version) -> Iterator[str]:
    old = before.variables(dev=False)
    unseen = {each.value for each in after.assumptions if before.could_not_see(each)}
    for name, now in after.variables(dev=False).items():
        was = old.get(name)
        if name in unseen or (was and was.required):
            continue
        subject = f"the secret `{name}`" if now.secret else f"`{name}`"
        if now.required:
            yield f"Set {subject}."
        elif now.required_if and not (was and was.required_if == now.required_if):
            yield f"Set {subject} where `{'` and `'.join(now.required_if)}` is set."


def _needed(version: Version, kind: str) -> Iterator[Finding]:
    """The uses that a deployment has to provide for, and whose value is known."""
    for each in uses(version.assumptions, kind):
        if kind in GRAMMARS:
            entries = version.contract.entries(kind)
            marks = [entry.link or entry.dev for entry in entries.covering(each.value)]
            is_known = not (each.rule.endswith(".dynamic") or entries.is_vague(each.value))
            is_loopback = entries.grammar.clean(each.value) == "localhost" and kind == "hosts"
            is_needed = is_known and not is_loopback and not (marks and all(marks))
        else:
            is_needed = "*" not in each.value
        if is_needed and not each.dev and each.contact != "link":
            yield each
