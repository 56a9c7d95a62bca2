"""Phase 4: where each effect is reported. It is a pure function of what discovery found."""

from collections.abc import Collection

from portlint.analysis.attribute.callers import followed
from portlint.analysis.attribute.causes import Causes
from portlint.analysis.attribute.folding import folded
from portlint.analysis.attribute.placing import Placing, broad_calls
from portlint.analysis.discover.effects import Effects
from portlint.analysis.index.program import Program
from portlint.model.records import Finding


def attribute(program: Program, by_unit: Collection[Effects]) -> list[Finding]:
    """A wrapper's own line is reported only if it has no caller, or escapes."""
    whole = Effects(set(), set(), set(), {})
    for effects in by_unit:
        whole.update(effects)
    answered, causes = followed(whole), Causes(program, whole)
    placing = Placing(program, set().union(*(broad_calls(each.found) for each in by_unit)))
    standing = (each for each in whole.found if each.waits_for.isdisjoint(answered))
    return folded({placing.finding(each)._replace(cause=causes.of(each)) for each in standing})
