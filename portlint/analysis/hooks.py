"""Hooks, the functions by which rules find things, and the table that the analysis consults."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from portlint.ir import words
from portlint.ir.frontend import Sought
from portlint.model.errors import PortlintError
from portlint.model.records import Site

if TYPE_CHECKING:
    from portlint.analysis.values.frames import Via

Event = Literal[
    "call", "method", "reference", "text", "mapping", "binding", "class",
    "result", "attribute", "field",
]  # fmt: skip
_WATCHED_BY_NAME: tuple[Event, ...] = ("call", "reference", "class")
_MODELS: tuple[Event, ...] = ("result", "attribute", "field")
_BOUNDARY = re.compile(r"(?=\.|\(\))")


class Hook(NamedTuple):
    event: Event
    names: tuple[str, ...]
    function: Callable[[Any], Any]
    packages: tuple[str, ...] = ()
    """If any, it matters only in a project that imports one of them."""
    given: tuple[int | str, ...] = ()
    """If any, a method's call must have that many positional arguments, or that keyword."""


class RowReader(NamedTuple):
    """Makes hooks from catalogue rows: the project's own, and where they stand."""

    function: Callable[[Sequence[Mapping[str, object]], str], Iterable[Hook]]


class Source(Protocol):
    """A `Value` or a `Text`."""

    @property
    def via(self) -> Via: ...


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
    """Through how many wrappers it is worth passing up, if not through all of them.

    Past that, or from a call that gives very many such findings, it is reported as it stands.
    """
    anchor: Source | None = None
    """The part that matters most, such as a path's root. Only near callers are asked for others."""
    contact: Literal["connects", "link", "unknown"] | None = None
    """For a host: it reaches a connecting call or setting, or is shown only to be a link."""


class Undecided(NamedTuple):
    """Nothing to report yet, but ask again for each caller that passes these in."""

    because: Sequence[Source]
    reach: int = 2


class HookTable:
    def __init__(self, hooks: Iterable[Hook]) -> None:
        self._hooks: dict[Event, dict[str, list[Hook]]] = defaultdict(lambda: defaultdict(list))
        self._leads: set[str] = set()
        self._known: set[str] = set()
        self._children: dict[str, set[str]] = defaultdict(set)
        self.watches_every_call = False
        for hook in hooks:
            self.watches_every_call |= hook.event == "call" and not hook.names
            for name in hook.names or ("*",):
                self._hooks[hook.event][name].append(hook)
                if hook.event in (*_WATCHED_BY_NAME, *_MODELS):
                    self._index(name, watched=hook.event in _WATCHED_BY_NAME)
        # What a watched object's modelled method returns may be watched in its turn.
        self._leads.update(n for n in self._hooks["result"] if n.rpartition(".")[0] in self._leads)
        self.methods = frozenset(self._hooks["method"])
        self.needles = sorted(self._hooks["text"])
        shaped = (
            name for name, each in self._hooks["method"].items() if any(h.given for h in each)
        )
        self.sought = Sought(self.needles, sorted(shaped))
        self.keys = frozenset(self._hooks["mapping"])
        self.bindings = re.compile("|".join(f"(?:{p})" for p in self._hooks["binding"]) or "(?!)")

    def _index(self, name: str, watched: bool) -> None:
        prefix = ""
        for part in _BOUNDARY.split(name):
            if watched and part != "()":
                self._children[prefix].add(part.removeprefix("."))
            prefix += part
            self._known.add(prefix)
            if watched:
                self._leads.add(prefix)

    def named(self, event: Event, name: str) -> list[Hook]:
        """The hooks for an outside name. `a.b.*` stands for any one attribute of `a.b`."""
        hooks = self._hooks[event]
        return hooks.get(name, []) + hooks.get(_wildcard(name), [])

    def under(self, event: Event, name: str) -> list[Hook]:
        return self._hooks[event].get(name, [])

    def method_words(self, imported: set[str]) -> Iterator[tuple[str, list[str]]]:
        """Each method that matters given these imports, and the words that lead to its calls."""
        for name, hooks in self._hooks["method"].items():
            for hook in hooks:
                if not hook.packages or imported.intersection(hook.packages):
                    shaped = [words.call(name, each) for each in (None, *hook.given)]
                    yield name, shaped if hook.given else [words.attribute(name)]

    def for_binding(self, name: str) -> list[Hook]:
        matching = (h for p, h in self._hooks["binding"].items() if re.fullmatch(p, name))
        return [hook for hooks in matching for hook in hooks]

    def leads_to(self, name: str) -> bool:
        """Whether something that a hook watches is, or can be reached from, this name."""
        return name in self._leads or _wildcard(name) in self._leads

    def passes_through(self, dotted: str) -> bool:
        """Whether reading this chain of attributes may concern a hook."""
        called = dotted.removesuffix("()")
        if called.partition(".")[0] not in self._leads:
            return False
        stems = (dotted[: dot.start()] for dot in re.finditer(r"\.", dotted))
        if self.leads_to(dotted) or any(self.named("reference", stem) for stem in stems):
            return True
        return any(self.named(event, called) for event in _WATCHED_BY_NAME) or (
            self.leads_to(called) and any(self.named(event, called) for event in _MODELS)
        )

    def knows(self, name: str) -> bool:
        return name in self._known or _wildcard(name) in self._known

    def children(self, name: str) -> set[str]:
        """The attributes that lead on from a name; from "", the top-level names."""
        return self._children.get(name, set())


@lru_cache(maxsize=4096)
def _wildcard(name: str) -> str:
    return "" if name.endswith(")") else name.rpartition(".")[0] + ".*"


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
    if hook.event in _MODELS:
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


def hooks_in(
    namespaces: Iterable[object], rows: Sequence[Mapping[str, object]], rows_file: str
) -> Iterator[Hook]:
    """Each hook among the modules' attributes, once, however many of them import it."""
    members = (member for namespace in namespaces for member in vars(namespace).values())
    for member in {id(m): m for m in members if isinstance(m, (Hook, RowReader))}.values():
        yield from (member,) if isinstance(member, Hook) else member.function(rows, rows_file)


def answers_of(listeners: Iterable[Hook], event: object) -> list[Found | Undecided]:
    return [answer for hook in dict.fromkeys(listeners) for answer in run(hook, event) or ()]
