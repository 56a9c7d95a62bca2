"""Phase 4: where each effect is reported. It is a pure function of what discovery found."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from portlint.analysis.attribute.callers import followed
from portlint.analysis.attribute.causes import Causes
from portlint.analysis.attribute.folding import folded
from portlint.analysis.attribute.placing import Placing, broad_calls
from portlint.analysis.discover.effects import Effect, Effects
from portlint.analysis.index.program import Program, UnitId
from portlint.model.records import Finding


class Attribution:
    """A wrapper's own line is reported only if it has no caller, or escapes."""

    def __init__(self, program: Program, by_unit: Mapping[UnitId, Effects]) -> None:
        self._program = program
        self._calls = {unit: each._replace(found=set()) for unit, each in by_unit.items()}
        self._broad = {unit: broad_calls(each.found) for unit, each in by_unit.items()}
        self._whole = _merged(self._calls.values())
        place = self._placer()
        self._findings = {unit: place(each.found) for unit, each in by_unit.items()}

    def findings(self) -> list[Finding]:
        return folded(chain.from_iterable(self._findings.values()))

    def move(self, path: str, moved: Callable[[Finding], Finding]) -> None:
        for findings in self._findings.values():
            if there := [each for each in findings if path in _files_of(each)]:
                findings.difference_update(there)
                findings.update(map(moved, there))

    def replace(self, unit: UnitId, effects: Effects) -> bool:
        """False if that changes what is said of other units' wrappers, which is not redone."""
        before = self._verdicts(unit)
        self._calls[unit] = effects._replace(found=set())
        self._broad[unit] = broad_calls(effects.found)
        self._whole = _merged(self._calls.values())
        self._findings[unit] = self._placer()(effects.found)
        return self._verdicts(unit) == before

    def _verdicts(self, unit: UnitId) -> list[object]:
        whole, called = self._whole, {callee for _, callee in self._whole.calls}
        return [
            {wrapper for wrapper in followed(whole) if wrapper[0].id != unit},
            {wrapper for wrapper in called if wrapper[0].id != unit},
            {wrapper: stops for wrapper, stops in whole.escaped.items() if wrapper[0].id != unit},
        ]

    def _placer(self) -> Callable[[Iterable[Effect]], set[Finding]]:
        answered, causes = followed(self._whole), Causes(self._program, self._whole)
        placing = Placing(self._program, set().union(*self._broad.values()))
        return lambda effects: {
            placing.finding(each)._replace(cause=causes.of(each))
            for each in effects
            if each.waits_for.isdisjoint(answered)
        }


def _files_of(finding: Finding) -> list[str]:
    return [each.site.file for each in (finding, finding.cause, *finding.trace) if each]


def _merged(parts: Iterable[Effects]) -> Effects:
    whole = Effects(set(), set(), set(), {})
    for each in parts:
        whole.update(each)
    return whole
