"""Turns catalogue rows, the project's own included, into hooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, partial

from portlint.api import (
    Call,
    Found,
    Hook,
    Reference,
    Text,
    Undecided,
    Use,
    Value,
    from_rows,
    on_call,
    on_method,
    on_reference,
    result_of,
)

from ..ambient.injection import is_handed_over
from . import effects, settings
from .arguments import applies
from .rows import Row, Spec, builtin_rows, builtin_settings, listed, read_rows, refuse_duplicates

_MOST_POSITIONAL = 16
_FILE_FUNCTION = re.compile(r"(?:os|shutil)\.\w+")


class _Names:
    """The names that have rows. A row for a whole name knows better than a wider one."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.whole: set[str] = set()
        self._by_holder: dict[str, list[str]] = {}
        for name in (name for row in rows for name in row.names):
            if "*" not in name:
                self.whole.add(name)
            elif "*" not in (holder := name.rpartition(".")[0]):
                self._by_holder.setdefault(holder, []).append(name)

    def has_row(self, name: str) -> bool:
        siblings = self._by_holder.get(name.rpartition(".")[0], ())
        return name in self.whole or _matches(name, siblings)


@from_rows
def catalogue(tables: Sequence[Spec], file: str) -> Iterable[Hook]:
    own = list(read_rows(tables, file))
    refuse_duplicates(own)
    return (
        [*_builtin_hooks(), *_hooks(own, _Names([*builtin_rows(), *own]))]
        if own
        else _builtin_hooks()
    )


@cache
def _builtin_hooks() -> list[Hook]:
    return [*_hooks(builtin_rows(), _Names(builtin_rows())), *settings.hooks(builtin_settings())]


def _hooks(rows: Iterable[Row], named: _Names) -> Iterator[Hook]:
    for row in rows:
        names = [name for name in row.names if "*" not in name.rpartition(".")[0]]
        finds = any(effect in effects.FINDERS for effect, _ in row.effects)
        if finds and row.methods:
            declare = on_method(*row.methods, packages=_packages(row), given=_needed(row))
            yield declare(partial(_method_call, row, named))
        if finds and names:
            yield on_call(*_watched(names))(partial(_named_call, row, named))
        if finds and (wide := set(row.names).difference(names)):
            yield on_reference(*_watched(sorted(wide)))(partial(_calls_through, row, named))
        for effect, spec in row.effects if names else ():
            if effect == "returns" or spec.get("returned"):
                yield result_of(*_watched(names))(partial(_result, row, effect, spec))
            if "object" in spec:  # Its result is watched, so the analysis must be led to it.
                yield on_call(*_watched(names))(lambda call: ())
            if effect in ("clock", "random", "env") and "when" not in spec and "value" not in spec:
                yield on_reference(*names)(partial(_handed_over, effect, spec))
            if effect == "writes" and "position" in spec and not spec.keys() & {"when", "mode"}:
                yield from map(_handed_writer, filter(_FILE_FUNCTION.fullmatch, names))


def _watched(names: Iterable[str]) -> list[str]:
    """A hook's name has no `*` but its whole last part: `a.*Client.create` is watched as `a.*`."""
    stems = (n.partition("*")[0].rpartition(".")[0] + ".*" if "*" in n else n for n in names)
    return list(dict.fromkeys(stems))


def _matches(name: str, patterns: Iterable[str]) -> bool:
    depth = name.count(".")
    return any(each.count(".") == depth and fnmatchcase(name, each) for each in patterns)


def _packages(row: Row) -> list[str]:
    return [name.removeprefix("npm:").partition(".")[0] for name in row.of]


def _needed(row: Row) -> list[int | str]:
    """What a call must pass to write anything. A bare `save()` is a very common call."""
    (effect, spec), *others = row.effects
    if others or effect != "writes" or not spec.keys() <= {"position", "keyword", "shape"}:
        return []
    counts = range(spec["position"] + 1, _MOST_POSITIONAL) if "position" in spec else ()
    return [*counts, *listed(spec.get("keyword"))]


def _method_call(row: Row, named: _Names, call: Call) -> Iterator[Found | Undecided]:
    is_of = not row.of or any(name.startswith(tuple(row.of)) for name in call.receiver.names())
    if is_of and not named.has_row(call.name):
        yield from _find(row, call)


def _named_call(row: Row, named: _Names, call: Call) -> Iterator[Found | Undecided]:
    name = call.name
    if name in row.names or (name not in named.whole and _matches(name, row.names)):
        yield from _find(row, call)


def _calls_through(row: Row, named: _Names, reference: Reference) -> Iterator[Found | Undecided]:
    """For `stripe.*.create`: each call at the end of `stripe.Customer`'s chain of attributes."""
    for call in _chained_calls(reference.uses()):
        if _matches(call.name, row.names) and not named.has_row(call.name):
            for found in _find(row, call):
                yield (
                    found._replace(at=found.at or call.site) if isinstance(found, Found) else found
                )


def _chained_calls(uses: Iterable[Use]) -> Iterator[Call]:
    chained = (each for use in uses for each in use.onward(lambda u: u.kind == "receiver"))
    return (use.call for use in chained if use.kind == "called" and use.call)


def _find(row: Row, call: Call) -> Iterator[Found | Undecided]:
    if not (row.exceptions and call.spelling.endswith(tuple(row.exceptions))):
        yield from effects.find(call, row.effects)


def _result(row: Row, effect: str, spec: Spec, call: Call) -> list[Text | Value | None] | None:
    is_named = call.name in row.names or _matches(call.name, row.names)
    if is_named and applies(call, spec) is not None:
        return effects.result(call, effect, spec) or None
    return None


def _handed_over(effect: str, spec: Spec, reference: Reference) -> Iterator[Found]:
    if effect != "env":
        # `converter = time.gmtime` will be given a time; `default=localdate` will not.
        if is_handed_over(reference) and ("unless" not in spec or _is_a_default(reference)):
            yield effects.ambient(effect, spec, reference.name, injected=True)
    elif "default" not in spec and reference.escapes:
        yield Found("env", "env.dynamic", "*")


def _handed_writer(name: str) -> Hook:
    @on_reference(name)
    def handed_writer(reference: Reference) -> Iterator[Found]:
        """A library that is given `shutil.copyfile` calls it, with what it was given beside it."""
        if reference.escapes:
            yield Found("writes", "fs.dynamic", "*", is_lost=True)

    return handed_writer


def _is_a_default(reference: Reference) -> bool:
    return any(
        use.kind in ("default", "fallback") or (use.kind == "argument" and use.name)
        for use in reference.uses()
    )
