"""Puts an audit's ambiguous diagnostics to a model, and records what comes back."""

from collections.abc import Callable, Mapping

from portlint.commands.triage.audit import Audit, Item
from portlint.commands.triage.chat import Degraded
from portlint.commands.triage.excerpts import excerpts
from portlint.commands.triage.prompts import Answer, Request, request_for
from portlint.commands.triage.recording import Entry, Recording, rule_digests, write_recording
from portlint.model.results import RuleInfo


def requests_for(
    audit: Audit, rules: Mapping[str, RuleInfo], model: str, *, isolated: bool
) -> dict[Item, Request]:
    """Everything that leaves the machine."""
    items = audit.ambiguous
    return {
        item: request_for(item, rules[item.rule], excerpt, model)
        for item, excerpt in zip(items, excerpts(items, isolated=isolated), strict=True)
    }


def record(
    path: str,
    audit: Audit,
    rules: Mapping[str, RuleInfo],
    model: str,
    ask: Callable[[Item], Answer | Degraded],
) -> Recording:
    """The file is saved after each answer, so an interrupted run keeps those that it has."""
    entries = {
        item.label: Entry(item.help, degraded="the run was interrupted") for item in audit.ambiguous
    }
    recording = Recording(model, rule_digests(rules), [item.label for item in audit.items], entries)
    for item in audit.ambiguous:
        outcome = ask(item)
        if isinstance(outcome, Degraded):
            entries[item.label] = Entry(item.help, degraded=outcome.cause)
        else:
            entries[item.label] = Entry(outcome.explanation, outcome.directive)
            write_recording(path, recording)
    write_recording(path, recording)
    return recording
