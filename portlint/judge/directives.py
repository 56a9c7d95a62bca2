"""Parses `portlint: allow` and `portlint: assume` comments."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from portlint.contract import DYNAMIC, GRAMMARS
from portlint.model.records import Comment, Finding, Site
from portlint.model.results import Diagnostic
from portlint.model.spelling import did_you_mean, unknown

# Editors and chat programs turn `--` into a dash.
_BEFORE_REASON = re.compile(r"(?:^|\s)(?:--|\u2013|\u2014)")
_KINDS = {"env": "env", "hosts": "hosts", "host": "hosts", "writes": "writes", "write": "writes"}


class Instruction(NamedTuple):
    """A parsed directive. One with a fault has no verb, and does nothing."""

    comment: Comment
    text: str
    """The verb, subject and values, without the reason."""
    verb: str = ""
    subject: str = ""
    """The rule that is allowed, or the kind of the values that are assumed."""
    values: tuple[str, ...] = ()
    reason: str = ""
    fault: str | None = None

    def speaks_for(self, finding: Finding) -> bool:
        comment = self.comment
        return any(
            site.file == comment.site.file and comment.first_line <= site.line <= comment.last_line
            for site in places_of(finding)
        )


def places_of(finding: Finding) -> list[Site]:
    """Where a directive may stand to speak for a finding.

    An unknown value can also be explained once: at its cause, or at the read or write that its
    wrappers lead to.
    """
    is_unknown = finding.rule.endswith(".dynamic")
    stops = [*finding.trace[-1:]] if is_unknown else []
    return [finding.site, *(each.site for each in (*stops, finding.cause) if each)]


def allowing_anywhere(item: Diagnostic, instructions: Iterable[Instruction]) -> list[Instruction]:
    """A problem that lies between files can be allowed on any line that it cites."""
    if item.rule.startswith(("comment.", "source.")):
        return []
    sites = (item.site, *(step.site for step in item.trace))
    allows = (each for each in instructions if (each.verb, each.subject) == ("allow", item.rule))
    return [a for a in allows if any(a.speaks_for(Finding(s, "", "", "")) for s in sites)]


class _Fault(Exception):
    pass


def parse_directive(comment: Comment, rules: Collection[str]) -> Instruction:
    head, *reasons = _BEFORE_REASON.split(comment.text, maxsplit=1)
    verb, subject, rest = [*head.split(maxsplit=2), "", "", ""][:3]
    reason = "".join(reasons).strip()
    values: tuple[str, ...] = ()
    try:
        if verb == "assume":
            subject, values = _assumption(subject, rest)
        elif verb != "allow":
            raise _Fault(unknown("directive", verb, ("allow", "assume")))
        elif "," in subject or rest.startswith(","):
            raise _Fault("`allow` takes one rule")
        elif subject not in rules:
            advice = did_you_mean(subject, rules)
            raise _Fault(f"unknown rule `{subject}`{advice}" if subject else "it names no rule")
        elif rest:
            raise _Fault("`allow` takes one rule, then ` -- ` and the reason")
        if not any(map(str.isalnum, reason)):
            raise _Fault("it gives no reason after ` -- `")
    except _Fault as fault:
        # The values are left out: as typed, a host may come with its password.
        return Instruction(comment, f"{verb} {subject}".strip(), fault=str(fault))
    text = f"{verb} {subject} {', '.join(values)}".strip()
    return Instruction(comment, text, verb, subject, values, reason)


def _assumption(subject: str, listed: str) -> tuple[str, tuple[str, ...]]:
    if subject not in _KINDS:
        raise _Fault(unknown("kind", subject, GRAMMARS))
    kind = _KINDS[subject]
    grammar = GRAMMARS[kind]
    typed = (each.strip().strip("\"'`") for each in listed.split(","))
    values = tuple(dict.fromkeys(grammar.clean(each) for each in typed if each.strip()))
    if not values:
        raise _Fault("it names no value")
    for value in values:
        if value == DYNAMIC or grammar.is_vague(value):
            raise _Fault(f"`{value}` is as unknown as what it would stand for")
        if kind != "writes" and len(value.split()) > 1:
            raise _Fault("values are separated by commas, and ` -- ` comes before the reason")
    return kind, values
