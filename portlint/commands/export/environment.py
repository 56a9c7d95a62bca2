"""The variables to hand on, for the targets that take only exact names."""

import re

from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.export.caveats import blind_spots, describe, some
from portlint.commands.export.target import Target, is_path
from portlint.model.errors import PortlintError
from portlint.model.secrecy import redact_default

_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def plain_variables(needs: Needs) -> tuple[list[Variable], list[str]]:
    """Those with an exact name, and notes on what they leave out."""
    notes = [f"Unknown: {describe(each)}." for each in needs.unknown("env")]
    plain = [each for each in needs.variables if _PLAIN_NAME.fullmatch(each.name)]
    if others := [each.name for each in needs.variables if each not in plain]:
        notes.append(f"Left out: {some(others, 10)}. Add each such variable by its full name.")
    return plain, [*notes, *blind_spots(needs, "env")]


def require_all_names(needs: Needs, target: Target) -> None:
    """A service that is given only the listed variables would lose the others without a word."""
    gaps = [describe(each) for each in needs.unknown("env")]
    gaps += [f"`{file}` could not be read" for file in needs.unread]
    if gaps and not target.allow_unknown:
        advice = "List them in an `assume env` comment. To go on regardless: --allow-unknown"
        raise PortlintError("\n".join(["the list of variables would not be whole", *gaps, advice]))


def pinned(needs: Needs, target: Target) -> dict[str, str]:
    """The values that the writable paths were planned for."""
    return {
        name: value
        for name, value in sorted(target.values.items())
        if value and is_path(name, value, needs) and redact_default("", value) == value
    }
