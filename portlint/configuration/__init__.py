"""Says what each variable is: its type, its description, and what its text meets on the way.

A settings library declares these, and its rule passes them on. For a plain read they are worked
out here, from what the code then does with the text. Where that cannot be told, nothing is said.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from portlint.analysis.flow.resolver import Resolver
from portlint.configuration.comments import Comments
from portlint.configuration.conversions import Usage
from portlint.configuration.guards import Conditions, required_if
from portlint.configuration.guesses import guessed_type
from portlint.configuration.reads import Reads
from portlint.ir.graph import Conditionality
from portlint.model.records import Finding, Site

__all__ = ["described"]


def described(
    findings: Sequence[Finding],
    conditional: Collection[Site],
    resolver: Resolver,
    read: Callable[[str], bytes],
) -> Iterator[Finding]:
    """`conditional` are the reads that fail without their variable, but only in some branch."""
    variables = [each for each in findings if each.rule == "env.static"]
    reads, comments = Reads(resolver), Comments(resolver.program, read, variables)
    conditions = Conditions(resolver)
    roots = {
        (each.kind, each.value.partition("}")[0][2:]) for each in findings if "${" in each.value
    }
    for finding in findings:
        if finding.rule == "env.static":
            finding = finding._replace(description=finding.description or comments.of(finding))
            unit = resolver.program.unit_at(finding.site)
            if unit and resolver.program.unit(unit).is_class:
                finding = finding._replace(traits=(*finding.traits, "member"))
            is_declared = finding.type is not None or "parsed" in finding.traits
            if route := reads.route_of(finding):
                code, node = route[0]
                if not is_declared:
                    usage = Usage(resolver, reads.start_of(route), finding)
                    guess = guessed_type(finding, roots) if usage.is_unconverted else None
                    traits = (*finding.traits, *usage.traits)
                    finding = finding._replace(type=usage.type or guess, traits=traits)
                if code.graph.conditionalities[node] == Conditionality.BRANCH:
                    finding = finding._replace(traits=(*finding.traits, "branch"))
                if finding.site in conditional:
                    finding = finding._replace(required_if=required_if(resolver, finding, route[0]))
            elif not is_declared:
                finding = finding._replace(type=guessed_type(finding, roots))
        elif finding.rule == "fs.write":
            finding = finding._replace(conditions=tuple(conditions.at(finding.site)))
        yield finding
