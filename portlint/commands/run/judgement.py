"""Holds what a run did to the contract, and says what the contract would have to learn."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from posixpath import dirname

from portlint.api.rules import FindingRule, comment_for
from portlint.commands.check.checker import Checker
from portlint.commands.confine.paths import shape_by_name
from portlint.commands.run.effects import Effect
from portlint.commands.run.folding import entries_for, steady_name
from portlint.commands.run.foresight import Foresight
from portlint.contract import Contract, entry_for
from portlint.contract.edit import quote
from portlint.model.records import Finding, Inventory
from portlint.model.results import Diagnostic, Observed
from portlint.project.shipped import tracked_files

_DECLARABLE = ("env.static", "net.literal", "fs.write")
_TEMPORARY = ("<tmp>/", "/tmp/", "/dev/shm/")


class Judgement:
    def __init__(
        self,
        effects: Sequence[Effect],
        checker: Checker,
        contract: Contract,
        deployed: Contract,
        foresight: Foresight,
    ) -> None:
        """What only a `dev` entry covers passes, and is still learned: `deployed` lacks it."""
        self._deployed = deployed
        self._checker, self._contract, self._foresight = checker, contract, foresight
        self._effects = [each for each in effects if not foresight.is_allowed(each)]
        self.allowed = len({each.finding for each in effects if foresight.is_allowed(each)})
        """How many effects `allow` comments explain."""
        self._lacking = [each for each in self._effects if self._lacks_entry(each.finding)]
        written = {
            each.value: each.shape == "folder"
            for each, *_ in self._lacking
            if each.kind == "writes"
        }
        # A second file beside a declared one, as a rotated log is, will have more to follow it.
        in_use = {dirname(entry.value) for entry in deployed.writes if not entry.is_folder}
        with_folder = {
            each.value
            for each, *_ in self._lacking
            if "renamed" in each.traits or dirname(each.value) in in_use
        }
        self._folded = entries_for(written, self._shipped if written else (), with_folder)
        # The entry of a database must show that it has journals, by its extension or a wildcard.
        for each in (each for each, *_ in self._lacking if each.shape == "database"):
            if self._folded[each.value] == each.value and shape_by_name(each.value) != "database":
                self._folded[each.value] = each.value.rstrip("*") + "*"
        # A compiler alone makes hundreds of temporary files, which need no note each.
        for each, *_ in filter(self._is_harmless, self._lacking):
            if each.kind == "writes":
                self._folded[each.value] = next(filter(each.value.startswith, _TEMPORARY))

    @cached_property
    def _shipped(self) -> set[str]:
        return {*self._checker.project.files.paths, *tracked_files(self._checker.project)}

    def databases_among_code(self) -> list[str]:
        """Those that cannot be left writable, since SQLite makes files beside them."""
        opened = {each.value for each, *_ in self._effects if each.shape == "database"}
        folders = {dirname(f"./{path}") for path in self._shipped} if opened else set()
        return sorted(each for each in opened if dirname(each) in folders)

    def _is_harmless(self, effect: Effect) -> bool:
        """A dependency may look for what nobody set, and every export leaves /tmp writable."""
        if not effect.dependency or effect.is_withheld or effect.is_refused:
            return False
        if effect.finding.kind == "writes":
            return effect.finding.value.startswith(_TEMPORARY)
        return effect.finding.rule == "env.static" and not self._foresight.foresaw(effect)

    def folded(self, effects: Iterable[Effect]) -> Iterator[Effect]:
        """Those that matter, with each path that lacks an entry named as its entry would be."""
        for each in filterfalse(self._is_harmless, effects):
            value = each.finding.value
            if each.finding.kind == "writes":
                declared = (entry.label for entry in self._contract.writes.covering(value))
                value = self._folded.get(value) or next(declared, value)
            yield each._replace(finding=each.finding._replace(value=value))

    def diagnostics(self, static: Inventory) -> tuple[Diagnostic, ...]:
        """One run proves no entry or comment unused, so only the rules about findings apply."""
        effects = {(e.finding.site, e.finding.value): e for e in self._effects}
        allows = tuple(each for each in static.comments if each.text.lstrip().startswith("allow"))
        seen = Inventory(static.files, tuple(each.finding for each in self._effects), allows, ())
        found, by_entry = [], defaultdict(list)
        judged = self._checker.judge(seen, self._contract).diagnostics
        for each in (*judged, *self._refused_though_declared()):
            effect = effects.get((each.site, each.value)) if each.rule in _DECLARABLE else None
            if effect and each.kind == "writes":
                entry = self._folded.get(each.value, each.value)
                by_entry[entry, self._is_harmless(effect)].append(self._reworded(each, effect))
            elif isinstance(self._checker.rulebook.rules[each.rule], FindingRule):
                found.append(self._reworded(each, effect) if effect else each)
        for (entry, _), group in by_entry.items():
            found += _as_one(entry, group)
        return tuple(sorted(found, key=lambda each: (each.site, each.rule, each.value)))

    def observed(self, is_from_tests: Callable[[str], bool]) -> tuple[Observed, ...]:
        """The entries that would cover the run, less what it is wrong to keep."""
        groups: defaultdict[tuple[str, str], list[Effect]] = defaultdict(list)
        for each in self._lacking:
            is_borrowed = each.finding.kind != "env" and is_from_tests(each.finding.value)
            if not (self._is_harmless(each) or is_borrowed or each.is_name_lost):
                groups[each.finding.kind, self._entry(each.finding)].append(each)
        for each in filter(self._is_new_destination, self._effects):
            groups["hosts", each.finding.value].append(each)
        return tuple(
            Observed(
                kind,
                entry,
                by=tuple(sorted({each.dependency or each.finding.site.file for each in group})),
                persistent=not entry.startswith(("<tmp>", "/tmp/"))
                and any(each.finding.shape == "database" for each in group),
                file=kind == "writes" and _looks_like_a_folder(entry),
            )
            for (kind, entry), group in sorted(groups.items())
            if not self._contract.entries(kind).is_vague(entry)
        )

    def _is_new_destination(self, effect: Effect) -> bool:
        """A variable held a destination, and no export would know to ask for it."""
        return effect.finding.rule == "net.dynamic" and not any(
            self._contract.hosts.covers(each) or self._foresight.knows_destination(each)
            for each in effect.spellings
            if each.startswith("${")
        )

    def _lacks_entry(self, finding: Finding) -> bool:
        if finding.rule not in _DECLARABLE:
            return False
        if finding.kind == "env":
            return not self._deployed.allows_variable(finding.value)
        # No export can open the whole project, so such an entry provides for nothing.
        covering = self._deployed.entries(finding.kind).covering(finding.value)
        return all(each.value in (".", "./*") for each in covering)

    def _entry(self, finding: Finding) -> str:
        if finding.kind == "writes":
            return self._folded[finding.value]
        entry = entry_for(finding)
        if finding.kind == "env" or ":" in entry or entry.replace(".", "").isdecimal():
            return entry
        return ".".join(map(steady_name, entry.split(".")))

    def _refused_though_declared(self) -> Iterator[Diagnostic]:
        refused = (each.finding for each in self._effects if each.is_refused)
        for finding in (each for each in refused if each.kind == "writes"):
            severity = self._checker.severities.of("fs.write", finding.site.file)
            # SQLite opens a database that it cannot write for reading, and says nothing. One that
            # the repository ships may well be only read.
            is_shipped = finding.value.removeprefix("./") in self._shipped
            if finding.shape == "database" and is_shipped and severity == "error":
                severity = "warning"
            if severity != "off" and self._contract.writes.covers(finding.value):
                why = f"writes `{finding.value}`, which cannot be left writable"
                advice = "keep it in a folder of its own, and declare that"
                site, trace = finding.site, finding.trace
                yield Diagnostic(
                    site, "fs.write", severity, "writes", finding.value, why, advice, trace
                )

    def _reworded(self, item: Diagnostic, effect: Effect) -> Diagnostic:
        if self._is_harmless(effect) or (effect.is_configured and not effect.is_refused):
            item = item._replace(
                severity=self._checker.severities.of(item.rule, item.site.file, "note")
            )
        if effect.is_withheld:
            item = item._replace(why=f"{item.why}; it was set, and withheld")
        elif effect.is_refused:
            what = "write" if item.kind == "writes" else "connection"
            item = item._replace(why=f"{item.why}; the {what} was refused")
        elif item.kind == "env" and self._is_harmless(effect):
            why = f"`{effect.dependency}` looks at `{item.value}`, which is not declared"
            item = item._replace(why=why)
        if item.kind == "hosts" and self._foresight.found_unknown(effect):
            directive = comment_for(effect.finding, "allow net.dynamic")
            advice = f'add {quote(entry_for(effect.finding))} to "hosts", and not as a link'
            return item._replace(help=f"{advice}; if any host may come, say why with {directive}")
        if self._foresight.foresaw(effect) or not self._lacks_entry(effect.finding):
            return item
        # `check` would call a plain entry unused, and `update --prune` would drop it.
        value = self._entry(effect.finding)
        mark = ', "file": true' if item.kind == "writes" and _looks_like_a_folder(value) else ""
        entry = f'{{"value": {quote(value)}, "external": true{mark}, "reason": "..."}}'
        return item._replace(help=f'if this is intended, add {entry} to "{item.kind}"')


def _looks_like_a_folder(entry: str) -> bool:
    """Whether a file's entry does. An export would mount a folder in its place."""
    return not entry.endswith("/") and "*" not in entry and shape_by_name(entry) == "folder"


def _as_one(entry: str, group: Collection[Diagnostic]) -> Collection[Diagnostic]:
    """Many paths that one entry would cover are one problem."""
    first, paths = next(iter(group)), {each.value for each in group}
    if len(paths) == 1:
        return group
    why = first.why.replace(f"`{first.value}`", f"{len(paths):,} paths at `{entry}`", 1)
    return [first._replace(value=entry.rstrip("/"), why=why)]
