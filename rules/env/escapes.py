"""The environment, handed to code that cannot be followed: that may read any variable."""

import re
from collections.abc import Iterator

from portlint.api import Escape, Found, Use, on_escape

from . import node_schemas
from .environment import MAPPINGS, STARTS_A_CHILD, asked_for, is_output, is_repackaged
from .node import ENVIRONMENT
from .reads import read

_FOR_A_CHILD = re.compile(r"(?i)(?:\w+_)?(?:env|environ|environment|envs|env_vars)")
_THE_ENVIRONMENT_ITSELF = re.compile(
    r"^(?:(?:os\.)?environ|process\.env)\b|^env\.update$|patch\.dict$"
)
_MAY_START_A_CHILD = re.compile(
    r"(?i)proc|launch|shell|command|container|(?:\b|_)(?:run|call|sh)\b"
)
_ONLY_LOOKS = re.compile(
    r"len|isinstance|id|type|bool|any|all|set|frozenset|iter|(?:has|get)attr|.*\.join"
)


@on_escape(*MAPPINGS, ENVIRONMENT)
def escaped_environment(escape: Escape) -> Iterator[Found]:
    if keys := asked_for(escape.use):
        if escape.use.position is not None:  # Keywords may only hold it, under `env`.
            yield from read(keys, at=escape.use.site)
    elif not (_is_for_a_child(escape) or _is_understood(escape.use)):
        yield Found("env", "env.dynamic", "*", at=escape.use.site, is_lost=True)


@on_escape("os.getenv", "os.environ.get")
def stored_reader(escape: Escape) -> Iterator[Found]:
    """As in a template's globals. A row reports one that is passed to outside code."""
    if escape.use.call is None or escape.use.call.callee.is_first_party:
        yield Found("env", "env.dynamic", "*", at=escape.use.site, is_lost=True)


def _is_for_a_child(escape: Escape) -> bool:
    """A copy under a name such as `env` is made for one, whatever starts it."""
    call = escape.use.call
    callee = f"{call.name} {call.spelling}" if call else ""
    is_likely = escape.is_copy or _MAY_START_A_CHILD.search(callee)
    return bool(
        STARTS_A_CHILD.search(callee) or (is_likely and _FOR_A_CHILD.fullmatch(escape.use.name))
    )


def _is_understood(use: Use) -> bool:
    """It is put back, written out, or read by names that are in sight."""
    holder = use.call.spelling if use.call else f"{use.holder}.{use.name}"
    if _THE_ENVIRONMENT_ITSELF.search(holder) or _ONLY_LOOKS.fullmatch(holder):
        return True
    if use.call and use.name == "environ" and use.call.name.startswith("starlette."):
        return True
    return any(node_schemas.variables_checked_by(use)) or is_output(use) or is_repackaged(use)
