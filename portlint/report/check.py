"""The text report of a check, written for the person whose commit was refused.

What fails the check comes in full, and last. All the rest shares a fixed number of lines, and
gives way in this order: notes, the warnings' excerpts, the table of sizes, whole warnings.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from portlint.model.results import Diagnostic, ProjectReport, Report
from portlint.model.spelling import counted, first_few
from portlint.report import Detail
from portlint.report.blocks import Blocks, remarks, size_table, title
from portlint.report.layout import BLANK, Line, Span, paragraph
from portlint.report.paths import from_cwd
from portlint.report.problems import Problem, distinct_lines, problems
from portlint.report.safe import printable
from portlint.report.wording import LEVELS, fails, next_steps, verdict

_MOST_LINES = 30
_MOST_REMARKS = 6

_Placed = tuple[Blocks, Problem]


def lines(report: Report, width: int | None, detail: Detail) -> Iterator[Line]:
    if detail == "quiet":
        report = _only_what_fails(report)
    failing: list[_Placed] = []
    passing: list[_Placed] = []
    blocks = [Blocks(project, width) for project in report.projects]
    for severity in LEVELS:
        for each in blocks:
            chosen = failing if fails(each.project, severity) else passing
            chosen += [(each, problem) for problem in problems(each.project, severity)]

    closing = list(_closing(report, width))
    if detail == "all":
        yield from _spaced(each.exhaustive(problem) for each, problem in passing)
        yield from _summaries(report, width)
        yield from _spaced(each.exhaustive(problem) for each, problem in failing)
    else:
        yield from _abridged(report, passing, _MOST_LINES - len(closing), width)
        yield from _spaced(each.full(problem) for each, problem in failing)
    if report.status or detail != "quiet":
        yield from closing


def _only_what_fails(report: Report) -> Report:
    def cut(project: ProjectReport) -> ProjectReport:
        failing = tuple(item for item in project.diagnostics if fails(project, item.severity))
        # With no diagnostic to blame, as after a timeout, the remarks hold the reason.
        reasons = project.remarks if report.status and report.command_status is not None else ()
        return project._replace(diagnostics=failing, sizes={}, remarks=reasons)

    return report._replace(projects=tuple(map(cut, report.projects)))


def _abridged(report: Report, passing: list[_Placed], room: int, width: int | None) -> list[Line]:
    """The fullest account of what does not fail the check that fits the room."""
    warnings = [each for each in passing if each[1].first.severity == "warning"]
    notes = [i for _, problem in passing if problem.first.severity == "note" for i in problem.items]
    summaries = list(_summaries(report, width))
    for form in (Blocks.full, Blocks.brief):
        is_cut = bool(notes or (warnings and form is Blocks.brief))
        rest = _the_rest(notes, width) if is_cut else ()
        shown = _spaced(form(each, problem) for each, problem in warnings)
        if len(attempt := list(islice(chain(shown, summaries, rest), room + 1))) <= room:
            return attempt

    warnings = _most_useful_first(warnings)
    briefs = [[*each.brief(problem), BLANK] for each, problem in warnings[:room]]
    for most_remarks in range(_MOST_REMARKS, -1, -1):
        few = list(_few_remarks(report, most_remarks, width))
        for count in range(len(briefs), -1, -1):
            hidden = [item for _, problem in warnings[count:] for item in problem.items]
            attempt = [*chain(*briefs[:count]), *few, *_the_rest([*hidden, *notes], width)]
            if len(attempt) <= room:
                return attempt
    return attempt


def _most_useful_first(warnings: list[_Placed]) -> list[_Placed]:
    """The rules take turns, so that a common one hides no other; each starts with its widest."""
    turns: Counter[str] = Counter()

    def turn(placed: _Placed) -> int:
        turns[placed[1].first.rule] += 1
        return turns[placed[1].first.rule]

    return sorted(sorted(warnings, key=lambda each: -len(distinct_lines(each[1].items))), key=turn)


def _the_rest(hidden: Sequence[Diagnostic], width: int | None) -> Iterator[Line]:
    parts = []
    for severity in ("warning", "note"):
        if rules := Counter(item.rule for item in hidden if item.severity == severity):
            names = first_few(rule for rule, _ in rules.most_common())
            parts.append(f"{counted(rules.total(), severity)} ({names})")
    left_out = f"Not shown: {' and '.join(parts)}. " if parts else ""
    text = printable(f"{left_out}Add `--all` to see everything.")
    yield from paragraph(Span(""), Span(text, "dim"), width)
    yield BLANK


def _summaries(report: Report, width: int | None) -> Iterator[Line]:
    for project in report.projects:
        if project.sizes:
            yield title(project, project.contract or ".")
            yield from size_table(project, width)
        yield from remarks(project.remarks, width)
        if project.sizes or project.remarks:
            yield BLANK


def _few_remarks(report: Report, most: int, width: int | None) -> Iterator[Line]:
    """With no tables to stand under, each names its project if there are several."""
    every = [
        f"{from_cwd(project)}: {remark}" if report.projects[1:] else remark
        for project in report.projects
        for remark in project.remarks
    ]
    more = [counted(len(every) - most, "more remark")] if every[most:] else []
    return remarks([*every[:most], *more], width)


def _closing(report: Report, width: int | None) -> Iterator[Line]:
    style = "bold red" if report.status else "bold green"
    yield from paragraph(Span(""), Span(verdict(report), style), width)
    for step in next_steps(report):
        yield from paragraph(Span(""), Span(printable(step)), width)


def _spaced(blocks: Iterable[Iterable[Line]]) -> Iterator[Line]:
    for block in blocks:
        yield from block
        yield BLANK
