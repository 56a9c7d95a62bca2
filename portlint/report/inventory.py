"""Lists findings by kind and value: briefly for `scan`, site by site for `why`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from portlint.model.records import Finding, Step
from portlint.model.results import ProjectReport
from portlint.model.secrecy import shown_default
from portlint.model.spelling import counted, first_few
from portlint.report.blocks import trace
from portlint.report.layout import BLANK, Line, Span, paragraph
from portlint.report.paths import file_and_line, from_cwd, position
from portlint.report.problems import cause_apart
from portlint.report.safe import printable
from portlint.report.wording import CAUSES

_WIDEST_VALUE_COLUMN = 36
_LONGEST_DEFAULT = 40
# The rule that each kind's plain findings carry; any other rule is worth naming.
_PLAIN_RULES = {
    *("env.static", "net.literal", "net.port", "fs.write", "program.run"),
    *("cloud.service", "clock.now", "random.call"),
}
_SECTIONS = ("env", "hosts", "cloud", "links", "ports", "writes", "programs", "clock", "random")
_AMBIENT = ("clock", "random")


def inventory(project: ProjectReport, width: int | None) -> Iterator[Line]:
    for kind, values in _by_kind_and_value(project.findings):
        sites = sum(map(len, values.values()))
        totals = f": {counted(len(values), 'value')} at {counted(sites, 'site')}"
        yield Span(printable(kind), "bold"), Span(totals)
        column = min(max(map(len, values)), _WIDEST_VALUE_COLUMN, (width or 999) // 3)
        for value, findings in values.items():
            where = first_few(dict.fromkeys(file_and_line(project, item.site) for item in findings))
            label = Span(f"  {printable(value):{column}}  ", "cyan")
            yield from paragraph(label, Span(where + traits(findings)), width)
        yield BLANK


def sites_of_values(project: ProjectReport, width: int | None) -> Iterator[Line]:
    for kind, values in _by_kind_and_value(project.findings):
        if kind in _AMBIENT:
            calls = [item for item in project.findings if item.kind == kind]
            yield from _calls_by_file(project, kind, calls, width)
            continue
        for value, findings in values.items():
            yield Span(f"{printable(kind)} ", "bold"), Span(printable(value), "bold cyan")
            for text in dict.fromkeys(filter(None, (item.description for item in findings))):
                yield from paragraph(Span("  "), Span(printable(text)), width)
            for item in findings:
                yield from _site(project, item, "", width)
            yield BLANK


def blind_spots(project: ProjectReport, width: int | None) -> Iterator[Line]:
    """The findings are already in order, with those of one cause together."""
    for (kind, cause), group in groupby(project.findings, lambda item: (item.kind, item.cause)):
        findings = list(group)
        sites = counted(len({item.site for item in findings}), "site")
        heading = "nothing is known of these"
        if cause:
            heading = f"{position(project, cause.site)}: {CAUSES[cause.kind]} ({sites})"
        yield from paragraph(Span(f"{kind} ", "bold"), Span(heading, "bold cyan"), width)
        for item in findings:
            line = f"{position(project, item.site)} {printable(item.value)}"
            yield from paragraph(Span("  "), Span(line), width)
        yield BLANK


def _calls_by_file(
    project: ProjectReport, kind: str, findings: list[Finding], width: int | None
) -> Iterator[Line]:
    """A list of work for moving to injection: the direct calls, the busiest file first."""
    files: defaultdict[str, list[Finding]] = defaultdict(list)
    for item in findings:
        if not item.injected:
            files[item.site.file].append(item)
    groups = [
        (f"{from_cwd(project, file)}: {counted(len(calls), 'direct call')}", calls)
        for file, calls in sorted(files.items(), key=lambda each: -len(each[1]))
    ]
    if points := [item for item in findings if item.injected]:
        groups.append((f"already injected: {counted(len(points), 'site')}", points))
    for heading, items in groups:
        yield from paragraph(Span(f"{kind} ", "bold"), Span(printable(heading), "bold cyan"), width)
        for item in items:
            wrapper = f", returned by `{item.default}`" if item.default else ""
            yield from _site(project, item, printable(f" {item.value}{wrapper}"), width)
        yield BLANK


def _site(project: ProjectReport, item: Finding, label: str, width: int | None) -> Iterator[Line]:
    site = Span(position(project, item.site) + label + traits([item]))
    yield from paragraph(Span("  "), site, width)
    cause = cause_apart(item)
    steps = [Step(cause.site, CAUSES[cause.kind])] if cause else []
    yield from trace(project, [*steps, *item.trace], "    = ", width)


def _by_kind_and_value(
    findings: Iterable[Finding],
) -> Iterator[tuple[str, dict[str, list[Finding]]]]:
    kinds: dict[str, dict[str, list[Finding]]] = {kind: {} for kind in _SECTIONS}
    for item in sorted(findings, key=lambda item: item.value):
        kinds.setdefault(_section(item), {}).setdefault(item.value, []).append(item)
    return ((kind, values) for kind, values in kinds.items() if values)


def _section(finding: Finding) -> str:
    """Only what the program may connect to is listed under "hosts"."""
    if finding.rule == "net.port":
        return "ports"
    return "links" if finding.contact == "link" else finding.kind


def traits(findings: Iterable[Finding]) -> str:
    """` (required)`, ` (default "8000")`: whatever holds at any of these sites."""
    held = dict.fromkeys(trait for item in findings for trait in _traits_of(item))
    return f" ({printable(', '.join(held))})" if held else ""


def _traits_of(finding: Finding) -> Iterator[str]:
    if finding.rule not in _PLAIN_RULES:
        yield finding.rule
    if finding.dev:
        yield "dev"
    if finding.kind in _AMBIENT:
        yield from ["injected"] if finding.injected else []
        return
    if finding.type not in (None, "text"):
        yield str(finding.type)
    if finding.choices:
        yield f"one of {' | '.join(finding.choices)}"
    if finding.required:
        yield "required"
    elif finding.required_if:
        yield f"required with {' and '.join(finding.required_if)}"
    default = shown_default(finding.value, finding.default)
    if default is not None:
        shown = default != "*" and len(default) <= _LONGEST_DEFAULT
        yield f'default "{default}"' if shown else "has a default"
