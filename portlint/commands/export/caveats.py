"""What an export had to widen or could not know, in words."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from portlint.commands.confine.needs import Needs, Unknown
from portlint.commands.export.unanalysed import scripts_and_configs
from portlint.model.spelling import first_few
from portlint.report.safe import printable

SIGNATURE = "Written by `portlint export"
_WIDTH = 98
_MOST_DANGEROUS_FIRST = (
    *("BLOCKED", "May fail", "Data", "Unknown", "Prepare", "Widened", "Narrowed", "Added"),
    *("Assumed", "Left out", ""),
)
_UNKNOWN = {
    "env": "variables are read whose names are not known",
    "hosts": "a destination is not known",
    "writes": "a path is written that is not known",
}


class Alarm(NamedTuple):
    """A way in which an export does not lock the service, or will not run it as it is."""

    heading: Literal[
        "NOT READ-ONLY", "NOT WRITABLE", "NOT MOVABLE", "NOT LIMITED", "NOT KEPT", "NOT CREATED"
    ]
    detail: str


Caveat = str | Alarm


class Export(NamedTuple):
    text: str
    alarms: tuple[Alarm, ...] = ()


def some(items: Sequence[str], most: int = 3) -> str:
    """The first few, in backticks."""
    return first_few((f"`{item}`" for item in items), most)


def describe(unknown: Unknown) -> str:
    what = f"a destination comes from `{unknown.variable}`"
    return f"{what if unknown.variable else _UNKNOWN[unknown.kind]} ({some(unknown.places)})"


def without_line_numbers(text: str) -> str:
    """For a file that is kept in step with the code, and should not change with every edit."""
    return re.sub(r":\d+`", "`", text)


def blind_spots(needs: Needs, *kinds: str) -> Iterator[str]:
    """What every export of these kinds must admit."""
    for kind in kinds:
        if added := [value for each, value in needs.additions if each == kind]:
            yield f"Added: {some(added, 10)}, which the code uses though the contract has no entry."
        if marked := [value for each, value in needs.for_development if each == kind]:
            yield f"Left out: {some(marked)}, which only development or the build needs."
    if needs.unread:
        yield f"Unknown: the needs of {some(needs.unread, 10)}, which could not be read."
    if names := needs.packages:
        listed = some(names, len(names))
        yield f"Unknown: the needs of {listed}, which `portlint inspect` or a run may find."
    if "hosts" in kinds and (hosts := needs.doubtful_hosts):
        yield (
            f"Widened: {some(hosts, len(hosts))}, which the code names but is not seen to connect "
            'to. An entry with `"link": true` is left out.'
        )
    unseen = ["dependencies, whose needs `portlint update --from` learns"]
    if files := sorted({*scripts_and_configs(needs.project)} - {*needs.deployment.files}):
        unseen.append(f"scripts that no start command leads to ({some(files)})")
    if excludes := needs.project.settings.excludes.lines:
        unseen.append(f"what the settings exclude ({some(excludes, 10)})")
    unseen += (remark.partition(";")[0] for remark in needs.project.files.remarks)
    yield f"Not analysed: {'; '.join(unseen)}."


def comment(text: str, indent: str = "") -> str:
    """`text` as `#` lines that nothing in it can leave. What is in backticks stays on one line."""
    lines = textwrap.wrap(
        re.sub("`[^`]*`", lambda code: code[0].replace(" ", "\0"), printable(text)),
        _WIDTH,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    lines = [line.replace("\0", " ") for line in lines]
    # In a systemd unit, a backslash at the end of a line would join the next to it.
    return "".join(f"# {line}{'.' if line.endswith(chr(92)) else ''}\n" for line in lines)


def _rank(caveat: str) -> tuple[bool, int]:
    starts = list(map(caveat.startswith, _MOST_DANGEROUS_FIRST))
    return caveat.startswith("Not analysed"), starts.index(True)


def with_header(target: str, purpose: str, caveats: Iterable[Caveat], body: str) -> Export:
    """`body`, after a comment that gives the caveats, the most dangerous first."""
    distinct = dict.fromkeys(caveats)
    alarms = tuple(each for each in distinct if isinstance(each, Alarm))
    lines = [f"{each.heading}: {each.detail}" for each in alarms]
    lines += sorted((each for each in distinct if isinstance(each, str)), key=_rank)
    bullets = "".join(comment(f"- {line}", "  ") for line in lines)
    return Export(f"{comment(f'{SIGNATURE} {target}`. {purpose}')}#\n{bullets}{body}", alarms)
