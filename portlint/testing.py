"""Tests for rule authors: a tiny project, with the findings that it must give on their lines.

    === name of the case
    --- app/config.py
    import os
    A = os.getenv("A", "https://x.example.org")  # want: env A; hosts x.example.org

A label is a kind or a rule id, then the value; `clock` and `random` need none. `want` is
required, `maybe` is tolerated, and any other finding fails the case. Lines that start with `;;`
are comments.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from portlint.driver import analyse
from portlint.driver.request import Knowledge, Options, Sources
from portlint.model.records import Finding, Inventory
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES
from portlint.rulebook.modules import builtin_modules

__all__ = ["Case", "check_case", "find", "read_cases"]

_LABEL = re.compile(r"\s*(?:#|//) (want|maybe): (.*?)(?=\s*(?:#|//) (?:want|maybe): |\s*$)")
_ONLY_BY_RULE_ID = {
    *("net.dynamic", "net.port", "net.mention", "fs.machine-path", "clock.monotonic"),
    *("clock.local", "clock.frozen", "env.library", "program.run", "cloud.service"),
}
"""A kind's label does not stand for these, and they fail only a case that names them."""
_LINES_OF_SLACK = 2


class Label(NamedTuple):
    file: str
    line: int
    subject: str
    value: str


class Case(NamedTuple):
    name: str
    files: dict[str, str]
    wanted: set[Label]
    tolerated: set[Label]


def read_cases(text: str) -> list[Case]:
    """Text with no `===` or `---` line is one case, of one file called `app.py`."""
    cases: list[Case] = []
    file = "app.py"
    for line in text.split("\n"):
        if line.startswith("=== "):
            cases.append(Case(line[4:].strip(), {}, set(), set()))
            file = "app.py"
        elif line.startswith(";;") or (not cases and not line.strip()):
            continue
        else:
            cases = cases or [Case("", {}, set(), set())]
            if line.startswith("--- "):
                file = line[4:].strip()
                cases[-1].files[file] = ""
            else:
                _add_line(cases[-1], file, line)
    return cases


def _add_line(case: Case, file: str, line: str) -> None:
    case.files[file] = case.files.get(file, "") + _LABEL.sub("", line) + "\n"
    number = case.files[file].count("\n")
    for strength, labels in _LABEL.findall(line):
        for label in labels.split(";"):
            subject, _, value = label.strip().partition(" ")
            (case.wanted if strength == "want" else case.tolerated).add(
                Label(file, number, subject, value.strip())
            )


def find(
    files: Mapping[str, str | bytes],
    plugins: Iterable[ModuleType] = (),
    rows: Sequence[Mapping[str, object]] = (),
    *,
    exhaustive: bool = False,
    jobs: int = 1,
    cache_dir: Path | None = None,
) -> Inventory:
    """Analyses files held in memory, with the built-in rules, these plug-ins and these rows."""

    def read(path: str) -> bytes:
        if path not in files:
            raise FileNotFoundError(path)
        content = files[path]
        return content.encode() if isinstance(content, str) else content

    paths = sorted(path for path in files if path.endswith((".py", *JAVASCRIPT_SUFFIXES)))
    knowledge = Knowledge([*builtin_modules(), *plugins], rows, "rows", "")
    options = Options(exhaustive, jobs, cache_dir is not None, cache_dir)
    others = sorted(files.keys() - paths)
    return analyse(Sources(paths, (), read, "project", unscanned=others.copy), knowledge, options)


def check_case(
    case: Case | str, plugins: Iterable[ModuleType] = (), rows: Sequence[Mapping[str, object]] = ()
) -> None:
    """Raises `AssertionError` unless the labels hold, both lazily and exhaustively.

    The two differ when a hook reports something that its names do not lead to.
    """
    plugins = list(plugins)
    for each in read_cases(case) if isinstance(case, str) else [case]:
        lazy, exhaustive = (find(each.files, plugins, rows, exhaustive=e) for e in (False, True))
        faults = [f"{u.site.file}:{u.site.line} unreadable: {u.reason}" for u in lazy.unreadable]
        faults += _differences(each, lazy.findings)
        if lazy != exhaustive:
            faults.append(f"lazy and exhaustive differ: {set(lazy[1]) ^ set(exhaustive[1])}")
        if faults:
            raise AssertionError("\n".join([each.name, *faults]))


def _differences(case: Case, findings: Iterable[Finding]) -> list[str]:
    labels = case.wanted | case.tolerated
    named_rules = {label.subject for label in labels}
    missed, faults = set(case.wanted), []
    for finding in findings:
        matched = {label for label in labels if _matches(label, finding)}
        missed -= matched
        is_aside = finding.rule in _ONLY_BY_RULE_ID or finding.contact == "link"
        if not matched and (not is_aside or finding.rule in named_rules):
            site = finding.site
            faults.append(f"{site.file}:{site.line} unexpected: {finding.rule} {finding.value}")
    return faults + [f"{m.file}:{m.line} missed: {m.subject} {m.value}" for m in sorted(missed)]


def _matches(label: Label, finding: Finding) -> bool:
    site = finding.site
    last_line = min(site.end_line, site.line + _LINES_OF_SLACK)
    is_by_kind = label.subject == finding.kind and finding.rule not in _ONLY_BY_RULE_ID
    return (
        (is_by_kind or label.subject == finding.rule)
        and label.value in ("", finding.value)
        and label.file == site.file
        and site.line <= label.line <= last_line
    )
