"""Hooks, the functions by which rules find things, and what they answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from portlint.model.errors import PortlintError
from portlint.model.records import Site, Trait, ValueType

if TYPE_CHECKING:
    from portlint.analysis.values.marks import Provenance

Event = Literal[
    "call", "method", "reference", "text", "mapping", "keyword", "binding", "class",
    "escape", "result", "attribute", "field", "input", "name", "like", "transparent", "state",
]  # fmt: skip
MODELS: tuple[Event, ...] = ("result", "attribute", "field")
ENDLESS = 1 << 30
"""The `reach` of a value that is followed through any number of wrappers."""


class Hook(NamedTuple):
    event: Event
    names: tuple[str, ...]
    function: Callable[[Any], Any]
    packages: tuple[str, ...] = ()
    """If there are any, the hook runs only in a project that imports one of these packages."""
    given: tuple[int | str, ...] = ()
    """If there are any, a method's call must have so many positional arguments, or that keyword."""


class RowReader(NamedTuple):
    """Makes hooks from the project's own catalogue rows, given those and the name of their file."""

    function: Callable[[Sequence[Mapping[str, object]], str], Iterable[Hook]]


class Source(Protocol):
    """A `Value` or a `Text`."""

    @property
    def via(self) -> Provenance: ...


class Found(NamedTuple):
    """What a hook yields. The analysis decides where it is reported, and adds the trace."""

    kind: str
    rule: str
    value: str
    because: Sequence[Source] = ()
    """What it was worked out from. If a caller passed that in, it is reported at the caller."""
    at: Site | None = None
    """Where to report it otherwise, if not at the event."""
    required: bool = False
    default: str | None = None
    injected: bool = False
    shape: Literal["file", "folder", "database"] = "file"
    reach: int | None = None
    """Through how many wrappers its callers are asked for the value; None for any number.

    Past that, it is reported as it stands.
    """
    anchor: Source | None = None
    """The part that matters most, such as a path's root. Far callers are asked for this alone."""
    contact: Literal["connects", "link", "unknown"] | None = None
    """For a host: it reaches a connecting call or setting, or is shown only to be a link."""
    resembles: str = ""
    """A pattern for such values. An unknown that was made from text which holds it is `lost`."""
    is_lost: bool = False
    """True if the event itself is where a known value goes out of sight."""
    type: ValueType | None = None
    """For a variable, as the library that reads it declares. Without it, conversions are sought."""
    choices: tuple[str, ...] = ()
    description: str | None = None
    traits: tuple[Trait, ...] = ()
    port: int = 0
    """For a host, if it is sure."""


class Undecided(NamedTuple):
    """Nothing to report yet, but ask again for each caller that passes these in."""

    because: Sequence[Source]
    reach: int = 2


def run(hook: Hook, event: Any) -> list[Any] | None:
    """What the hook gives. A failure names the module that it happened in."""
    try:
        result = hook.function(event)
        answers = None if result is None else list(result)
    except PortlintError:
        raise
    except (Exception, SystemExit) as error:
        raise PortlintError(f"{blame(hook)} failed on {_where(event)}: {error!r}") from error
    for answer in answers or ():
        if fault := _fault(hook, answer):
            raise PortlintError(f"{blame(hook)} gave {answer!r}, {fault}")
    return answers


def _fault(hook: Hook, answer: object) -> str | None:
    if hook.event in MODELS:
        return None if answer is None or _is_source(answer) else "not a `Value`, `Text` or None"
    if not isinstance(answer, (Found, Undecided)):
        return "not a `Found`"
    if isinstance(answer, Found) and not all(isinstance(each, str) for each in answer[:3]):
        return "whose kind, rule and value must be strings"
    return None if all(map(_is_source, answer.because)) else "whose `because` must hold values"


def _is_source(thing: object) -> bool:
    return hasattr(type(thing), "via")


def blame(hook: Hook) -> str:
    function = getattr(hook.function, "func", hook.function)
    code = getattr(function, "__code__", None)
    return f"the hook `{getattr(function, '__name__', '?')}` in {code.co_filename if code else '?'}"


def _where(event: Any) -> str:
    site = getattr(event, "site", None)
    return f"{site.file}:{site.line}" if site else f"`{event.name}`"


def answers_of(listeners: Iterable[Hook], event: object) -> list[Found | Undecided]:
    return [answer for hook in dict.fromkeys(listeners) for answer in run(hook, event) or ()]
