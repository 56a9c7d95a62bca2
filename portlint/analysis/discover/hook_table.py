"""Which hooks there are for a name, and which names lead to one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from portlint.analysis.discover.hooks import MODELS, Event, Hook, RowReader
from portlint.ir import words
from portlint.ir.frontend import Sought

_WATCHED_BY_NAME: tuple[Event, ...] = ("call", "reference", "class")
_BOUNDARY = re.compile(r"(?=\.|\(\))")


class HookTable:
    def __init__(self, hooks: Iterable[Hook]) -> None:
        self._hooks: dict[Event, dict[str, list[Hook]]] = defaultdict(lambda: defaultdict(list))
        self.watches_every_call = False
        for hook in hooks:
            self.watches_every_call |= hook.event == "call" and not hook.names
            for name in hook.names or ("*",):
                self._hooks[hook.event][name].append(hook)
        watched, self._children = _stems(self._names_under(*_WATCHED_BY_NAME))
        self._known = watched | _stems(self._names_under(*MODELS, "like"))[0]
        self._leads = set(watched)
        # The result of a modelled method, such as `environ.copy()`, may have hooks of its own.
        self._leads.update(n for n in self._hooks["result"] if n.rpartition(".")[0] in self._leads)
        self.likes: dict[str, str] = {n: h[0].function(n) for n, h in self._hooks["like"].items()}
        self.methods = frozenset(self._hooks["method"])
        self.packages = {
            p for each in self._hooks["method"].values() for h in each for p in h.packages
        }
        self.needles = sorted(self._hooks["text"])
        shaped = (
            name for name, each in self._hooks["method"].items() if any(h.given for h in each)
        )
        self.sought = Sought(self.needles, sorted(shaped))
        self.keys = frozenset(self._hooks["mapping"])
        self.keywords = frozenset(self._hooks["keyword"])
        self.bindings = re.compile("|".join(f"(?:{p})" for p in self._hooks["binding"]) or "(?!)")

    def _names_under(self, *events: Event) -> frozenset[str]:
        return frozenset().union(*(self._hooks[event] for event in events))

    def named(self, event: Event, name: str) -> list[Hook]:
        """The hooks for an external name. `a.b.*` stands for any one attribute of `a.b`."""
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
            self.leads_to(called) and any(self.named(event, called) for event in MODELS)
        )

    def covers(self, event: Event, name: str) -> bool:
        """Whether a hook is for this name, or for the module or object that it comes from."""
        hooks = self._hooks[event]
        return any(name[: end.start()] in hooks for end in _BOUNDARY.finditer(name + "."))

    def knows(self, name: str) -> bool:
        return name in self._known or _wildcard(name) in self._known

    def children(self, name: str) -> set[str]:
        """The attributes that lead on from a name; from "", the top-level names."""
        return self._children.get(name, set())


@lru_cache(maxsize=4)
def _stems(names: frozenset[str]) -> tuple[frozenset[str], Mapping[str, set[str]]]:
    """The names with all their beginnings, and the attributes that lead on from each of those."""
    stems: set[str] = set()
    children: dict[str, set[str]] = defaultdict(set)
    for name in names:
        while name and name not in stems:
            stems.add(name)
            if name.endswith("()"):
                name = name[:-2]
            else:
                name, _, attribute = name.rpartition(".")
                children[name].add(attribute)
    return frozenset(stems), children


@lru_cache(maxsize=4096)
def _wildcard(name: str) -> str:
    return "" if name.endswith(")") else name.rpartition(".")[0] + ".*"


def hooks_in(
    namespaces: Iterable[object], rows: Sequence[Mapping[str, object]], rows_file: str
) -> Iterator[Hook]:
    """Each hook among the modules' attributes, once, however many of them import it."""
    members = (member for namespace in namespaces for member in vars(namespace).values())
    for member in {id(m): m for m in members if isinstance(m, (Hook, RowReader))}.values():
        yield from (member,) if isinstance(member, Hook) else member.function(rows, rows_file)
