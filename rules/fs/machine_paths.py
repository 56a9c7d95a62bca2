"""Paths on one person's machine."""

import re
from collections.abc import Iterator

from portlint.api import Found, Literal, Use, on_text

from ..net.evidence import may_be_used

_PERSONAL = re.compile(
    r"(?:/home|/Users|[A-Za-z]:[/\\]+Users)[/\\]+(?P<user>[^\W_][\w .-]*)(?:[/\\]|$)"
)
_ROUTES = re.compile(r"(?:.*\.)?(?:route|get|post|put|patch|delete|redirect|starts[wW]ith|url)")
_NOT_A_PERSON = {
    "app", "appuser", "airflow", "all users", "default", "ec2-user", "jovyan", "linuxbrew", "node",
    "public", "runner", "shared", "site", "ubuntu", "vagrant", "vscode", "www", "www-data",
}  # fmt: skip


@on_text("/home/", "/Users/", "\\Users\\")
def personal_path(literal: Literal) -> Iterator[Found]:
    for text in literal.texts():
        match = _PERSONAL.match(text.skeleton)
        if not match or match["user"].lower() in _NOT_A_PERSON or "\n" in text.skeleton:
            continue
        is_route = any(literal.uses()) and all(map(_is_not_a_path, literal.uses()))
        if not is_route and may_be_used(literal):  # A form's placeholder is only shown.
            yield Found("writes", "fs.machine-path", text.pattern.replace("\\", "/"))


def _is_not_a_path(use: Use) -> bool:
    """`/home/feed` may be a route, and a comparison opens nothing."""
    call = use.call if use.kind == "argument" else None
    return use.kind == "compared" or bool(call and _ROUTES.fullmatch(call.spelling))
