"""Lists findings by kind and value: briefly for `scan`, site by site for `why`."""

from collections.abc import Iterable, Iterator

from portlint.model.records import KINDS, Finding
from portlint.model.results import ProjectReport
from portlint.model.secrecy import redact_default
from portlint.model.spelling import counted, first_few
from portlint.report.blocks import trace
from portlint.report.layout import BLANK, Line, Span, paragraph
from portlint.report.paths import file_and_line, position
from portlint.report.safe import printable

_WIDEST_VALUE_COLUMN = 36
_LONGEST_DEFAULT = 40
# The rule that each kind's plain findings carry; any other rule is worth naming.
_PLAIN_RULES = {"env.static", "net.literal", "fs.write", "clock.now", "random.call"}


def inventory(project: ProjectReport, width: int | None) -> Iterator[Line]:
    for kind, values in _by_kind_and_value(project.findings):
        sites = sum(map(len, values.values()))
        totals = f": {counted(len(values), 'value')} at {counted(sites, 'site')}"
        yield Span(printable(kind), "bold"), Span(totals)
        column = min(max(map(len, values)), _WIDEST_VALUE_COLUMN, (width or 999) // 3)
        for value, findings in values.items():
            where = first_few(dict.fromkeys(file_and_line(project, item.site) for item in findings))
            label = Span(f"  {printable(value):{column}}  ", "cyan")
            yield from paragraph(label, Span(where + _traits(findings)), width)
        yield BLANK


def sites_with_traces(project: ProjectReport, width: int | None) -> Iterator[Line]:
    for kind, values in _by_kind_and_value(project.findings):
        for value, findings in values.items():
            yield Span(f"{printable(kind)} ", "bold"), Span(printable(value), "bold cyan")
            for item in findings:
                site = Span(position(project, item.site) + _traits([item]))
                yield from paragraph(Span("  "), site, width)
                yield from trace(project, item.trace, "    = ", width)
            yield BLANK


def _by_kind_and_value(
    findings: Iterable[Finding],
) -> Iterator[tuple[str, dict[str, list[Finding]]]]:
    kinds: dict[str, dict[str, list[Finding]]] = {kind: {} for kind in KINDS}
    for item in sorted(findings, key=lambda item: item.value):
        kinds.setdefault(item.kind, {}).setdefault(item.value, []).append(item)
    return ((kind, values) for kind, values in kinds.items() if values)


def _traits(findings: Iterable[Finding]) -> str:
    """` (required)`, ` (default "8000")`: whatever holds at any of these sites."""
    traits = dict.fromkeys(trait for item in findings for trait in _traits_of(item))
    return f" ({printable(', '.join(traits))})" if traits else ""


def _traits_of(finding: Finding) -> Iterator[str]:
    if finding.rule not in _PLAIN_RULES:
        yield finding.rule
    if finding.kind in ("clock", "random") and finding.injected:
        yield "injected"
    if finding.required:
        yield "required"
    default = redact_default(finding.value, finding.default)
    if default is not None:
        shown = default != "*" and len(default) <= _LONGEST_DEFAULT
        yield f'default "{default}"' if shown else "has a default"
