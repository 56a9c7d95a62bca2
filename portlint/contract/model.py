"""A contract, once read."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple

from portlint.contract.grammar import Grammar
from portlint.contract.hosts import HostGrammar
from portlint.contract.paths import DYNAMIC, PathGrammar
from portlint.contract.syntax import Document
from portlint.contract.usage import cause_of
from portlint.contract.wildcards import Overlaps, Patterns
from portlint.model.records import Finding, Site

GRAMMARS: Mapping[str, Grammar] = {
    "env": Grammar(),
    "hosts": HostGrammar(),
    "writes": PathGrammar(),
}
POLICY_KINDS = ("clock", "random")
UNRESOLVED = "unresolved"
PACKAGES = "packages"

Mode = Literal["none", "injected", "system"]


class Entry(NamedTuple):
    """One item of `env`, `hosts`, `writes` or a list of providers."""

    value: str
    """In its clean spelling; a path has no trailing slash."""
    site: Site
    external: bool = False
    reason: str | None = None
    required: bool | None = None
    secret: bool | None = None
    is_folder: bool = False
    """A path written with a trailing slash."""
    link: bool = False
    """A host that is never connected to."""
    dev: bool = False
    """Only code that the deployed service never runs needs it."""
    persistent: bool | None = None
    """A path whose files must outlive the process."""
    file: bool = False
    """A path that is a file, though its name does not show it."""

    @property
    def label(self) -> str:
        """The value as messages show it."""
        return self.value.rstrip("/") + "/" if self.is_folder else self.value

    @property
    def is_annotated(self) -> bool:
        stated = (self.reason, self.required, self.secret, self.persistent)
        is_marked = self.external or self.link or self.dev or self.file
        return is_marked or any(each is not None for each in stated)


class Entries:
    """One list of the contract. Values may be given in any spelling."""

    def __init__(self, grammar: Grammar, entries: Iterable[Entry] = ()) -> None:
        self.grammar = grammar
        self._entries = tuple(entries)
        self._by_value: dict[str, list[Entry]] = {}
        self._answers: dict[str, tuple[Entry, ...]] = {}
        for entry in self._entries:
            is_marker = entry.value == DYNAMIC and isinstance(grammar, HostGrammar | PathGrammar)
            if is_marker or grammar.is_vague(entry.value):
                continue  # neither permits anything
            self._by_value.setdefault(entry.value, []).append(entry)
        self._patterns = Patterns(value for value in self._by_value if "*" in value)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def covers(self, value: str) -> bool:
        """Whether an entry allows everything that a finding's value, or another entry, could be."""
        return bool(self.covering(value))

    def covering(self, value: str) -> tuple[Entry, ...]:
        """The entries that cover a value."""
        if value not in self._answers:
            grammar, clean = self.grammar, self.grammar.clean(value)
            exact = sorted(each for each in grammar.exact_entries(clean) if "*" not in each)
            wild = (p for p in self._patterns.candidates(clean) if grammar.covers(p, clean))
            self._answers[value] = (
                *(entry for key in exact for entry in self._by_value.get(key, ())),
                *sorted((e for key in wild for e in self._by_value[key]), key=lambda e: e.site),
            )
        return self._answers[value]

    def is_vague(self, value: str) -> bool:
        """Whether a value is too wide to be an entry."""
        return self.grammar.is_vague(self.grammar.clean(value))

    def unused(self, values: Iterable[str]) -> list[Entry]:
        """The entries that none of these values needs, or could need if it were fully known."""
        grammar = self.grammar
        distinct = {grammar.clean(value) for value in set(values)}
        used = {entry.value for value in distinct for entry in self.covering(value)}
        is_path = isinstance(grammar, PathGrammar)
        if any((is_path or "*" in value) and not self.covers(value) for value in distinct):
            used.add(DYNAMIC)
        named = (value for value in distinct if "*" in value and any(map(str.isalnum, value)))
        partial = Overlaps(list(filter(self._is_evidence, named)))
        return [
            entry
            for entry in self._entries
            if entry.value not in used
            and not any(
                grammar.could_cover(entry.value, value) for value in partial.candidates(entry.value)
            )
        ]

    def suspects(self, entry: Entry, findings: Iterable[Finding]) -> list[Finding]:
        """The findings of unknown value that could be an entry's, with the lost ones first."""
        grammar = self.grammar

        @cache
        def could_be(value: str) -> bool:
            is_variable = isinstance(grammar, HostGrammar) and value.startswith("${")
            is_unknown = is_variable or self.is_vague(value)
            return is_unknown and grammar.could_be(entry.value, grammar.clean(value) or "*")

        return sorted(
            (each for each in findings if could_be(each.value)),
            key=lambda each: (cause_of(each) != "lost", not each.rule.endswith(".dynamic")),
        )

    def in_doubt(self, findings: Iterable[Finding]) -> dict[Entry, Finding]:
        """The plain hosts that the code names and is not seen to connect to, each with a use."""
        doubtful, sure = dict[Entry, Finding](), set[Entry]()
        for finding in findings:
            for entry in self.covering(finding.value):
                if finding.contact == "connects":
                    sure.add(entry)
                elif not entry.is_annotated:
                    doubtful.setdefault(entry, finding)
        return {entry: doubtful[entry] for entry in self if entry in doubtful.keys() - sure}

    def _is_evidence(self, value: str) -> bool:
        """`*.com` counts as unknown, but `*/index.json` still names a file."""
        is_path = isinstance(self.grammar, PathGrammar)
        return not self.grammar.is_vague(value) or (is_path and not value.endswith("*"))


class Policy(NamedTuple):
    """What `clock` or `random` allows."""

    mode: Mode = "none"
    providers: Entries | None = None
    """The only files that may make direct calls, if the contract lists them."""
    site: Site | None = None


class Accepted(NamedTuple):
    """One item under `unresolved`: a file with so many blind spots, or one package."""

    number: int
    site: Site


Unresolved = Mapping[tuple[str, str], Accepted]
"""By kind and file, or by `packages` and a package's name."""


class Contract(NamedTuple):
    """What a project declares."""

    env: Entries
    hosts: Entries
    writes: Entries
    clock: Policy
    random: Policy
    ambient_env: Entries
    """The variables that need no entry, from the settings."""
    document: Document
    unresolved: Unresolved | None = None
    """None if the contract lacks the key, and so does not limit its blind spots."""

    def entries(self, kind: str) -> Entries:
        """The list for `env`, `hosts` or `writes`."""
        return {"env": self.env, "hosts": self.hosts, "writes": self.writes}[kind]

    def policy(self, kind: str) -> Policy:
        """The policy for `clock` or `random`."""
        return {"clock": self.clock, "random": self.random}[kind]

    def allows_variable(self, name: str) -> bool:
        return self.env.covers(name) or self.ambient_env.covers(name)

    def without_external(self) -> "Contract":
        """The contract as if no entry were marked `external`, and no blind spot accepted."""

        def plain(entries: Entries) -> Entries:
            return Entries(entries.grammar, (each._replace(external=False) for each in entries))

        clock, random = (
            policy._replace(providers=policy.providers and plain(policy.providers))
            for policy in (self.clock, self.random)
        )
        lists = plain(self.env), plain(self.hosts), plain(self.writes)
        return Contract(*lists, clock, random, self.ambient_env, self.document)


class Change(NamedTuple):
    """One edit to a contract: `add` or `remove` a list's entry or a provider, or `set` a mode.

    Its kind may also be `unresolved`, to `accept` a number of blind spots.
    """

    action: Literal["add", "remove", "set", "accept"]
    kind: str
    value: str
    site: Site | None = None
    """For `remove`, the entry's site, since its value may be repeated."""
    marks: tuple[str, ...] = ()
    """For `add`, the keys that the new entry has as `true`, such as `dev`."""
    reason: str = ""
    under: str = ""
    """For `accept`, the key inside `unresolved`. With none, it only adds `unresolved` itself."""
    number: int = 0


def accepting(under: str, name: str, number: int) -> Change:
    """With 0, the file or the package is dropped."""
    return Change("accept", UNRESOLVED, name, under=under, number=number)
