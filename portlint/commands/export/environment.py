"""The variables that an export lists. None is an allow-list, so the others still arrive."""

import re

from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.export.caveats import blind_spots, describe
from portlint.commands.export.target import Target, is_path
from portlint.model.secrecy import redact_default

_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def plain_variables(needs: Needs) -> tuple[list[Variable], list[str]]:
    """Those with an exact name, and notes on why the list may not be whole."""
    notes = [f"Unknown: {describe(each)}." for each in needs.unknown("env")]
    plain = [each for each in needs.variables if _PLAIN_NAME.fullmatch(each.name)]
    return plain, [*notes, *blind_spots(needs, "env")]


def pinned(needs: Needs, target: Target) -> dict[str, str]:
    """The values that the writable paths were planned for."""
    return {
        name: value
        for name, value in sorted(target.values.items())
        if value and is_path(name, value, needs) and redact_default("", value) == value
    }
