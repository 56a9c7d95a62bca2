"""Makes sure that each problem which `check --since` would bring up has a row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from portlint.commands.check.since import new_problems, old_diagnostics
from portlint.commands.diff.records import Change, Verdict
from portlint.commands.diff.version import Version
from portlint.judge import at_least
from portlint.model.records import KINDS
from portlint.model.results import Diagnostic


def fresh_problems(before: Version, after: Version) -> list[Diagnostic]:
    """The diagnostics that the base did not have."""
    checker = before.checker._replace(severities=after.checker.severities)
    old = old_diagnostics(checker, before.inventory, before.contract, after.contract)
    return new_problems(before.project, old, after.project, after.verdict.diagnostics)


def objections(
    after: Version, problems: Iterable[Diagnostic], known: Iterable[Change]
) -> Iterator[Change]:
    """The unknown packages, errors and warnings that the `known` changes do not show."""
    shown = {(each.verdict, each.kind, each.value, p) for each in known for p in each.places}
    mentioned = {key[1:] for key in shown}
    rows: defaultdict[tuple[Verdict, str, str], list[Diagnostic]] = defaultdict(list)
    for item in problems:
        verdict: Verdict = "undeclared" if item.severity == "error" else "introduced"
        if item.rule == "package.unknown" and not item.accepted:
            rows[verdict, item.kind, item.value].append(item)
        is_about_code = item.kind in KINDS and item.site.file != after.project.contract
        is_relevant = is_about_code or item.rule.startswith("deploy.")
        if not (is_relevant and at_least(item.severity, "warning")):
            continue
        key = (item.kind, item.value, *after.places([item.site]))
        if item.severity == "error" and ("undeclared", *key) not in shown:
            rows["undeclared", item.kind, item.value].append(item)
        elif key not in mentioned:
            verdict = "undeclared" if item in after.verdict.changes else "changed"
            rows[verdict, item.kind, item.value].append(item)
    for key, items in rows.items():
        yield Change(*key, items[0].why, after.places(each.site for each in items))
