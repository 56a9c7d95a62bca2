"""Phase 4: where each effect is reported. It is a pure function of what discovery found."""

from portlint.analysis.attribute.callers import followed
from portlint.analysis.attribute.causes import Causes
from portlint.analysis.attribute.folding import folded
from portlint.analysis.attribute.placing import Placing
from portlint.analysis.discover.effects import Effects
from portlint.analysis.index.program import Program
from portlint.model.records import Finding


def attribute(program: Program, effects: Effects) -> list[Finding]:
    """A wrapper's own line is reported only if it has no caller, or escapes."""
    answered, placing = followed(effects), Placing(program, effects.found)
    standing = (each for each in effects.found if each.waits_for.isdisjoint(answered))
    causes = Causes(program, effects)
    return folded(placing.finding(each)._replace(cause=causes.of(each)) for each in standing)
