"""The variables to hand on, for the targets that take only exact names."""

import re

from portlint.commands.export.caveats import describe, some
from portlint.commands.export.needs import Needs

_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def plain_names(needs: Needs) -> tuple[list[str], list[str]]:
    """The names, and a note on what they leave out."""
    names = [each.name for each in needs.variables]
    notes = [f"Unknown: {describe(each)}." for each in needs.unknown("env")]
    if others := [name for name in names if not _PLAIN_NAME.fullmatch(name)]:
        notes.append(f"Left out: {some(others, 10)}. Add each such variable by its full name.")
    return [name for name in names if name not in others], notes
