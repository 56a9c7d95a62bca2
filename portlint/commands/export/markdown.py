"""A configuration reference: a new page, or the marked part of an existing one."""

import re
from collections.abc import Iterable, Iterator, Sequence

from portlint.commands.confine.needs import Host, Needs, Variable, Write
from portlint.commands.export.caveats import (
    Export,
    blind_spots,
    describe,
    some,
    without_line_numbers,
)
from portlint.commands.export.grouping import grouped
from portlint.commands.export.target import Target
from portlint.contract import POLICY_KINDS, Policy
from portlint.model.errors import PortlintError
from portlint.report.markdown import code, prose
from portlint.report.safe import without_ci_commands

_START, _END = "<!-- portlint:start -->", "<!-- portlint:end -->"
_MARKER = re.compile(r"^ {0,3}<!--\s*portlint:(start|end)\s*-->[ \t]*$", re.MULTILINE)
_UNMARKED = re.compile(
    r"^Written by `portlint export markdown`\.\n"
    r"(?:\n## (?:Environment variables|Hosts|Writes|Clock and randomness|What this page may lack)\n"
    r"\n(?:(?:\| .*|None declared\."
    r"|- (?:`\w+`|Unknown|Added|Widened|Left out|Not analysed):.*)\n)+)+",
    re.MULTILINE,
)
"""What an export without markers wrote, up to the first line that a person added."""
_MODES = {"none": "not used", "injected": "injected", "system": "taken from the system"}
_COLUMNS = ("Name", "Type", "Default", "Required", "Description")


def render(needs: Needs, target: Target) -> Export:
    return Export(f"# Configuration of {prose(target.name)}\n\n{_marked(needs)}\n")


def update(text: str, needs: Needs, target: Target) -> str:
    """Fills what lies between the markers. A page that has none gets them at its end."""
    markers = list(_MARKER.finditer(text))
    if [each[1] for each in markers] == ["start", "end"]:
        return text[: markers[0].start()] + _marked(needs) + text[markers[1].end() :]
    if markers:
        raise PortlintError(f"expected one `{_START}`, and then one `{_END}`")
    if earlier := _UNMARKED.search(text):
        return f"{text[: earlier.start()]}{_marked(needs)}\n{text[earlier.end() :]}"
    gap = "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
    return f"{text}{gap}{_marked(needs)}\n"


def _marked(needs: Needs) -> str:
    caveats = [f"Unknown: {describe(each)}." for each in needs.unknowns]
    caveats += blind_spots(needs, "env", "hosts", "writes")
    lines = [
        _START,
        "<!-- Written by `portlint export markdown`, which replaces any edit made here. -->",
        *_variables(needs),
        *_table("## Hosts", ("Host", "Reason", "Used in"), map(_host, needs.hosts)),
        *_table("## Writes", ("Path", "Kind", "Reason", "Written in"), map(_write, needs.writes)),
        *("", "## Clock and randomness", ""),
        *(f"- `{kind}`: {_policy(needs.contract.policy(kind))}" for kind in POLICY_KINDS),
        *("", "## What this page may lack", ""),
        *(f"- {prose(without_line_numbers(caveat))}" for caveat in caveats),
        *("", _END),
    ]
    return without_ci_commands("\n".join(lines))


def _variables(needs: Needs) -> Iterator[str]:
    groups, title = grouped(needs), "## Environment variables"
    if len(groups) < 2:
        yield from _table(title, _COLUMNS, (_variable(v) for vs in groups.values() for v in vs))
        return
    yield from ("", title)
    for heading, variables in groups.items():
        yield from _table(f"### {prose(heading)}", _COLUMNS, map(_variable, variables))


def _variable(each: Variable) -> Sequence[str]:
    defaults = ("not known" if value == "*" else code(value or '""') for value in each.defaults)
    kind = ", ".join(map(code, each.choices)) or each.type or ""
    condition = each.required_if and f"with {', '.join(map(code, each.required_if))}"
    return (
        code(each.name),
        kind,
        ", ".join([*defaults, *["secret"] * each.secret]),
        "yes" if each.required else condition or "no",
        prose(" ".join(filter(None, [each.description, each.reason]))),
    )


def _host(each: Host) -> Sequence[str]:
    return code(each.name), *_why_and_where(each)


def _write(each: Write) -> Sequence[str]:
    kind = "folder" if each.is_folder else "file"
    if each.has_database:
        kind = "folder with a database" if each.is_folder else "database, which needs its folder"
    kind += ", persistent" * bool(each.persistent)
    return code(each.path), kind, *_why_and_where(each)


def _why_and_where(each: Host | Write) -> tuple[str, str]:
    files = dict.fromkeys(place.rpartition(":")[0] for place in each.places)
    return prose(each.reason or ""), prose(some([*files], 2))


def _policy(policy: Policy) -> str:
    providers = [entry.label for entry in policy.providers or ()]
    return _MODES[policy.mode] + (f", from {prose(some(providers, 10))}" if providers else "")


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    body = [_row(cells) for cells in rows]
    table = [_row(headings), _row(["---"] * len(headings)), *body] if body else ["None declared."]
    return ["", title, "", *table]


def _row(cells: Sequence[str]) -> str:
    # A bar ends a cell even inside a code span.
    escaped = (cell.replace("\\|", "|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"
