"""Sets what a run did beside what static analysis expected of it."""

from collections.abc import Iterable
from itertools import filterfalse

from portlint.commands.run.effects import Effect
from portlint.contract import GRAMMARS, Entries, Entry, families, uses
from portlint.contract.wildcards import matches
from portlint.judge import Verdict
from portlint.model.records import KINDS, Finding, Site
from portlint.model.results import Diagnostic


class Foresight:
    def __init__(self, static: Verdict) -> None:
        self._findings = {kind: uses(static.findings, kind) for kind in KINDS}
        self._families = families(static.findings)
        self._silenced = static.silenced
        # A run may write many thousands of files, so each is looked up and not searched for.
        self._unknown = {k: list(filter(_is_unknown, found)) for k, found in self._findings.items()}
        self._known = {kind: _as_entries(kind, self._findings[kind]) for kind in GRAMMARS}

    def foresaw(self, effect: Effect) -> bool:
        """Whether a static finding has this value, or an unknown one at this place."""
        seen = effect.finding
        candidates = self._findings[seen.kind]
        if seen.kind not in GRAMMARS:
            # A function that is handed in is found where it is handed over, or comes from a test.
            return seen.injected or any(_passes_through(each, seen.site) for each in candidates)
        is_named = any(map(self._known[seen.kind].covers, effect.spellings))
        return is_named or self.found_unknown(effect)

    def found_unknown(self, effect: Effect) -> bool:
        """Whether static analysis could not work out the value at this place."""
        candidates = self._unknown[effect.finding.kind]
        return any(_passes_through(each, effect.finding.site) for each in candidates)

    def knows_destination(self, variable: str) -> bool:
        """`variable` is spelled `${NAME}`."""
        return any(each.value == variable for each in self._findings["hosts"])

    def is_allowed(self, effect: Effect) -> bool:
        """Whether an `allow` comment has already explained this, as the static finding it was."""
        return any(
            _passes_through(each, effect.finding.site)
            and (_is_unknown(each) or _names(each, effect))
            for each in self._silenced
            if each.kind == effect.finding.kind
            and (each.rule == "env.whole") == (effect.finding.rule == "env.whole")
        )

    def settle(self, effect: Effect) -> Effect:
        """Analysis knows better than a stack frame whether a call is an injection point.

        It also knows which variables a library merely looks at.
        """
        seen = effect.finding
        if seen.rule == "env.static" and effect.dependency:
            is_needed = any(each.value == seen.value for each in self._findings["env"])
            if not is_needed and any(matches(each, seen.value) for each in self._families):
                return effect._replace(finding=seen._replace(rule="env.library"))
        if seen.kind not in GRAMMARS:
            for each in self._findings[seen.kind]:
                if each.value == seen.value and _overlap([each.site], seen.site):
                    return effect._replace(finding=seen._replace(injected=each.injected))
        return effect


def _as_entries(kind: str, findings: Iterable[Finding]) -> Entries:
    grammar, known = GRAMMARS[kind], filterfalse(_is_unknown, findings)
    return Entries(grammar, (Entry(grammar.clean(each.value), each.site) for each in known))


def _is_unknown(static: Finding | Diagnostic) -> bool:
    grammar = GRAMMARS.get(static.kind)
    return grammar is not None and grammar.is_vague(grammar.clean(static.value))


def _names(static: Finding | Diagnostic, effect: Effect) -> bool:
    grammar = GRAMMARS.get(static.kind)
    if grammar is None or static.value in effect.spellings:
        return static.value in effect.spellings
    return any(grammar.covers(grammar.clean(static.value), each) for each in effect.spellings)


def _passes_through(static: Finding | Diagnostic, site: Site) -> bool:
    return _overlap([static.site, *(step.site for step in static.trace)], site)


def _overlap(sites: Iterable[Site], site: Site) -> bool:
    return any(
        each.file == site.file and each.line <= site.end_line and site.line <= each.end_line
        for each in sites
    )
