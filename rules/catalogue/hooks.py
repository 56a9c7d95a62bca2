"""Turns catalogue rows, the project's own included, into hooks."""

from collections.abc import Iterator, Sequence
from functools import partial

from portlint.api import (
    Call,
    Found,
    Hook,
    Reference,
    Text,
    Undecided,
    Value,
    from_rows,
    on_call,
    on_method,
    on_reference,
    result_of,
)

from ..ambient.injection import is_handed_over
from . import effects
from .arguments import applies
from .rows import Row, Spec, builtin_rows, listed, read_rows, refuse_duplicates

_MOST_POSITIONAL = 16


@from_rows
def catalogue(tables: Sequence[Spec], file: str) -> Iterator[Hook]:
    own = list(read_rows(tables, file))
    refuse_duplicates(own)
    rows = (*builtin_rows(), *own)
    named = frozenset(name for row in rows for name in row.names)
    for row in rows:
        if any(effect in effects.FINDERS for effect, _ in row.effects):
            declare = (
                on_call(*row.names)
                if row.names
                else on_method(*row.methods, packages=_packages(row), given=_needed(row))
            )
            yield declare(partial(_find, row, named))
        for effect, spec in row.effects if row.names else ():
            if effect == "returns" or spec.get("returned"):
                yield result_of(*row.names)(partial(_result, effect, spec))
            if "object" in spec:  # Its result is watched, so the analysis must be led to it.
                yield on_call(*row.names)(lambda call: ())
            if effect in ("clock", "random", "env") and "when" not in spec and "value" not in spec:
                yield on_reference(*row.names)(partial(_handed_over, effect, spec))


def _packages(row: Row) -> list[str]:
    return [name.partition(".")[0] for name in row.of]


def _needed(row: Row) -> list[int | str]:
    """What a call must pass to write anything. A bare `save()` is a very common call."""
    (effect, spec), *others = row.effects
    if others or effect != "writes" or not spec.keys() <= {"position", "keyword", "shape"}:
        return []
    counts = range(spec["position"] + 1, _MOST_POSITIONAL) if "position" in spec else ()
    return [*counts, *listed(spec.get("keyword"))]


def _find(row: Row, named: frozenset[str], call: Call) -> Iterator[Found | Undecided]:
    if row.of and not any(name.startswith(tuple(row.of)) for name in call.receiver.names()):
        return
    if row.exceptions and call.spelling.endswith(tuple(row.exceptions)):
        return
    if row.methods and call.name in named:  # A row for the full name knows better.
        return
    for effect, spec in row.effects:
        deciders = applies(call, spec) if effect in effects.FINDERS else None
        if deciders is not None:
            for found in effects.FINDERS[effect](call, spec):
                yield found._replace(because=[*found.because, *deciders])


def _result(effect: str, spec: Spec, call: Call) -> list[Text | Value | None] | None:
    return None if applies(call, spec) is None else effects.result(call, effect, spec) or None


def _handed_over(effect: str, spec: Spec, reference: Reference) -> Iterator[Found]:
    if effect != "env":
        # `converter = time.gmtime` will be given a time; `default=localdate` will not.
        if is_handed_over(reference) and ("unless" not in spec or _is_a_default(reference)):
            yield effects.ambient(effect, spec, reference.name, injected=True)
    elif "default" not in spec and reference.escapes:
        yield Found("env", "env.dynamic", "*")


def _is_a_default(reference: Reference) -> bool:
    return any(
        use.kind in ("default", "fallback") or (use.kind == "argument" and use.name)
        for use in reference.uses()
    )
