"""Paths in configuration that a library acts on, and paths on one person's machine."""

import re
from collections.abc import Iterator

from portlint.api import Found, Literal, Mapping, Use, Value, on_mapping, on_text

from .writes import Shape, paths_in, write

_PERSONAL = re.compile(
    r"(?:/home|/Users|[A-Za-z]:[/\\]+Users)[/\\]+(?P<user>[^\W_][\w .-]*)(?:[/\\]|$)"
)
_ROUTES = re.compile(r"(?:.*\.)?(?:route|get|post|put|patch|delete|redirect|starts[wW]ith|url)")
_NOT_A_PERSON = {
    "app", "appuser", "airflow", "all users", "default", "ec2-user", "jovyan", "linuxbrew", "node",
    "public", "runner", "shared", "site", "ubuntu", "vagrant", "vscode", "www", "www-data",
}  # fmt: skip
_WRITTEN_KEYS: list[tuple[str, tuple[str, ...], str, Shape]] = [
    ("filename", ("class", "()"), "Handler", "file"),
    ("NAME", ("ENGINE",), "sqlite|spatialite", "database"),
    ("LOCATION", ("BACKEND",), "filebased", "folder"),
]
"""The key that holds a path, if one of these other keys matches the pattern."""


@on_mapping("filename", "ENGINE", "LOCATION")
def configured_write(mapping: Mapping) -> Iterator[Found]:
    for key, kind_keys, pattern, shape in _WRITTEN_KEYS:
        kinds = filter(None, map(mapping.value.get, kind_keys))
        if any(_is(kind, pattern) for kind in kinds) and (path := mapping.value.get(key)):
            at = mapping.site_of(key)
            yield from (found._replace(at=at) for found in write(paths_in(path), shape))


def _is(kind: Value, pattern: str) -> bool:
    names = [*kind.literals(), *kind.names(), *(cls.name for cls in kind.classes())]
    return any(re.search(pattern, name) for name in names)


@on_text("/home/", "/Users/", "\\Users\\")
def personal_path(literal: Literal) -> Iterator[Found]:
    for text in literal.texts():
        match = _PERSONAL.match(text.skeleton)
        if not match or match["user"].lower() in _NOT_A_PERSON or "\n" in text.skeleton:
            continue
        if not all(map(_is_not_a_path, literal.uses())) or not any(literal.uses()):
            yield Found("writes", "fs.machine-path", text.pattern.replace("\\", "/"))


def _is_not_a_path(use: Use) -> bool:
    """`/home/feed` may be a route, and a comparison opens nothing."""
    call = use.call if use.kind == "argument" else None
    return use.kind == "compared" or bool(call and _ROUTES.fullmatch(call.spelling))
