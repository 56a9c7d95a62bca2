"""JavaScript, as the shared evaluator needs to know it.

External names look like `node:fs.rm` for Node's modules and `npm:pg.Pool` for packages. Those of
globals are in `conventions.GLOBALS`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from posixpath import basename, splitext
from types import MappingProxyType
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.language import Forward, Language
from portlint.analysis.flow.paths import Passing
from portlint.analysis.values import paths
from portlint.analysis.values.atoms import (
    UNKNOWN,
    Arguments,
    Atom,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Lazy,
    Module,
    Partial,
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
from portlint.ir.nodes import NodeId
from portlint.languages.javascript.conventions import (
    BOUND,
    GLOBAL_SCHEME,
    GLOBALS,
    IMPORT_META,
    INITIALISER,
    INJECTED,
    MUTATORS,
    PROXY_GET,
    STAR_EXPORTS,
    WHOLE_EXPORT,
    export_variable,
)
from portlint.languages.javascript.semantics import (
    collections,
    exports,
    json_modules,
    maps,
    operators,
    passing,
    path_objects,
    strings,
)
from portlint.languages.javascript.semantics.modules import BUILT_IN, ModuleResolver

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.index.program import Code
    from portlint.analysis.values.frames import Frame

_SAME_AS = {
    **dict.fromkeys(("node:fs/promises", "node:fs.promises"), "node:fs"),
    **dict.fromkeys(("node:path/posix", "node:path.posix"), "node:path"),
    **dict.fromkeys(("node:dns/promises", "node:dns.promises"), "node:dns"),
    **dict.fromkeys(("Bun.env", f"{IMPORT_META}.env"), "node:process.env"),
    **{f"npm:$env/dynamic/{side}.env": "node:process.env" for side in ("private", "public")},
    "node:crypto.webcrypto": "node:crypto",
    "node:perf_hooks.performance": "globalThis.performance",
    "node:url.URL": "URL",
}
"""Maps aliases to one external name, so that a rule needs to list only that name."""

_RETURN_THEIR_ARGUMENT = frozenset(
    {"Object.freeze", "Object.seal", "Promise.resolve", "Promise.all", "node:util.promisify"}
)
_ADJUST_AN_OBJECT = ("Object.defineProperty", "Object.defineProperties", "Object.setPrototypeOf")
_NUMBERS = frozenset({"Number", "Number.parseInt", "globalThis.parseInt", "globalThis.parseFloat"})
_STRING_ONLY_METHODS = ("toUpperCase", "toLowerCase", "trim")
_ALIAS_GLOBALS = (
    *("global", "globalThis", "window"),
    *("crypto", "fetch", "performance", "process", "Request"),
)
"""Globals that rules watch under another name: `process` is `node:process`, for example."""
_LISTEN: Values = (ExternalRef("node:net.Server().listen"),)
"""Every framework's application has `listen`, and passes it on to a server."""
_MOST_KEYS = 32


class JavaScript(Language):
    initialiser = class_attribute = INITIALISER
    operators = MappingProxyType({"missing attribute": PROXY_GET, "item": PROXY_GET})
    always_tracked = frozenset({IMPORT_META, *_ALIAS_GLOBALS})
    keys_are_attributes = True
    frameworks_methods = frozenset(
        f"{response}.{method}"
        for response in ("res", "reply")
        for method in ("attachment", "cookie", "download", "redirect", "sendFile", "sendStatus")
    )
    container_changers = MUTATORS
    all_arguments = "arguments"

    def __init__(self, files: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._modules = ModuleResolver(files, read)

    def resolve(self, importer: str, module: str) -> str | None:
        return self._modules.resolve(importer, module)

    def exported_as(self, variable: str) -> str | None:
        if variable in (WHOLE_EXPORT, STAR_EXPORTS):
            return ""
        prefix = export_variable("")
        return variable.removeprefix(prefix) if variable.startswith(prefix) else None

    def module_name(self, path: str) -> str:
        return splitext(basename(path))[0]

    def outside_name(self, module: str) -> str:
        if module.startswith(GLOBAL_SCHEME):
            return GLOBALS.get(module.removeprefix(GLOBAL_SCHEME), module)
        if module.startswith("npm:"):  # Deno's spelling may pin a version.
            name, at, _ = module[5:].partition("@")
            return module[:5] + name if at else module
        if not module.startswith(("node:", "bun:")):
            module = ("node:" if module.partition("/")[0] in BUILT_IN else "npm:") + module
        return _SAME_AS.get(module, module)

    def is_special(self, member: str) -> bool:
        return member in (INITIALISER, PROXY_GET)

    def is_ambient(self, name: str) -> bool:
        return name in GLOBALS or name == IMPORT_META

    def implicit_global(self, path: str, name: str) -> Values | None:
        if name in GLOBALS:
            return (ExternalRef(GLOBALS[name]),)
        file = paths.in_project(path)
        if name != IMPORT_META:
            return {"__filename": (file,), "__dirname": (paths.parent(file),)}.get(name)
        places = [(key, fixed(file)) for key in ("url", "filename", "path")]
        places += [(key, fixed(paths.parent(file))) for key in ("dirname", "dir")]
        return (ExternalRef(IMPORT_META, fields=tuple(places)),)

    def exported(self, evaluator: Evaluator, module: Module, name: str | None) -> Values | None:
        if module.path.endswith(".json"):
            return self._in_json(module.path, name)
        if name is None:
            return exports.whole(evaluator, module)
        return exports.member(evaluator, module, name)

    def _in_json(self, path: str, name: str | None) -> Values:
        data = self._modules.manifests.value(path)
        if name not in (None, "default"):
            data = data.get(name) if isinstance(data, dict) else None
        return UNKNOWN if data is None else json_modules.value_of(data)

    def attribute(self, evaluator: Evaluator, base: Atom, name: str) -> Values | None:
        if isinstance(base, ExternalRef):
            return _external_attribute(base, name)
        if isinstance(base, Table):
            return collections.property_of(base, name, lambda a: self._read(evaluator, a, name))
        if isinstance(base, Function):
            return tagged(value(), base.via) if (value := dict(base.fields).get(name)) else None
        if isinstance(base, Class) and name == "prototype":
            return (evaluator.objects.any_instance(base, base.via),)
        if isinstance(base, Text) and base.is_path:
            return path_objects.url_part(base, name)
        return _LISTEN if name == "listen" else None

    def _read(self, evaluator: Evaluator, base: Atom, name: str) -> Values:
        if isinstance(base, ExternalRef):
            return evaluator.objects.outside_attribute(base, name, self)
        if isinstance(base, Module):
            return exports.member(evaluator, base, name)
        return derived(base)

    def item(self, evaluator: Evaluator, base: Atom, key: Lazy, frame: Frame) -> Values | None:
        names = () if isinstance(base, (Unknown, Text)) else evaluator.texts(key())
        if len(names) > _MOST_KEYS:
            return None
        return join(
            tagged(evaluator.objects.attribute(base, name.literal, frame), name.via)
            if name.literal
            else derived(base, name)
            for name in names
        )

    def call(self, evaluator: Evaluator, callee: ExternalRef, call: Invocation) -> Values | None:
        name, first = callee.name, call.arguments.get(0)
        if function := path_objects.FUNCTIONS.get(name):
            return path_objects.call(evaluator, function, call.arguments)
        if name == "Map":
            return maps.new_map(evaluator, first)
        if first is None:
            return (Collection((), exact=False),) if name == "Set" else None
        if name in collections.FUNCTIONS and len(call.arguments.positional) == 1:
            return collections.FUNCTIONS[name](evaluator, first)
        if name == INJECTED:
            return _injected(first(), call.arguments.positional[1])
        if name == BOUND:
            return (Partial(first(), _after_the_first(call.arguments)),)
        if name == "node:path.format":
            return path_objects.formatted(evaluator, first(), call.frame)
        if name in _NUMBERS:
            return join(map(operators.as_number, first()))
        if name == "String":
            return join([operators.as_string(evaluator, atom) for atom in first()])
        if name in _ADJUST_AN_OBJECT and Function in map(type, first()):
            return first()
        if name == "Object.create" and Instance in map(type, first()):
            return first()
        return first() if name in _RETURN_THEIR_ARGUMENT else None

    def call_method(
        self, evaluator: Evaluator, receiver: Atom, name: str, call: Invocation
    ) -> Values | None:
        arguments = call.arguments
        if isinstance(receiver, Collection):
            return collections.call_method(evaluator, receiver, name, arguments)
        if name == "bind" and isinstance(receiver, Function):
            return (Partial((receiver,), _after_the_first(arguments)),)
        if isinstance(receiver, Unknown) and name in _STRING_ONLY_METHODS:
            receiver = Text.unknown(receiver.via)
        if not isinstance(receiver, Text):
            return None
        if name == "concat" and not arguments.more_positional:
            return evaluator.concatenate([(receiver,), *(each() for each in arguments.positional)])
        return strings.call_method(receiver, name, arguments) if name in strings.METHODS else None

    def operate(self, evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
        return operators.operate(evaluator, operator, operands)

    def forwards(self, evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
        if name != BOUND:
            return None
        return Forward(arguments.positional[0](), _after_the_first(arguments), partial=True)

    def never_calls_back(self, name: str, arguments: Arguments) -> bool:
        return name in (*_RETURN_THEIR_ARGUMENT, INJECTED) or name.startswith("globalThis.console.")

    def computed_member(self, code: Code, node: NodeId) -> tuple[NodeId | None, NodeId] | None:
        item = code.nodes[node]
        return (item.base, item.key) if type(item) is ir.Item else None

    def passing(self, name: str) -> Passing | None:
        return passing.passing(name)

    def is_standard(self, package: str) -> bool:
        return not package.startswith("npm:")

    def instance_of(self, annotation: str, placeholder: Atom) -> Atom:
        if annotation.startswith("npm:"):
            return ExternalRef(annotation + "()", via=placeholder.via)
        return placeholder

    def assigned(self, evaluator: Evaluator, base: Atom, name: str, value: Lazy) -> Values | None:
        if not isinstance(base, Text) or name not in ("host", "hostname", "href"):
            return None
        scheme = base.cut(0, base.skeleton.find(":") + 1)
        start = Text.of("") if name == "href" else Text.join([scheme, "//"])
        return evaluator.concatenate([(start,), value(), (Text.of("/"),)])

    def instance_text(self, evaluator: Evaluator, instance: Instance) -> list[Text] | None:
        result = evaluator.calls.own_method(instance, "toString")
        return evaluator.texts(result) if result else None


def _injected(provided: Values, otherwise: Lazy) -> Values:
    """The injected value, or `otherwise` if no rule models this `@Inject(…)` decorator."""
    is_bare = all(
        isinstance(a, ExternalRef) and a.name.lower().endswith("inject()") for a in provided
    )
    return otherwise() if is_bare or all(type(a) is Function for a in provided) else provided


def _after_the_first(arguments: Arguments) -> Arguments:
    return arguments._replace(positional=arguments.positional[1:])


def _external_attribute(base: ExternalRef, name: str) -> Values | None:
    dotted = f"{base.name}.{name}"
    if base.name == "globalThis":
        return (ExternalRef(GLOBALS[name]),) if name in GLOBALS else UNKNOWN
    if name == "default" and base.base is None:  # A module's default export is the module.
        return (base,)
    if name == "listen":
        return _LISTEN
    if dotted in path_objects.CONSTANTS:
        return (Text.of(path_objects.CONSTANTS[dotted]),)
    return (ExternalRef(_SAME_AS[dotted], via=base.via),) if dotted in _SAME_AS else None
