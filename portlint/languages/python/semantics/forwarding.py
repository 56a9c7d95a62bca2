"""Library functions that call what they are given."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.evaluate.language import Forward
from portlint.analysis.values.atoms import UNKNOWN, Arguments, Instance, Lazy, Values, fixed, join

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

PARTIALS = ("functools.partial", "functools.partialmethod")
_CALLEE_THEN_ARGUMENTS = {
    **dict.fromkeys(PARTIALS, 0),
    **dict.fromkeys(("asyncio.to_thread", "atexit.register", "anyio.to_thread.run_sync"), 0),
    **dict.fromkeys((f"{m}.concurrency.run_in_threadpool" for m in ("fastapi", "starlette")), 0),
    **dict.fromkeys((".submit", ".add_task", ".call_soon", ".callback"), 0),
    **dict.fromkeys((".run_in_executor", ".call_later"), 1),
}
_MAPPERS = ("map", "filter", ".map", ".imap", ".imap_unordered")
_WORKERS = ("threading.Thread", "multiprocessing.Process")
_NEVER_CALL_BACK = frozenset(
    """abc async_lru attr attrs backoff beartype cachetools callable classmethod contextlib copy
    dataclasses deprecated dict enum functools getattr hasattr id inspect isinstance issubclass len
    list logging print property repr set staticmethod str super tenacity tuple type typing
    typing_extensions warnings""".split()  # noqa: SIM905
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
    if name in _WORKERS and (target := arguments.get(1, "target")):
        args, kwargs = arguments.get(3, "args"), arguments.get(4, "kwargs")
        given = evaluator.calls.spread(args()) if args else Arguments()
        return Forward(target(), given.followed_by(spread_keywords(kwargs() if kwargs else ())))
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
