"""Applies the rows of programs.toml to a command."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from posixpath import basename, join
from typing import Any, Literal, NamedTuple

from portlint.deployment.syntax.ini import Setting
from portlint.deployment.syntax.words import alternatives
from portlint.model.deployment import Command
from portlint.model.records import Site, Trait

Row = Mapping[str, Any]
_Kind = Literal["hosts", "writes", "listens"]
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OPERANDS = {"all": slice(None), "first": slice(1), "rest": slice(1, None), "last": slice(-1, None)}
_URL = re.compile(r"[a-z][\w+]*://")
# An operand that has no scheme: a variable, `db:5432`, `example.org/a`, or `git@host:a`.
_ADDRESS = re.compile(r"[$*].*|(?:\w+@)?(?:localhost|[\w-]+(?=[:/])|[\w.-]+\.\w+)(?:[:/].*)?")
_STREAMS = ("", "-", "none", "auto", "syslog")


class Effect(NamedTuple):
    kind: _Kind
    value: str
    site: Site
    shape: Literal["file", "folder", "database"] = "file"
    note: str = ""
    """Why it happens, where the line does not show that."""
    is_adjustment: bool = False
    variables: Sequence[str] = ()
    """Those that take the place of this default."""
    traits: tuple[Trait, ...] = ()


class Wrapped(NamedTuple):
    words: tuple[str, ...]
    assignments: tuple[str, ...]
    supplies: bool
    """The wrapper fetches variables for it."""


@cache
def rows() -> Mapping[str, list[Row]]:
    import tomli

    return tomli.loads(Path(__file__).with_name("programs.toml").read_text("utf-8"))


def is_listed(program: str) -> bool:
    names = (_listed(row["name"]) for row in (*rows()["wrapper"], *rows()["program"]))
    return any(name.split()[0] == program for each in names for name in each)


def unwrap(words: Sequence[str]) -> Wrapped | None:
    """The command that `gosu app …` or `uv run …` goes on to run."""
    spelled = [basename(words[0]), *words[1:]]
    for row in rows()["wrapper"]:
        for name in map(str.split, row["name"]):
            options = spelled[len(name) :][:1]
            if spelled[: len(name)] == name and {*options}.isdisjoint(row.get("unless", ())):
                return _wrapped(row, list(words[len(name) :]))
    return None


def _wrapped(row: Row, rest: list[str]) -> Wrapped:
    assignments, wanted = [], row.get("operands", 0)
    while rest and (wanted or rest[0].startswith("-") or _ASSIGNMENT.match(rest[0])):
        word = rest.pop(0)
        if _ASSIGNMENT.match(word):
            assignments.append(word)
        elif word == "--":
            break
        elif word in row.get("valued", ()):
            del rest[:1]
        elif not word.startswith("-"):
            wanted -= 1
    # In `env $(cat .env) node app.js`, the unknown word is a list of variables.
    has_unknown = row.get("assigns", False) and rest[:1] == ["*"] and bool(rest[1:])
    words = rest[1:] if has_unknown else rest
    return Wrapped(tuple(words), tuple(assignments), has_unknown or row.get("supplies", False))


def effects(
    command: Command, settings: Sequence[Setting], is_in_code: Callable[[str], bool]
) -> Iterator[Effect]:
    """What a program writes and connects to, given its arguments and its configuration file."""
    name, *arguments = command.words
    for row in (each for each in rows()["program"] if basename(name) in _listed(each["name"])):
        if row.get("bundles"):
            command = command._replace(words=(name, *_unbundled(arguments, row.get("valued", ()))))
        flags = {each.partition("=")[0] for each in command.words[1:]}
        is_wanted = "when" not in row or not flags.isdisjoint(row["when"])
        if not is_wanted or not flags.isdisjoint(row.get("unless", ())):
            continue
        if not any(map(is_in_code, row.get("unless-in-code", ()))):
            for spec in _listed(row.get("writes", [])):
                yield from _effects("writes", row, spec, command, settings)
            for spec in _listed(row.get("connects", [])):
                yield from _effects("hosts", row, spec, command, settings)
            for spec in _listed(row.get("listens", [])):
                yield from _listeners(row, spec, command, settings)
            for spec in _listed(row.get("adjusts", [])):
                for each in _effects("writes", row, spec, command, settings):
                    yield each._replace(is_adjustment=True)


def _listeners(
    row: Row, spec: Row, command: Command, settings: Sequence[Setting]
) -> Iterator[Effect]:
    """Each as `host`, `host:port` or `port`, with its variables left for the deployment to fill."""
    given = [(each, command.site) for each in option(command.words[1:], *spec.get("option", ()))]
    if "operands" in spec:
        given += ((each, command.site) for each in operands(command.words[1:])[:1])
    given = given or [(s.value, s.site) for s in settings if s.key in spec.get("setting", ())]
    port = "".join(f":{each}" for each in option(command.words[1:], "--port")[-1:])
    for address, site in given:
        is_a_port = address.isdecimal()
        yield Effect(
            "listens", f"{spec['default']}:{address}" if is_a_port else address + port, site
        )
    if not given:
        variables = spec.get("variables", ())
        note = "This is its default."
        yield Effect(
            "listens", spec["default"] + port, command.site, "file", note, False, variables
        )


def _effects(
    kind: _Kind,
    row: Row,
    spec: Row,
    command: Command,
    settings: Sequence[Setting],
) -> Iterator[Effect]:
    name, *arguments = command.words
    names = spec.get("option", ())
    given = option(arguments, *names)
    given += _listed(spec.get("value", []))
    plain = operands(arguments, row.get("valued", ()))
    if "operands" in spec:
        given += plain[_OPERANDS[spec["operands"]]]
    if "urls" in spec:
        given += (each for word in arguments for each in alternatives(word) if _URL.match(each))
    if "addresses" in spec:
        given += _addresses(arguments, plain)[_OPERANDS[spec["addresses"]]]
    if "into" in spec and plain[1:] and basename(plain[-1]) in ("", "."):
        given = [join(plain[-1], basename(each)) for each in plain[:-1]]
    found = [(value, command.site) for value in given]
    own = (each for each in settings if each.key.lower() in spec.get("setting", ()))
    found = found or [(each.value.strip("\"'"), each.site) for each in own]
    shape, prefix = spec.get("shape", "file"), spec.get("prefix", "")
    for written, site in found:
        for value in alternatives(written):
            is_excluded = value.lower() in _STREAMS or spec.get("not-with", "\0") in value
            if value.startswith(prefix) and not is_excluded:
                path = value.removeprefix(prefix)
                yield Effect(kind, path, site, shape, traits=_traits(name, spec, site, settings))
    if "default" in spec and not found:
        moved = [f"`{basename(name)}` writes this unless it is given `{each}`" for each in names]
        note = "".join(moved[-1:])
        traits = _traits(name, spec, command.site, settings)
        yield Effect(kind, spec["default"], command.site, shape, note, traits=traits)


def _traits(program: str, spec: Row, site: Site, settings: Sequence[Setting]) -> tuple[Trait, ...]:
    """A log with a `limit` is rotated, unless the setting of that name beside it is 0."""
    if "limit" not in spec:
        return ("made",) if basename(program) == "mkdir" else ()
    own = next((each for each in settings if each.site == site), None)
    key = (own.key if own else spec["setting"][0]) + spec["limit"]
    beside = (each for each in settings if not own or each.section == own.section)
    return () if any((each.key, each.value) == (key, "0") for each in beside) else ("renamed",)


def option(arguments: Sequence[str], *names: str) -> list[str]:
    """Each value given as `--name value` or `--name=value`."""
    parts = [part for word in arguments for part in word.split("=", word.startswith("--"))]
    return [value for name, value in pairwise(parts) if name in names]


def _addresses(arguments: Sequence[str], plain: Sequence[str]) -> list[str]:
    """What follows an unlisted long option may be its value, such as a token, and so no host."""
    doubtful = {word for before, word in pairwise(arguments) if re.fullmatch(r"--[\w-]+", before)}
    possible = [each for each in plain if _URL.match(each) or _ADDRESS.fullmatch(each)]
    sure = [each for each in possible if _URL.match(each) or each not in doubtful]
    return sure or [each for each in possible if re.match(r"[$*]|localhost|.*:\d+\b", each)][-1:]


def _unbundled(arguments: Sequence[str], valued: Sequence[str]) -> Iterator[str]:
    """`-qO-` is `-q -O -`, if `-O` takes a value."""
    for word in arguments:
        if not re.match(r"-[A-Za-z].", word):
            yield word
            continue
        for index, letter in enumerate(word[1:], 2):
            yield f"-{letter}"
            if f"-{letter}" in valued:
                yield from filter(None, [word[index:]])
                break


def operands(arguments: Sequence[str], valued: Sequence[str] = ()) -> list[str]:
    """The arguments that are neither options nor the values of those that are `valued`."""
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if not word.startswith("-") and before not in valued]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
