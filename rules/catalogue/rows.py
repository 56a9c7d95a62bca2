"""Reads and checks catalogue rows. docs/catalogue.md describes the format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from portlint.api import PortlintError

Spec = Mapping[str, Any]

_ARGUMENT = {"position": int, "keyword": (str, list), "index": int, "key": (str, list)}
_CONDITIONS = {"unless": (dict, list), "when": dict}
_SOURCE = _ARGUMENT | _CONDITIONS | dict.fromkeys(("value", "default", "omitted", "format"), str)
_EFFECTS: dict[str, Mapping[str, Any]] = {
    "env": _SOURCE | {"fallback": dict, "required": bool, "returned": bool, "connects": bool},
    "connects": _SOURCE | {"url": bool, "setting": str, "base": dict},
    "listens": _SOURCE,
    "writes": _SOURCE | {"mode": dict, "shape": str, "extension": str},
    "clock": _CONDITIONS | {"monotonic": bool},
    "random": _CONDITIONS,
    "returns": _SOURCE | {"object": str, "path": bool},
}
_NESTED: dict[str, Mapping[str, Any]] = {
    "unless": _ARGUMENT | {"is": list},
    "fallback": _ARGUMENT,
    "base": _ARGUMENT,
    "when": _ARGUMENT | {"is": list},
    "mode": _ARGUMENT | {"default": str},
}
_ROW = dict.fromkeys(("name", "method", "of", "except"), (str, list)) | {
    "example": str,
    "language": str,
}
_NEEDS_A_SOURCE = ("env", "connects", "listens", "writes", "returns")
_BRACES = re.compile(r"\{([^{}]*)\}")
_NAME = re.compile(r"(?:[\w$@#:/*-]+(?:\(\))*(?:\.|$))+(?<!\.)")
_SHAPES = ("file", "folder", "database")


class Row(NamedTuple):
    names: Sequence[str]
    methods: Sequence[str]
    of: Sequence[str]
    """A method counts only on what comes from these outside names, if any are given."""
    exceptions: Sequence[str]
    """Nor does it count where the call's spelling ends with one of these."""
    effects: Sequence[tuple[str, Spec]]
    example: str
    language: str
    where: str


@cache
def builtin_rows() -> list[Row]:
    import tomli

    return [
        row
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for row in read_rows(tomli.loads(path.read_text("utf-8"))["call"], path.name)
    ]


def read_rows(tables: Sequence[Spec], file: str) -> Iterator[Row]:
    for number, table in enumerate(tables, 1):
        where = f"{file}: call {number}"
        _check(table, _ROW | dict.fromkeys(_EFFECTS, (dict, list, bool)), where)
        names = [name for pattern in listed(table.get("name")) for name in expand(pattern)]
        methods = listed(table.get("method"))
        if bool(names) == bool(methods):
            raise PortlintError(f"{where}: give either `name` or `method`")
        _check_names(names, methods, "of" in table, where)
        where += f" ({(names or methods)[0]})"
        effects = [
            (effect, _effect(effect, spec, f"{where}: `{effect}`"))
            for effect in _EFFECTS
            for spec in listed(table.get(effect))
        ]
        if not effects:
            raise PortlintError(f"{where}: give one of {', '.join(_EFFECTS)}")
        if methods and any(effect == "returns" or spec.get("returned") for effect, spec in effects):
            raise PortlintError(f"{where}: to say what a call returns, the row needs a `name`")
        example, language = table.get("example", ""), table.get("language", "python")
        of, exceptions = listed(table.get("of")), listed(table.get("except"))
        yield Row(names, methods, of, exceptions, effects, example, language, where)


def refuse_duplicates(rows: Sequence[Row]) -> None:
    seen: dict[tuple[str, ...], Row] = {}
    for row in rows:
        for identity in [(n,) for n in row.names] + [(*row.of, f".{m}") for m in row.methods]:
            if identity in seen:
                raise PortlintError(
                    f"{row.where}: `{identity[-1]}` is also in {seen[identity].where}"
                )
            seen[identity] = row


def expand(pattern: str) -> list[str]:
    """`a.{b,c}` is `a.b` and `a.c`."""
    names = [""]
    for index, part in enumerate(_BRACES.split(pattern)):
        endings = part.split(",") if index % 2 else [part]
        names = [name + ending.strip() for name in names for ending in endings]
    return names


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, False) else [value]


def _check_names(names: Sequence[str], methods: Sequence[str], has_of: bool, where: str) -> None:
    """A name that can match nothing would leave the check green for no reason."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise PortlintError(f"{where}: `{name}` is not a dotted name")
    for method in methods:
        if not method.replace("$", "_").isidentifier():
            raise PortlintError(f"{where}: `{method}` is not a method's name")
    if has_of and not methods:
        raise PortlintError(f"{where}: `of` goes with `method`")


def _effect(effect: str, spec: Any, where: str) -> Spec:
    spec = {} if spec is True else spec
    _check(spec, _EFFECTS[effect], where)
    for key, allowed in _NESTED.items():
        for inner in listed(spec.get(key)):
            _check(inner, allowed, f"{where}: `{key}`")
            if not inner.keys() & {"position", "keyword"}:
                raise PortlintError(f"{where}: `{key}`: give `position` or `keyword`")
    if "{}" not in spec.get("format", "{}"):
        raise PortlintError(f"{where}: `format` needs `{{}}` where the value goes")
    if effect in _NEEDS_A_SOURCE and not spec.keys() & {"position", "keyword", "value", "object"}:
        raise PortlintError(f"{where}: give `position`, `keyword` or `value`")
    if spec.get("shape", "file") not in _SHAPES:
        raise PortlintError(f"{where}: `shape` must be one of {', '.join(_SHAPES)}")
    return spec  # type: ignore[no-any-return]


def _check(table: Any, allowed: Mapping[str, Any], where: str) -> None:
    if not isinstance(table, Mapping):
        raise PortlintError(f"{where}: expected a table, not {table!r}")
    for key, value in table.items():
        if key not in allowed:
            close = "".join(f"; did you mean `{c}`?" for c in get_close_matches(key, allowed, 1))
            raise PortlintError(f"{where}: unknown key `{key}`{close}")
        if not isinstance(value, allowed[key]) or not _is_sensible(key, value):
            raise PortlintError(f"{where}: `{key}` cannot be {value!r}")


def _is_sensible(key: str, value: Any) -> bool:
    if key in ("position", "index"):
        return type(value) is int and value >= 0
    holds_names = key in ("name", "method", "of", "except", "keyword", "key")
    return not holds_names or all(isinstance(each, str) for each in listed(value))
