"""The environment as a whole: copies, walks and dumps. Keyed reads are catalogue rows."""

import re
from collections.abc import Iterable, Iterator

from portlint.api import (
    Call,
    Found,
    Reference,
    Text,
    Use,
    Value,
    on_call,
    on_reference,
    result_of,
)

from .reads import WALKED_KEY, read

MAPPINGS = ("os.environ", "os.environb", "posix.environ", "starlette.config.environ")
_WHOLE_METHODS = {"copy", "items", "values", "__iter__", "data"}
_VARIABLE = re.compile(r"\$(?:(\w+)|\{([^}]*)\})|%([A-Za-z_][\w()]*)%")
_PERCENT_FIELD = re.compile(r"%\((\w+)\)")
_BRACED_FIELD = re.compile(r"(?<!\{)\{([A-Za-z_]\w*)")
_OUTPUT = re.compile(
    r"(?:.*\.)?(?:p?print|pp|pformat|dumps?|safe_dump|write|writelines|echo|debug|info|warn(?:ing)?"
    r"|error|exception|critical|log|stringify|jsonify|JSONResponse|JsonResponse|write_text|json)"
)
_REPACKAGES = {
    *("dict", "list", "sorted", "tuple", "str", "repr"),
    *("Object.entries", "Object.keys", "Object.values", "inspect", "util.inspect"),
}
_READS_NOTHING = {"isinstance", "len", "id", "type", "hasattr", "getattr", "cast"}
STARTS_A_CHILD = re.compile(r"(?i)(?:sub|child_|open_|run_)process|popen|spawn|exec(?!utor)|\bfork")
_DEEPEST = 12


@on_reference(*MAPPINGS)
def whole_environment(reference: Reference) -> Iterator[Found]:
    for use in through_names(reference.uses()):
        if keys := asked_for(use):
            yield from read(keys, at=use.site)
        elif takes_everything(use):
            yield from whole_read(use)


def asked_for(use: Use) -> list[Text]:
    """Several variables at once: `REQUIRED - os.environ.keys()`, `"{A}".format(**os.environ)`."""
    if use.kind == "operand" and use.other and use.name in ("&", "-"):
        return use.other.elements().texts() if use.position or use.name == "&" else []
    if (use.kind, use.name) == ("text", "%") and use.position:
        return _fields_of(use.operand(0), _PERCENT_FIELD)
    if use.kind == "spread":
        return [key for later in use.then() if later.kind == "argument" for key in asked_for(later)]
    if use.kind != "argument" or not (call := use.call):
        return []
    method = call.spelling.rpartition(".")[2]
    if method in ("issubset", "difference", "intersection", "isdisjoint"):
        return call.receiver.elements().texts()
    if method in ("format", "format_map"):
        return _fields_of(call.receiver, _BRACED_FIELD)
    if call.name.startswith("string.Template()."):
        templates = (each.argument(0, "template") for each in call.receiver.calls())
        return [key for each in templates for key in _fields_of(each, _VARIABLE)]
    if call.name == "operator.itemgetter()":
        return [t for each in call.callee.calls() for key in each.positional for t in key.texts()]
    return _declared_fields(use, call)


def _fields_of(template: Value | None, field: re.Pattern[str]) -> list[Text]:
    texts = template.texts() if template else []
    return [t.cut(*m.span(m.lastindex or 0)) for t in texts for m in field.finditer(t.skeleton)]


def _declared_fields(use: Use, call: Call) -> list[Text]:
    """A model picks its fields out, and a function its parameters: `Config(**os.environ)`."""
    is_validated = call.spelling.endswith((".model_validate", ".parse_obj"))
    if use.name or not (is_validated or use.position is None):
        return []
    models = (call.owner if is_validated else call.callee).classes()
    fields = (field for model in models for cls in model.lineage() for field in cls.fields())
    named = (name for each in call.callee.definitions() for name in each.parameters)
    return [*(Text.of(field.name) for field in fields if field.annotation), *map(Text.of, named)]


def through_names(uses: Iterable[Use], depth: int = 0) -> Iterator[Use]:
    """The uses, with those of a name in place of its binding."""
    for use in uses:
        if use.kind == "bound" and depth < _DEEPEST:
            yield from through_names(use.then(here=True), depth + 1)
        else:
            yield use


def takes_everything(use: Use) -> bool:
    if use.kind == "argument" and (call := use.call):
        is_patched = call.spelling.endswith("patch.dict")
        if is_patched or call.spelling in _READS_NOTHING or call.callee.is_first_party:
            return False
        return use.name != "environ" or not call.name.startswith("starlette.")
    if use.kind == "receiver":
        return use.name in _WHOLE_METHODS
    if use.kind == "operand":
        return use.name in ("|", "-")
    return use.kind in ("iterated", "spread", "text")


def whole_read(use: Use) -> Iterator[Found]:
    """A walk that is filtered by a prefix reads only the variables with that prefix."""
    prefixes = list(_prefixes(use, 0, False))
    if prefixes:
        yield from read((Text.join([p, Text.unknown()]) for p in prefixes), at=use.site)
    else:
        yield Found("env", "env.dump" if is_output(use) else "env.whole", "*", at=use.site)
        for later in _rebuilt(use, 0):
            yield from read(_looked_up(later), at=later.site)
            if _hands_on(later):
                yield Found("env", "env.dynamic", "*", at=later.site, is_lost=True)


def _rebuilt(use: Use, depth: int) -> Iterator[Use]:
    """The uses of a mapping that is made from a walk over the environment, key by key."""
    is_stored = use.kind == "key" and use.other is None
    if is_stored or (use.call and use.call.spelling in ("Object.fromEntries", "Map")):
        for later in use.then():
            yield from later.then() if later.kind == "bound" else [later]
    elif depth < _DEEPEST and (_leads_to_a_key(use) or use.kind == "member"):
        for later in use.then(here=True):
            yield from _rebuilt(later, depth + 1)


def _hands_on(use: Use) -> bool:
    """Whether a rebuilt mapping goes where it may be read by any name, rather than to a child."""
    if use.kind == "spread":
        return any(map(_hands_on, use.then(here=True)))
    callee = use.call.spelling if use.call else ""
    is_a_childs = "env" in use.name.lower() or STARTS_A_CHILD.search(callee)
    return use.kind in ("argument", "returned") and not (is_a_childs or is_output(use))


def _looked_up(use: Use) -> list[Text]:
    if (use.kind, use.name) == ("receiver", "get") and use.call:
        return [text for key in use.call.positional[:1] for text in key.texts()]
    is_named = use.kind == "indexed" or (use.kind == "receiver" and use.name.isupper())
    return [Text.of(use.name)] if is_named else []


def is_repackaged(use: Use) -> bool:
    return use.kind == "argument" and use.call is not None and use.call.spelling in _REPACKAGES


def _prefixes(use: Use, depth: int, is_element: bool) -> Iterator[Text]:
    if is_element and (use.kind, use.name.lower()) == ("receiver", "startswith") and use.call:
        prefix = use.call.argument(0)
        yield from prefix.flattened().texts() if prefix and not use.is_negated else ()
    elif depth < _DEEPEST and _leads_to_a_key(use):
        for later in use.then(here=True):
            yield from _prefixes(later, depth + 1, is_element or use.kind == "iterated")


def _leads_to_a_key(use: Use) -> bool:
    if use.kind == "argument":
        return is_repackaged(use)
    if use.kind == "receiver":
        return use.name in ("items", "keys", "copy", "upper", "lower", "toLowerCase")
    return use.kind in ("called", "iterated", "bound") or (use.kind, use.name) == ("indexed", "0")


def is_output(use: Use, depth: int = 0) -> bool:
    if use.kind == "argument" and (call := use.call):
        if _OUTPUT.fullmatch(call.spelling):
            return True
        carries = call.spelling in _REPACKAGES or call.spelling.endswith(".format")
    else:
        carries = use.kind in ("called", "bound", "text", "spread", "entry", "member", "iterated")
        carries |= use.kind == "receiver" and use.name in _WHOLE_METHODS
        carries |= (use.kind, use.name) == ("indexed", "1")
    return (
        carries and depth < _DEEPEST and any(is_output(u, depth + 1) for u in use.then(here=True))
    )


@result_of(*(f"{mapping}.copy" for mapping in MAPPINGS))
def copy(call: Call) -> list[Value]:
    return [call.copy_of(call.receiver)]


@result_of(*(f"{mapping}.keys" for mapping in MAPPINGS))
def keys(call: Call) -> list[Value]:
    """Whatever can be done with the keys can be done with the mapping, and means the same."""
    return [call.receiver]


@result_of(*(f"{mapping}.__iter__" for mapping in MAPPINGS))
def walked_key(call: Call) -> list[Text]:
    return [Text.unknown(note=WALKED_KEY)]


@result_of(*(f"{mapping}.items" for mapping in MAPPINGS))
def walked_items(call: Call) -> list[Value]:
    return [
        call.sequence(call.sequence(Text.unknown(note=WALKED_KEY), Text.unknown()), exact=False)
    ]


@on_call("os.path.expandvars", "posixpath.expandvars", "ntpath.expandvars")
def expanded_variables(call: Call) -> Iterator[Found]:
    template = call.argument(0, "path")
    for text in template.texts() if template else ():
        for match in _VARIABLE.finditer(text.skeleton):
            yield from read([text.cut(*match.span(match.lastindex or 0))])
        if "$" not in text.skeleton and not _VARIABLE.search(text.skeleton):
            # What a variable's own value may name is up to whoever sets that variable.
            holes = [piece for piece in text.pieces if piece.kind == "unknown"]
            unknown = read([Text.unknown(text.via)] if holes else [])
            yield from (found._replace(reach=2, is_lost=True) for found in unknown)
