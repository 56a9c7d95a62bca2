"""What an export had to widen or could not know, in words."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from portlint.commands.export.needs import Needs, Unknown
from portlint.commands.export.unanalysed import scripts_and_configs
from portlint.model.spelling import first_few
from portlint.report.safe import printable

_WIDTH = 98
_UNKNOWN = {
    "env": "variables are read whose names are not known",
    "hosts": "a destination is not known",
    "writes": "a path is written that is not known",
}


def some(items: Sequence[str], most: int = 3) -> str:
    """The first few, in backticks."""
    return first_few((f"`{item}`" for item in items), most)


def describe(unknown: Unknown) -> str:
    what = f"a destination comes from `{unknown.variable}`"
    return f"{what if unknown.variable else _UNKNOWN[unknown.kind]} ({some(unknown.places)})"


def blind_spots(needs: Needs, *kinds: str) -> Iterator[str]:
    """What every export of these kinds must admit."""
    for kind in kinds:
        if added := [value for each, value in needs.additions if each == kind]:
            yield f"Added: {some(added, 10)}, which the code uses though the contract has no entry."
    if needs.unread:
        yield f"Not analysed, being unreadable: {some(needs.unread, 10)}."
    if files := scripts_and_configs(needs.project):
        yield f"Not analysed: shell scripts and server configuration ({some(files, 10)})."
    if excludes := needs.project.settings.excludes.lines:
        yield f"Not analysed: what the settings exclude ({some(excludes, 10)})."
    yield from (f"Not analysed: {remark}." for remark in needs.project.files.remarks)
    yield "Not analysed: dependencies and child processes. Declare their needs as `external`."


def comment(text: str, indent: str = "") -> str:
    """`text` as `#` lines that nothing in it can leave."""
    lines = textwrap.wrap(
        printable(text),
        _WIDTH,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    # In a systemd unit, a backslash at the end of a line would join the next to it.
    return "".join(f"# {line}{'.' if line.endswith(chr(92)) else ''}\n" for line in lines)


def header(target: str, purpose: str, caveats: Iterable[str]) -> str:
    """The comment that opens an export."""
    bullets = "".join(comment(f"- {caveat}", "  ") for caveat in dict.fromkeys(caveats))
    return comment(f"Written by `portlint export {target}`. {purpose}") + "#\n" + bullets
