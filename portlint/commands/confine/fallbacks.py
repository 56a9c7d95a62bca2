"""Finds the variables that a host or path is the fallback of.

`open(getenv("DATA", "data") + "/a", "w")` is two findings at one site, `${DATA}/a` and `./data/a`.
The second cannot happen once `DATA` is set.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from portlint.commands.confine.paths import sqlite_path
from portlint.contract import GRAMMARS
from portlint.model.records import Finding, Site

_FROM_VARIABLE = re.compile(r"\$\{(\w+)\}(.*)")


class Fallbacks:
    def __init__(self, findings: Iterable[Finding]) -> None:
        self._defaults: defaultdict[str, set[str]] = defaultdict(set)
        self._twins: defaultdict[Site, set[tuple[str, str]]] = defaultdict(set)
        self._reads: defaultdict[str, list[Finding]] = defaultdict(list)
        for each in findings:
            if each.kind == "env" and each.default and each.default != "*":
                self._defaults[each.value].add(each.default)
                self._reads[each.site.file].append(each)
            elif each.kind != "env" and (match := _FROM_VARIABLE.match(each.value)):
                self._twins[each.site].add((match[1], match[2]))

    def of(self, finding: Finding) -> frozenset[str]:
        if finding.value.startswith("${"):
            return frozenset()
        twins = {name for name, rest in self._twins[finding.site] if finding.value.endswith(rest)}
        # A default that is a URL is reported where it is written, and not where it is used.
        nearby = {
            read.value
            for site in (finding.site, *(step.site for step in finding.trace))
            for read in self._reads[site.file]
            if read.site.line <= site.line <= read.site.end_line
        }
        return frozenset(
            name
            for name in twins | nearby
            if not self._defaults[name] or any(_leads_to(d, finding) for d in self._defaults[name])
        )


def _leads_to(default: str, finding: Finding) -> bool:
    grammar = GRAMMARS[finding.kind]
    start = grammar.clean(sqlite_path(default) or default)
    return grammar.covers(start, grammar.clean(finding.value))
