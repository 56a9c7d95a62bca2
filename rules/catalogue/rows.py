"""Reads and checks catalogue rows. docs/catalogue.md describes the format."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from portlint.api import PortlintError

Spec = Mapping[str, Any]
Effects = Sequence[tuple[str, Spec]]

_NAMES = (str, list)
_ARGUMENT = {"position": int, "keyword": _NAMES, "index": int, "key": _NAMES}
_CONDITIONS = dict.fromkeys(("unless", "when"), (dict, list))
_SOURCE = _ARGUMENT | _CONDITIONS | dict.fromkeys(("value", "default", "omitted"), _NAMES)
_SOURCE |= {"format": str}
_EFFECTS: dict[str, Mapping[str, Any]] = {
    "env": _SOURCE | {"fallback": dict, "required": bool, "returned": bool, "connects": bool},
    "connects": _SOURCE | {"url": bool, "setting": _NAMES, "base": dict, "strip": str},
    "cloud": _SOURCE | {"after": str},
    "listens": _SOURCE,
    "binds": _SOURCE,
    "runs": _SOURCE | {"sought": bool},
    "writes": _SOURCE | {"mode": dict, "shape": str, "extension": str, "renamed": (bool, dict)},
    "clock": _CONDITIONS | {"monotonic": bool},
    "random": _CONDITIONS,
    "returns": _SOURCE | {"object": str, "path": bool},
}
_NESTED: dict[str, Mapping[str, Any]] = {
    "unless": _ARGUMENT | {"is": list, "unpacked": bool},
    "fallback": _ARGUMENT,
    "base": _ARGUMENT,
    "when": _ARGUMENT | {"is": list, "may_be": list},
    "renamed": _ARGUMENT | {"is": list, "may_be": list},
    "mode": _ARGUMENT | {"default": str},
}
_EXAMPLE = {"example": str, "language": str}
_GROUP: dict[str, Any] = dict.fromkeys(_EFFECTS, (dict, list, bool)) | {"family": _NAMES}
_GROUP |= {"include": (str, dict, list)}
_CALL = _GROUP | dict.fromkeys(("name", "method", "of", "except"), _NAMES) | _EXAMPLE
_SETTING = _GROUP | dict.fromkeys(("name", "entry", "used_by"), _NAMES)
_SETTING |= {"each": bool, "example": str}
_NEEDS_A_SOURCE = ("env", "connects", "cloud", "listens", "binds", "runs", "writes", "returns")
_SOURCES = {"position", "keyword", "value", "object", "after"}
_BRACES = re.compile(r"\{([^{}]*)\}")
_NAME = re.compile(r"(?:[\w$@#:/*-]+(?:\(\))*(?:\.|$))+(?<!\.)")
_FAMILY = re.compile(r"[\w*]*[^\W_][\w*]*", re.ASCII)
_SHAPES = ("file", "folder", "database")
_RULES = Path(__file__).parents[1]


class Row(NamedTuple):
    names: Sequence[str]
    methods: Sequence[str]
    of: Sequence[str]
    """A method counts only on what comes from these outside names, if any are given."""
    exceptions: Sequence[str]
    """Nor does it count where the call's spelling ends with one of these."""
    effects: Effects
    example: str
    language: str
    where: str


class SettingRow(NamedTuple):
    names: Sequence[str]
    entries: Sequence[str]
    """In place of names: keys that count only in a mapping."""
    used_by: Sequence[str]
    """If any, it counts only in a project that uses one of these outside names."""
    each: bool
    """The setting is a mapping, and the row is about each of its values."""
    effects: Effects
    example: str
    where: str


@cache
def builtin_files() -> dict[str, Spec]:
    import tomli

    paths = (path for folder in ("catalogue", "libraries") for path in _toml_files(folder))
    return {path.name: tomli.loads(path.read_text("utf-8")) for path in paths}


def _toml_files(folder: str) -> list[Path]:
    return sorted((_RULES / folder).glob("*.toml"))


@cache
def builtin_rows() -> list[Row]:
    files = builtin_files().items()
    return [row for file, tables in files for row in read_rows(tables.get("call", ()), file)]


@cache
def builtin_settings() -> list[SettingRow]:
    files = builtin_files().items()
    return [row for file, tables in files for row in _settings(tables.get("setting", ()), file)]


def read_rows(tables: Sequence[Spec], file: str) -> Iterator[Row]:
    for number, table in enumerate(tables, 1):
        where = f"{file}: call {number}"
        _check(table, _CALL, where)
        names, methods = expanded(table.get("name")), listed(table.get("method"))
        if bool(names) == bool(methods):
            raise PortlintError(f"{where}: give either `name` or `method`")
        _check_names(names, methods, "of" in table, where)
        where += f" ({(names or methods)[0]})"
        effects = _effects(table, where)
        if any(effect == "returns" or spec.get("returned") for effect, spec in effects) and (
            methods or any("*." in name for name in names)
        ):
            raise PortlintError(
                f"{where}: to say what a call returns, the row needs a `name` with no inner `*`"
            )
        example, language = table.get("example", ""), table.get("language", "python")
        of, exceptions = listed(table.get("of")), listed(table.get("except"))
        yield Row(names, methods, of, exceptions, effects, example, language, where)


def _settings(tables: Sequence[Spec], file: str) -> Iterator[SettingRow]:
    for number, table in enumerate(tables, 1):
        where = f"{file}: setting {number}"
        _check(table, _SETTING, where)
        names, entries = expanded(table.get("name")), expanded(table.get("entry"))
        if bool(names) == bool(entries):
            raise PortlintError(f"{where}: give either `name` or `entry`")
        where += f" ({(names or entries)[0]})"
        effects = _effects(table, where, own={"position": 0})
        used_by, each = expanded(table.get("used_by")), table.get("each", False)
        yield SettingRow(names, entries, used_by, each, effects, table.get("example", ""), where)


def _effects(table: Spec, where: str, own: Spec | None = None) -> Effects:
    """`own` is where a value comes from if its effect does not say."""
    effects = [
        (effect, _effect(effect, spec, f"{where}: `{effect}`", own))
        for effect in _EFFECTS
        for spec in listed(table.get(effect))
    ]
    if family := expanded(table.get("family")):
        for name in (each for each in family if not _FAMILY.fullmatch(each)):
            raise PortlintError(f"{where}: `family`: `{name}` is not a name, or part of one and *")
        effects.append(("family", {"value": family}))
    for included in listed(table.get("include")):
        effects += _included(included, f"{where}: `include`")
    if not effects:
        raise PortlintError(f"{where}: give one of {', '.join(_GROUP)}")
    return effects


def _included(included: Any, where: str) -> Effects:
    """A group's effects, each under the conditions of its inclusion as well as its own."""
    table = {"group": included} if isinstance(included, str) else included
    _check(table, _CONDITIONS | {"group": str}, where)
    _check_nested(table, where)
    if (name := table.get("group", "")) not in _groups():
        raise PortlintError(f"{where}: unknown group `{name}`{_closest(name, _groups())}")
    conditions = _CONDITIONS.keys() & table.keys()
    return [
        (effect, {**spec, **{k: [*listed(table[k]), *listed(spec.get(k))] for k in conditions}})
        for effect, spec in _group(name)
    ]


@cache
def _groups() -> dict[str, Spec]:
    return {n: t for tables in builtin_files().values() for n, t in tables.get("group", {}).items()}


@cache
def _group(name: str) -> Effects:
    _check(_groups()[name], _GROUP, f"group {name}")
    return _effects(_groups()[name], f"group {name}")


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


def expanded(patterns: Any) -> list[str]:
    return [name for pattern in listed(patterns) for name in expand(pattern)]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, False) else [value]


def _check_names(names: Sequence[str], methods: Sequence[str], has_of: bool, where: str) -> None:
    """A name that can match nothing would leave the check green for no reason."""
    for name in names:
        if not _NAME.fullmatch(name) or "*" in name.partition(".")[0]:
            raise PortlintError(f"{where}: `{name}` is not a dotted name")
    for method in methods:
        if not method.replace("$", "_").isidentifier():
            raise PortlintError(f"{where}: `{method}` is not a method's name")
    if has_of and not methods:
        raise PortlintError(f"{where}: `of` goes with `method`")


def _effect(effect: str, spec: Any, where: str, own: Spec | None) -> Spec:
    spec = {} if spec is True else spec
    _check(spec, _EFFECTS[effect], where)
    _check_nested(spec, where)
    if "{}" not in spec.get("format", "{}"):
        raise PortlintError(f"{where}: `format` needs `{{}}` where the value goes")
    if spec.get("shape", "file") not in _SHAPES:
        raise PortlintError(f"{where}: `shape` must be one of {', '.join(_SHAPES)}")
    if effect in _NEEDS_A_SOURCE and _SOURCES.isdisjoint(spec):
        if own is None:
            raise PortlintError(f"{where}: give `position`, `keyword` or `value`")
        return {**own, **spec}
    return spec  # type: ignore[no-any-return]


def _check_nested(spec: Spec, where: str) -> None:
    for key in sorted(_NESTED.keys() & spec.keys()):
        for inner in () if spec[key] is True else listed(spec[key]):  # `renamed = true`
            _check(inner, _NESTED[key], f"{where}: `{key}`")
            if not inner.keys() & {"position", "keyword"}:
                raise PortlintError(f"{where}: `{key}`: give `position` or `keyword`")


def _check(table: Any, allowed: Mapping[str, Any], where: str) -> None:
    if not isinstance(table, Mapping):
        raise PortlintError(f"{where}: expected a table, not {table!r}")
    for key, value in table.items():
        if key not in allowed:
            raise PortlintError(f"{where}: unknown key `{key}`{_closest(key, allowed)}")
        if not isinstance(value, allowed[key]) or not _is_sensible(value, allowed[key]):
            raise PortlintError(f"{where}: `{key}` cannot be {value!r}")


def _closest(word: str, known: Spec) -> str:
    return "".join(f"; did you mean `{each}`?" for each in get_close_matches(word, known, 1))


def _is_sensible(value: Any, kind: Any) -> bool:
    if kind is int:
        return type(value) is int and value >= 0
    return kind is not _NAMES or all(isinstance(each, str) for each in listed(value))
