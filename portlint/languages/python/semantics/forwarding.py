"""Library functions that call what they are given."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.evaluate.language import Forward
from portlint.analysis.flow.paths import Passing
from portlint.analysis.values.atoms import UNKNOWN, Arguments, Instance, Lazy, Values, fixed, join
from portlint.languages.python.conventions import LOGGERS
from portlint.languages.python.semantics import passing, records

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
_TAKE_A_KEY = ("max", "min", "sorted", "itertools.groupby")
_NEVER_CALL_BACK = frozenset(
    """callable dict getattr hasattr id isinstance issubclass len list print repr set str super
    tuple contextlib.suppress functools.total_ordering functools.update_wrapper""".split()  # noqa: SIM905
)
_MODULES_THAT_NEVER_CALL_BACK = (
    "abc",
    "copy",
    "dataclasses",
    "enum",
    "inspect",
    "typing",
    "warnings",
)
"""Their functions only inspect or wrap a function that they are given, and never call it."""


def forwards(evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
    positional, element_of = arguments.positional, partial(containers.any_element, evaluator)
    position = _CALLEE_THEN_ARGUMENTS.get(name)
    if position is not None and position < len(positional):
        rest = arguments._replace(positional=positional[position + 1 :])
        return Forward(positional[position](), rest, name in PARTIALS)
    if name in _MAPPERS and len(positional) > 1:
        return Forward(positional[0](), Arguments(tuple(map(element_of, positional[1:]))))
    if name == "functools.reduce" and len(positional) > 1:
        return Forward(positional[0](), Arguments((fixed(*UNKNOWN), element_of(positional[1]))))
    if name == "itertools.starmap" and len(positional) == 2:
        return Forward(positional[0](), evaluator.calls.spread(element_of(positional[1])()))
    if name in _TAKE_A_KEY and len(positional) == 1 and (key := arguments.get(None, "key")):
        return Forward(key(), Arguments((element_of(positional[0]),)))
    if name in ("getattr", "hasattr") and len(positional) > 1:
        methods = _getattr_methods(evaluator, positional[0], positional[1])
        return Forward(methods, Arguments(positional[1:2])) if methods else None
    named = dict(arguments.keywords)
    if name == "shutil.rmtree" and (handler := named.get("onerror") or named.get("onexc")):
        unknown = fixed(*UNKNOWN)
        # The handler gets some path inside the tree, and the tree's root stands for that path.
        tree = arguments.get(0, "path") or unknown
        return Forward(handler(), Arguments((unknown, tree, unknown)))
    if name in ("shutil.move", "shutil.copytree") and (copier := named.get("copy_function")):
        return Forward(copier(), arguments._replace(positional=positional[:2]))
    if name in _CALLEE_AND_A_TUPLE:
        position, keyword, following = _CALLEE_AND_A_TUPLE[name]
        if target := arguments.get(position, keyword):
            args, kwargs = arguments.get(following, "args"), arguments.get(following + 1, "kwargs")
            given = evaluator.calls.spread(args()) if args else Arguments()
            return Forward(target(), given.followed_by(spread_keywords(kwargs() if kwargs else ())))
    if name in records.RECORD_BUILDERS and positional:
        return records.as_constructor_call(evaluator, name, arguments)
    return None


def _getattr_methods(evaluator: Evaluator, holder: Lazy, attribute: Lazy) -> Values:
    """The `__getattr__` methods that run because the object does not define the attribute."""
    objects = evaluator.objects
    return join(
        methods
        for instance in holder()
        if isinstance(instance, Instance) and (methods := objects.method(instance, "__getattr__"))
        if any(objects.is_computed(instance, n.pattern) for n in evaluator.texts(attribute()))
    )


def never_calls_back(name: str, arguments: Arguments) -> bool:
    if name in ("type", "property"):
        # With more arguments, they make a class or a setter out of functions.
        return len(arguments.positional) == 1 and not arguments.keywords
    return (
        name in _NEVER_CALL_BACK
        or name.partition(".")[0] in _MODULES_THAT_NEVER_CALL_BACK
        or name.rpartition(".")[2] in LOGGERS
        or passing.passing(name) is Passing.ITSELF
    )
