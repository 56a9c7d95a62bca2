"""Library functions that call what they are given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.evaluate.language import Forward
from portlint.analysis.values.atoms import UNKNOWN, Arguments, Instance, Lazy, Values, fixed, join
from portlint.languages.python.semantics import records

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

PARTIALS = ("functools.partial", "functools.partialmethod")
CALL_AT_ONCE = ("operator.call", "asyncio.to_thread")
_CALLEE_THEN_ARGUMENTS = {
    **dict.fromkeys(PARTIALS, 0),
    **dict.fromkeys((*CALL_AT_ONCE, "atexit.register"), 0),
    **dict.fromkeys((".submit", ".add_task", ".callback", ".enqueue", ".start_soon"), 0),
    **dict.fromkeys((".call_soon", ".call_soon_threadsafe"), 0),
    **dict.fromkeys((".run_in_executor", ".call_later", ".call_at", "weakref.finalize"), 1),
}
_CALLEE_AND_A_TUPLE = {
    **dict.fromkeys(("threading.Thread", "multiprocessing.Process"), (1, "target", 3)),
    **dict.fromkeys((".apply", ".apply_async"), (0, "func", 1)),
    "threading.Timer": (1, "function", 2),
    ".add_job": (0, "func", 2),
}
"""The callee's position and keyword, and the position of `args`."""
_MAPPERS = ("map", "filter", ".map", ".imap", ".imap_unordered")
_NEVER_CALL_BACK = frozenset(
    """abc callable classmethod contextlib copy dataclasses dict enum functools getattr hasattr id
    inspect isinstance issubclass len list logging print property repr set staticmethod str super
    tuple type typing warnings""".split()  # noqa: SIM905
)
"""Modules and built-ins that inspect or wrap a function, and pass its calls straight on."""


def forwards(evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
    positional = arguments.positional
    position = _CALLEE_THEN_ARGUMENTS.get(name)
    if position is not None and position < len(positional):
        rest = arguments._replace(positional=positional[position + 1 :])
        return Forward(positional[position](), rest, name in PARTIALS)
    if name in _MAPPERS and len(positional) > 1:
        items = (
            lambda each=each: containers.elements(evaluator, each()) for each in positional[1:]
        )
        return Forward(positional[0](), Arguments(tuple(items)))
    if name in ("getattr", "hasattr") and len(positional) > 1:
        methods = _computers(evaluator, positional[0], positional[1])
        return Forward(methods, Arguments(positional[1:2])) if methods else None
    named = dict(arguments.keywords)
    if name == "shutil.rmtree" and (handler := named.get("onerror") or named.get("onexc")):
        unknown = fixed(*UNKNOWN)
        tree = arguments.get(0, "path") or unknown  # It stands for whatever could not be removed.
        return Forward(handler(), Arguments((unknown, tree, unknown)))
    if name in ("shutil.move", "shutil.copytree") and (copier := named.get("copy_function")):
        return Forward(copier(), arguments._replace(positional=positional[:2]))
    if name in _CALLEE_AND_A_TUPLE:
        position, keyword, following = _CALLEE_AND_A_TUPLE[name]
        if target := arguments.get(position, keyword):
            args, kwargs = arguments.get(following, "args"), arguments.get(following + 1, "kwargs")
            given = evaluator.calls.spread(args()) if args else Arguments()
            return Forward(target(), given.followed_by(spread_keywords(kwargs() if kwargs else ())))
    if name in records.REMAKERS and positional:
        return records.remade(evaluator, name, arguments)
    return None


def _computers(evaluator: Evaluator, holder: Lazy, attribute: Lazy) -> Values:
    """The `__getattr__` methods that reading the attribute falls to."""
    objects = evaluator.objects
    return join(
        methods
        for instance in holder()
        if isinstance(instance, Instance) and (methods := objects.method(instance, "__getattr__"))
        if any(objects.is_computed(instance, n.pattern) for n in evaluator.texts(attribute()))
    )


def never_calls_back(name: str) -> bool:
    return name.partition(".")[0].removesuffix("()") in _NEVER_CALL_BACK
