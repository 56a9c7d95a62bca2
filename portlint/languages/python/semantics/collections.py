"""The methods of lists and dictionaries, and the built-in functions over them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.evaluate.containers import any_element
from portlint.analysis.values.atoms import (
    EMPTY_TUPLE,
    NONE,
    UNKNOWN,
    Arguments,
    Atom,
    Collection,
    ExternalRef,
    Invocation,
    Lazy,
    Table,
    Unknown,
    Values,
    derived,
    fixed,
    join,
    tagged,
)
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_ADDRESS = re.compile(r"[./]\w|^localhost")
_TAKE_ONE = ("pop", "popleft", "get", "get_nowait")
"""Methods that return one element. Queues and context variables are modelled as lists too."""


def call_method(
    evaluator: Evaluator, base: Collection | Table, name: str, call: Invocation
) -> Values | None:
    if name == "copy":
        return (base,)
    if isinstance(base, Collection):
        return containers.elements(evaluator, (base,)) if name in _TAKE_ONE else None
    if name == "new_child":
        return FUNCTIONS["collections.ChainMap"](
            evaluator, Arguments((*call.arguments.positional, fixed(base)))
        )
    if name in ("get", "pop", "setdefault") and (key := call.arguments.get(0)):
        found, opaque, sure = containers.lookup(base, key())
        if sure and not opaque:
            return found
        default = call.arguments.get(1, "default")
        unseen = derived(base) if not base.entries and not base.sealed else ()
        copied = [evaluator.calls.method(source, name, call) for source in opaque]
        return join([found, *copied, unseen, tagged(default() if default else NONE, base.via)])
    if name not in ("keys", "values", "items"):
        return None
    items: list[Lazy] = []
    for key, value in containers.entries(base):
        if key is None:
            items.append(partial(_from_copied, evaluator, value, name, call))
        else:
            items.append(
                {"keys": key, "values": value}.get(name) or fixed(Collection((key, value)))
            )
    return (Collection(tuple(items), False, base.sealed, via=base.via),)


def get_on_unknown(
    evaluator: Evaluator, base: Unknown | ExternalRef, call: Invocation
) -> Values | None:
    """`config.get("host", "localhost")` may be its default, whatever else the mapping holds."""
    nodes = call.frame.code.nodes
    node = nodes[call.node]
    if not isinstance(node, ir.Call):
        return None
    named = [value for keyword, value in node.keywords if keyword in ("default", "fallback")]
    for default in named or node.arguments[1:2]:
        if not isinstance(nodes[default], (ir.Constant, ir.Global)):
            continue
        values = evaluator.evaluate(default, call.frame)
        texts = [each for each in values if type(each) is Text and each.literal is not None]
        # In configparser's `get(section, key)` the second argument is no default. So take a
        # positional one for a default only if it looks like a host or a path.
        if texts and (named or any(_ADDRESS.search(each.skeleton) for each in texts)):
            # A shared constant is reported where it is used, since it is only one possibility.
            is_shared = type(nodes[default]) is ir.Global
            return derived(base) + (
                tuple(Text.of(t.skeleton) for t in texts) if is_shared else values
            )
    return None


def _from_copied(evaluator: Evaluator, mapping: Lazy, name: str, call: Invocation) -> Values:
    views = join([evaluator.calls.method(source, name, call) for source in mapping()])
    return containers.elements(evaluator, views)


def _listed(evaluator: Evaluator, arguments: Arguments, *, keeps_order: bool) -> Values:
    source = arguments.get(0)
    listed = containers.extended(evaluator, Collection(()), source()) if source else Collection(())
    return (listed._replace(exact=listed.exact and keeps_order),)


def _dictionary(evaluator: Evaluator, arguments: Arguments) -> Values:
    entries: list[tuple[Lazy | None, Lazy]] = []
    for source in arguments.positional[0]() if arguments.positional else ():
        if not isinstance(source, Collection):
            entries.append((None, fixed(source)))
            continue
        for pair in containers.elements(evaluator, (source,)):
            match pair:
                case Collection(items=(key, value)):
                    entries.append((key, value))
                case _:
                    entries.append((None, fixed(pair)))
    if arguments.more_keywords:
        entries.append((None, arguments.more_keywords))
    entries += [(fixed(Text.of(name)), value) for name, value in arguments.keywords]
    return (Table(tuple(entries)),)


def _from_keys(evaluator: Evaluator, arguments: Arguments) -> Values:
    keys, value = arguments.get(0) or fixed(*UNKNOWN), arguments.get(1) or fixed(*NONE)
    return (Table(((any_element(evaluator, keys), value),)),)


def _list_of(*items: Lazy) -> Values:
    return (Collection(items, exact=False),)


def _zipped(evaluator: Evaluator, *columns: Lazy) -> Values:
    return _list_of(fixed(Collection(tuple(any_element(evaluator, each) for each in columns))))


def _next(evaluator: Evaluator, arguments: Arguments) -> Values:
    first, *default = arguments.positional or (fixed(),)
    return join([any_element(evaluator, first)(), *(each() for each in default)])


def _one_of(evaluator: Evaluator, arguments: Arguments) -> Values:
    """`min`, `max`, `choice`: one element of an iterable, or an unknown for several arguments."""
    if len(arguments.positional) > 1:
        return derived(*join([each() for each in arguments.positional]))
    return _next(evaluator, arguments)


def _flattened(evaluator: Evaluator, arguments: Arguments) -> Values:
    lists = (any_element(evaluator, each) for each in arguments.positional)
    return _list_of(*(any_element(evaluator, each) for each in lists))


def _context_variable(evaluator: Evaluator, arguments: Arguments) -> Values:
    return _list_of(*filter(None, [dict(arguments.keywords).get("default")]))


def _defaultdict(evaluator: Evaluator, arguments: Arguments) -> Values:
    """Any look-up may add its key, so there is one more entry whose key is unknown."""
    given = _dictionary(evaluator, arguments._replace(positional=arguments.positional[1:]))
    return (Table(((fixed(*UNKNOWN), fixed(*UNKNOWN)), (None, fixed(*given)))),)


def _nth(position: int) -> Callable[[Evaluator, Arguments], Values]:
    return lambda _, arguments: (arguments.get(position) or fixed(*UNKNOWN))()


_REORDER_OR_SUBSET = (
    *("set", "frozenset", "sorted", "reversed", "collections.deque"),
    *("random.sample", "random.choices", "itertools.cycle", "itertools.islice"),
)
_RETURN_THEIR_ARGUMENT = (
    *("copy.copy", "copy.deepcopy", "contextlib.closing", "contextlib.nullcontext", "sys.intern"),
    *("weakref.proxy", "asyncio.run", "asyncio.wait_for", "asyncio.shield"),
)
_ZIP_LIKE = ("zip", "itertools.zip_longest", "itertools.product")
_QUEUES = ("queue.Queue", "queue.SimpleQueue", "queue.LifoQueue", "asyncio.Queue")
FUNCTIONS: dict[str, Callable[[Evaluator, Arguments], Values]] = {
    **dict.fromkeys(("list", "iter"), partial(_listed, keeps_order=True)),
    "tuple": lambda e, a: _listed(e, a, keeps_order=True) if a.get(0) else (EMPTY_TUPLE,),
    "dict.fromkeys": _from_keys,
    **dict.fromkeys(_REORDER_OR_SUBSET, partial(_listed, keeps_order=False)),
    **dict.fromkeys(("random.choice", "secrets.choice", "heapq.heappop", "min", "max"), _one_of),
    **dict.fromkeys(_QUEUES, lambda *_: _list_of()),
    "contextvars.ContextVar": _context_variable,
    "collections.defaultdict": _defaultdict,
    "itertools.chain.from_iterable": _flattened,
    "itertools.repeat": lambda _, a: _list_of(*a.positional[:1]),
    "asyncio.gather": lambda _, a: (Collection(a.positional, not a.more_positional),),
    **dict.fromkeys(
        ("dict", "collections.OrderedDict", "collections.Counter", "types.MappingProxyType"),
        _dictionary,
    ),
    "collections.ChainMap": lambda _, a: (Table(tuple((None, m) for m in a.positional[::-1])),),
    **dict.fromkeys(_ZIP_LIKE, lambda e, a: _zipped(e, *a.positional)),
    "enumerate": lambda e, a: _zipped(e, fixed(*UNKNOWN), *a.positional[:1]),
    "filter": lambda e, a: _list_of(*(any_element(e, each) for each in a.positional[1:])),
    "itertools.chain": lambda e, a: _list_of(*(any_element(e, each) for each in a.positional)),
    "next": _next,
    **dict.fromkeys(_RETURN_THEIR_ARGUMENT, _nth(0)),
    "typing.cast": _nth(1),
}


def operate(evaluator: Evaluator, operator: str, left: Atom, right: Atom) -> Values | None:
    if operator in ("+", "|") and isinstance(left, Collection):
        return (containers.extended(evaluator, left, (right,)),)
    if operator == "+" and isinstance(right, Collection):
        unordered = Collection((any_element(evaluator, fixed(left)),), exact=False)
        return (containers.extended(evaluator, unordered, (right,)),)
    if operator == "-" and isinstance(left, Collection):
        return (left.shuffled(),)
    if operator == "|" and Table in (type(left), type(right)):
        return (Table(((None, fixed(left)), (None, fixed(right)))),)
    return None
