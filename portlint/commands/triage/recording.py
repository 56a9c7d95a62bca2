"""The recording: a model's answers, with the rules and diagnostics that they were given for."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from portlint.commands.gate.documents import BadJson, member, parse_object
from portlint.commands.gate.files import read_text
from portlint.commands.triage.audit import AMBIGUOUS_RULES, Audit
from portlint.model.errors import PortlintError
from portlint.model.results import RuleInfo
from portlint.project.atomic import write_atomically
from portlint.report.safe import dump_json

_FORMAT = "portlint-triage"
_VERSION = 1


class Entry(NamedTuple):
    """What came of one question."""

    explanation: str
    directive: str = ""
    degraded: str = ""
    """Why the model gave no answer. The explanation is then the rule's own help."""


class Recording(NamedTuple):
    model: str
    rules: Mapping[str, str]
    """A digest of each rule as the model was told it. A reworded rule outdates no answer."""
    diagnostics: Collection[str]
    """The label of each diagnostic in the audit."""
    entries: Mapping[str, Entry]
    """By label."""


def rule_digests(rules: Mapping[str, RuleInfo]) -> dict[str, str]:
    return {
        rule: hashlib.sha256("\0".join(rules[rule]).encode()).hexdigest()[:16]
        for rule in AMBIGUOUS_RULES
    }


def write_recording(path: str, recording: Recording) -> None:
    entries = {label: entry._asdict() for label, entry in recording.entries.items()}
    document = {"format": _FORMAT, "version": _VERSION, **recording._asdict(), "entries": entries}
    write_atomically(Path(path), dump_json(document).encode())


def require_writable(path: str) -> None:
    """Find out before anything is sent. Only a recording, or an empty file, may be replaced."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and (text := read_text(path)).strip() and f'"{_FORMAT}"' not in text:
        raise PortlintError(f"{path} is not a recording, so it will not be replaced")
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise PortlintError(f"cannot write {path}: its folder does not exist")
    if not os.access(folder, os.W_OK) or (exists and not os.access(path, os.W_OK)):
        raise PortlintError(f"cannot write {path}: it is read-only")


def read_recording(path: str, audit: Audit) -> Recording:
    """The recording, provided that it was made for this audit."""
    try:
        recording = _parse(parse_object(read_text(path)))
    except BadJson as error:
        raise PortlintError(f"{path} is not a recording that can be replayed: {error}") from None
    if differences := "\n".join(_differences(recording, audit)):
        raise PortlintError(f"{path} is stale\n{differences}\nmake a new one with --record")
    return recording


def _parse(document: Mapping[str, object]) -> Recording:
    if document.get("format") != _FORMAT:
        raise BadJson(f'`format` is not "{_FORMAT}"')
    if (version := member(document, "version", int)) != _VERSION:
        raise BadJson(f"its version is {version}, and this portlint reads version {_VERSION}")
    diagnostics = member(document, "diagnostics", list)
    if not all(isinstance(label, str) for label in diagnostics):
        raise BadJson("`diagnostics` is not a list of text")
    entries = {
        label: Entry(*(member(entry, key, str) for key in Entry._fields))
        for label, entry in member(document, "entries", dict).items()
    }
    rules = member(document, "rules", dict)
    return Recording(member(document, "model", str), rules, diagnostics, entries)


def _differences(recording: Recording, audit: Audit) -> Iterator[str]:
    recorded = set(recording.diagnostics)
    for item in audit.items:
        unanswered = item.rule in AMBIGUOUS_RULES and item.label not in recording.entries
        if unanswered or item.label not in recorded:
            yield f"new finding: {item.label}"
    for label in sorted(recorded - {item.label for item in audit.items}):
        yield f"finding gone: {label}"
