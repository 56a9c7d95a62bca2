"""Makes sure that each problem which `check --since` would bring up has a row."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from portlint.commands.check.since import new_problems, old_diagnostics
from portlint.commands.diff.records import Change, Verdict
from portlint.commands.diff.version import Version
from portlint.judge import at_least
from portlint.model.records import KINDS
from portlint.model.results import Diagnostic


def objections(before: Version, after: Version, known: Iterable[Change]) -> Iterator[Change]:
    """The new errors and warnings about the code that the `known` changes do not show."""
    shown = {(each.verdict, each.kind, each.value, p) for each in known for p in each.places}
    mentioned = {key[1:] for key in shown}
    checker = before.checker._replace(severities=after.checker.severities)
    old = old_diagnostics(checker, before.inventory, before.contract, after.contract)
    rows: defaultdict[tuple[Verdict, str, str], list[Diagnostic]] = defaultdict(list)
    for item in new_problems(before.project, old, after.project, after.verdict.diagnostics):
        if (item.rule, item.severity) == ("package.unknown", "error"):
            rows["undeclared", item.kind, item.value].append(item)
        is_about_code = item.kind in KINDS and item.site.file != after.project.contract
        if not (is_about_code and at_least(item.severity, "warning")):
            continue
        key = (item.kind, item.value, *after.places([item.site]))
        if item.severity == "error" and ("undeclared", *key) not in shown:
            rows["undeclared", item.kind, item.value].append(item)
        elif key not in mentioned:
            verdict: Verdict = "undeclared" if item in after.verdict.changes else "changed"
            rows[verdict, item.kind, item.value].append(item)
    for key, items in rows.items():
        yield Change(*key, items[0].why, after.places(each.site for each in items))
