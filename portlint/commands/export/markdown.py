"""A configuration reference."""

from collections.abc import Iterable, Sequence

from portlint.commands.confine.needs import Host, Needs, Variable, Write
from portlint.commands.export.caveats import Export, blind_spots, describe, some
from portlint.commands.export.target import Target
from portlint.contract import POLICY_KINDS, Policy
from portlint.report.markdown import code, prose
from portlint.report.safe import without_ci_commands

_MODES = {"none": "not used", "injected": "injected", "system": "taken from the system"}


def render(needs: Needs, target: Target) -> Export:
    caveats = [f"Unknown: {describe(each)}." for each in needs.unknowns]
    caveats += blind_spots(needs, "env", "hosts", "writes")
    lines = [
        f"# Configuration of {prose(target.name)}",
        "",
        "Written by `portlint export markdown`.",
        *_table(
            "Environment variables",
            ("Name", "Required", "Default", "Reason", "Read at"),
            map(_variable, needs.variables),
        ),
        *_table("Hosts", ("Host", "Reason", "Used at"), map(_host, needs.hosts)),
        *_table("Writes", ("Path", "Kind", "Reason", "Written at"), map(_write, needs.writes)),
        *("", "## Clock and randomness", ""),
        *(f"- `{kind}`: {_policy(needs.contract.policy(kind))}" for kind in POLICY_KINDS),
        *("", "## What this page may lack", ""),
        *(f"- {prose(caveat)}" for caveat in caveats),
    ]
    return Export(without_ci_commands("\n".join(lines) + "\n"))


def _variable(each: Variable) -> Sequence[str]:
    defaults = ("not known" if value == "*" else code(value or '""') for value in each.defaults)
    default = ", ".join([*defaults, *["secret"] * each.secret])
    return code(each.name), "yes" if each.required else "no", default, *_why_and_where(each)


def _host(each: Host) -> Sequence[str]:
    return code(each.name), *_why_and_where(each)


def _write(each: Write) -> Sequence[str]:
    kind = "folder" if each.is_folder else "file"
    if each.has_database:
        kind = "folder with a database" if each.is_folder else "database, which needs its folder"
    kind += ", persistent" * bool(each.persistent)
    return code(each.path), kind, *_why_and_where(each)


def _why_and_where(each: Variable | Host | Write) -> tuple[str, str]:
    return prose(each.reason or ""), prose(some(each.places, 2))


def _policy(policy: Policy) -> str:
    providers = [entry.label for entry in policy.providers or ()]
    return _MODES[policy.mode] + (f", from {prose(some(providers, 10))}" if providers else "")


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    body = [_row(cells) for cells in rows]
    table = [_row(headings), _row(["---"] * len(headings)), *body] if body else ["None declared."]
    return ["", f"## {title}", "", *table]


def _row(cells: Sequence[str]) -> str:
    # A bar ends a cell even inside a code span.
    escaped = (cell.replace("\\|", "|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"
