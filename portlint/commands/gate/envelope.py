"""The envelope gate: what a run card must say before shared or hosted compute is used."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from difflib import get_close_matches
from typing import NamedTuple

from portlint.commands.gate.card import Field, parse_card
from portlint.commands.gate.faults import WHOLE_FILE, Fault, quoted
from portlint.model.spelling import counted

REQUIRED = (
    "purpose",
    "data_class",
    "vendor",
    "server_mode",
    "owner_editor",
    "owner_witness",
    "owner_closer",
    "stop_at_utc",
    "max_minutes",
    "repo",
    "secret_policy",
    "fallback_if_access_ends",
)
_KEYS = (*REQUIRED, "close_stamp")
_CHOICES = {
    "data_class": ("public", "internal"),
    "server_mode": ("local", "free_server", "unset"),
    "secret_policy": ("no_secrets_in_prompt_or_repo",),
    "close_stamp": ("open",),
}
_FEWEST_WORDS = 6
_WHOLE_NUMBER = re.compile(r"[0-9]{1,9}")


class Bounds(NamedTuple):
    """The range that `max_minutes` must lie in."""

    least: int = 10
    most: int = 90


class Envelope(NamedTuple):
    faults: list[Fault]
    seconds: float
    """How long the run may last from now: none at all if there is a fault."""


def check_envelope(text: str, now: datetime, bounds: Bounds) -> Envelope:
    fields, faults = parse_card(text)
    faults += _absences(fields)
    faults += _shared_roles(fields)
    for key, (line, value) in fields.items():
        if key in _KEYS and (objection := _objection(key, value, now, bounds)):
            faults.append(Fault(line, f"`{key}` {objection}"))
    if faults:
        return Envelope(faults, 0)
    until_stop = (_moment(fields["stop_at_utc"].value) - now).total_seconds()
    return Envelope([], min(until_stop, 60 * int(fields["max_minutes"].value)))


def _absences(fields: Mapping[str, Field]) -> Iterator[Fault]:
    """Other keys are the team's own, unless one is a slip for a key that the card lacks."""
    others = [key for key in fields if key not in _KEYS]
    for key in _KEYS:
        if key in fields:
            continue
        if slips := get_close_matches(key, others, n=1, cutoff=0.85):
            yield Fault(fields[slips[0]].line, f"unknown key `{slips[0]}`; did you mean `{key}`?")
        elif key in REQUIRED:
            yield Fault(WHOLE_FILE, f"`{key}` is missing")


def _shared_roles(fields: Mapping[str, Field]) -> Iterator[Fault]:
    editor, closer = fields.get("owner_editor"), fields.get("owner_closer")
    if editor and closer and closer.value and _person(editor.value) == _person(closer.value):
        yield Fault(
            closer.line, f"`owner_closer` must differ from `owner_editor` (line {editor.line})"
        )


def _person(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).casefold().split()


def _objection(key: str, value: str, now: datetime, bounds: Bounds) -> str | None:
    if not value:
        return "is blank" if key in REQUIRED else "is blank; write `open`, or remove the line"
    if key == "data_class" and value.lower() == "forbidden":
        return "is `forbidden`: such data may not be used on shared or hosted compute"
    if key in _CHOICES and value.lower() not in _CHOICES[key]:
        return f"is {quoted(value)}; expected {' or '.join(_CHOICES[key])}"
    if key == "purpose":
        words = sum(any(map(str.isalnum, word)) for word in value.split())
        if words < _FEWEST_WORDS:
            return f"has {counted(words, 'word')}, {quoted(value)}; it needs {_FEWEST_WORDS}"
    if key == "max_minutes" and not (
        _WHOLE_NUMBER.fullmatch(value) and bounds.least <= int(value) <= bounds.most
    ):
        return f"is {quoted(value)}; expected a whole number from {bounds.least} to {bounds.most}"
    return _objection_to_stop(value, now) if key == "stop_at_utc" else None


def _objection_to_stop(value: str, now: datetime) -> str | None:
    try:
        stop = _moment(value)
    except ValueError:
        return f"is {quoted(value)}; expected an ISO 8601 time, such as 2030-01-31T17:00:00Z"
    if stop.tzinfo is None:
        return f"is {quoted(value)}, which has no zone; end the time with Z or an offset"
    return None if stop > now else f"is {quoted(value)}, which has passed"


def _moment(value: str) -> datetime:
    return datetime.fromisoformat(value.upper())
