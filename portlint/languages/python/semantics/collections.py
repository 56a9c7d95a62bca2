"""The methods of lists and dictionaries, and the built-in functions over them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.values.atoms import (
    EMPTY_TUPLE,
    NONE,
    UNKNOWN,
    Arguments,
    Atom,
    Collection,
    Invocation,
    Lazy,
    Outside,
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


def call_method(
    evaluator: Evaluator, base: Collection | Table, name: str, call: Invocation
) -> Values | None:
    if name == "copy":
        return (base,)
    if isinstance(base, Collection):
        return containers.elements(evaluator, (base,)) if name == "pop" else None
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
    return (Collection(tuple(items), False, base.sealed, base.via),)


def unseen_entry(evaluator: Evaluator, base: Unknown | Outside, call: Invocation) -> Values | None:
    """`config.get("host", "localhost")` may be its default, whatever else the mapping holds."""
    nodes = call.frame.code.nodes
    node = nodes[call.node]
    if not isinstance(node, ir.Call):
        return None
    named = [value for keyword, value in node.keywords if keyword in ("default", "fallback")]
    for default in named or node.arguments[1:2]:
        written = nodes[default]
        if not isinstance(written, ir.Constant) or not isinstance(written.value, str):
            continue
        # The second argument of configparser's `get` is a key, so only an address is believed.
        is_default = named or _ADDRESS.search(written.value)
        is_modelled = isinstance(base, Outside) and evaluator.models.knows(f"{base.name}.get")
        if is_default and not is_modelled:
            return derived(base) + evaluator.evaluate(default, call.frame)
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


def _each(evaluator: Evaluator, iterable: Lazy) -> Lazy:
    return lambda: containers.elements(evaluator, iterable())


def _from_keys(evaluator: Evaluator, arguments: Arguments) -> Values:
    keys, value = arguments.get(0) or fixed(*UNKNOWN), arguments.get(1) or fixed(*NONE)
    return (Table(((_each(evaluator, keys), value),)),)


def _any_number(*items: Lazy) -> Values:
    return (Collection(items, exact=False),)


def _zipped(evaluator: Evaluator, *columns: Lazy) -> Values:
    return _any_number(fixed(Collection(tuple(_each(evaluator, each) for each in columns))))


def _next(evaluator: Evaluator, arguments: Arguments) -> Values:
    first, *default = arguments.positional or (fixed(),)
    return join([_each(evaluator, first)(), *(each() for each in default)])


def _nth(position: int) -> Callable[[Evaluator, Arguments], Values]:
    return lambda _, arguments: (arguments.get(position) or fixed(*UNKNOWN))()


FUNCTIONS: dict[str, Callable[[Evaluator, Arguments], Values]] = {
    **dict.fromkeys(("list", "iter"), partial(_listed, keeps_order=True)),
    "tuple": lambda e, a: _listed(e, a, keeps_order=True) if a.get(0) else (EMPTY_TUPLE,),
    "dict.fromkeys": _from_keys,
    **dict.fromkeys(
        ("set", "frozenset", "sorted", "reversed"), partial(_listed, keeps_order=False)
    ),
    **dict.fromkeys(("dict", "collections.OrderedDict", "types.MappingProxyType"), _dictionary),
    "collections.ChainMap": lambda _, a: (Table(tuple((None, m) for m in a.positional[::-1])),),
    "zip": lambda e, a: _zipped(e, *a.positional),
    "enumerate": lambda e, a: _zipped(e, fixed(*UNKNOWN), *a.positional[:1]),
    "filter": lambda e, a: _any_number(*(_each(e, each) for each in a.positional[1:])),
    "itertools.chain": lambda e, a: _any_number(*(_each(e, each) for each in a.positional)),
    "next": _next,
    **dict.fromkeys(("copy.copy", "copy.deepcopy", "contextlib.closing", "sys.intern"), _nth(0)),
    "typing.cast": _nth(1),
}


def operate(evaluator: Evaluator, operator: str, left: Atom, right: Atom) -> Values | None:
    if operator in ("+", "|") and isinstance(left, Collection):
        return (containers.extended(evaluator, left, (right,)),)
    if operator == "+" and isinstance(right, Collection):
        unordered = Collection((_each(evaluator, fixed(left)),), exact=False)
        return (containers.extended(evaluator, unordered, (right,)),)
    if operator == "-" and isinstance(left, Collection):
        return (left._replace(exact=False),)
    if operator == "|" and Table in (type(left), type(right)):
        return (Table(((None, fixed(left)), (None, fixed(right)))),)
    return None
