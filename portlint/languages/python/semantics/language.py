"""Python, as the shared evaluator needs to know it."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Iterable, Iterator
from types import MappingProxyType
from typing import TYPE_CHECKING

from portlint.analysis.evaluate.calls import spread_keywords
from portlint.analysis.evaluate.hierarchy import node_of
from portlint.analysis.evaluate.language import HOOK_NAMES, Forward, Language
from portlint.analysis.flow.paths import Passing
from portlint.analysis.values import paths
from portlint.analysis.values.atoms import (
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
    Scalar,
    Table,
    Unknown,
    Values,
    derived,
    fixed,
    is_none,
    join,
    tagged,
)
from portlint.analysis.values.marks import still_open
from portlint.analysis.values.text import Text
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import spelling
from portlint.ir.outline import Imported
from portlint.languages.python.conventions import MUTATING_ATTRIBUTES, NAMESPACES
from portlint.languages.python.semantics import (
    collections,
    decorators,
    formatting,
    forwarding,
    loaders,
    operators,
    parsers,
    passing,
    pathlib,
    records,
    strings,
)
from portlint.languages.python.semantics.modules import ModuleResolver

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.index.program import Code, File
    from portlint.analysis.values.frames import Frame

_BUILTINS = frozenset(dir(builtins))
_NEVER_RETURN = ("sys.exit", "exit", "os._exit", "os.abort")
_PATH_ONLY_METHODS = ("joinpath", "with_name", "with_suffix", "with_stem", "iterdir", "rglob")
_STRING_ONLY_METHODS = ("upper", "lower", "strip", "lstrip", "rstrip", "removeprefix", "encode")
_IMPLIES_TEXT: dict[str, tuple[type[Atom], ...]] = {
    **dict.fromkeys(_PATH_ONLY_METHODS, (Unknown, ExternalRef)),
    **dict.fromkeys(_STRING_ONLY_METHODS, (Unknown,)),
}
_UNINFORMATIVE_TYPES = ("typing", "collections", "os.PathLike", "_typeshed", "types.", "numbers.")


class Python(Language):
    initialiser = "__init__"
    class_attribute = "__class__"
    interface = "Protocol"
    class_variable = "ClassVar"
    catch_all = "__getattr__"
    container_changers = MUTATING_ATTRIBUTES
    namespaces = NAMESPACES
    all_fields = (
        *("__dict__", "__getattribute__", "_asdict", "_replace"),
        *("copy", "dict", "json", "model_copy", "model_dump", "model_dump_json"),
    )
    always_tracked = loaders.NAMES | {
        "importlib",
        "builtins",
        "builtins.open",
        *records.RECORD_BUILDERS,
    }
    operators = MappingProxyType({
        **HOOK_NAMES, "descriptor": "__get__", "store item": "__setitem__",
        "+": "__add__", "-": "__sub__", "/": "__truediv__", "%": "__mod__", "|": "__or__",
    })  # fmt: skip

    def __init__(
        self, files: Iterable[str], folder_name: str, is_library: Callable[[str], bool]
    ) -> None:
        self._modules = ModuleResolver(files, folder_name, is_library)

    def resolve(self, importer: str, module: str) -> str | None:
        return self._modules.resolve(importer, module)

    def submodule(self, module: str, name: str) -> str | None:
        return self._modules.submodule(module, name)

    def loaded_files(self, importer: str, imported: Imported) -> Iterator[str]:
        for path in super().loaded_files(importer, imported):
            yield path
            while path := path.rpartition("/")[0]:
                yield f"{path}/__init__.py"

    def module_name(self, path: str) -> str:
        return self._modules.name_of(path)

    def full_name(self, path: str) -> str:
        return self._modules.dotted_name(path)

    def is_ambient(self, name: str) -> bool:
        return name in _BUILTINS

    def is_special(self, member: str) -> bool:
        return member.startswith("__") and member.endswith("__")

    def knows(self, name: str) -> bool:
        tables = (pathlib.FUNCTIONS, pathlib.CONSTANTS, collections.FUNCTIONS)
        return name == "os.path" or any(name in table for table in tables)

    def implicit_global(self, path: str, name: str) -> Values | None:
        if name == "__file__":
            return (paths.in_project(path),)
        return (Text.of(self.full_name(path)),) if name == "__name__" else None

    def computed_global(self, evaluator: Evaluator, file: File, name: str) -> Values | None:
        getter = None if name.startswith("__") else evaluator.names.final(file, self.catch_all)
        call = Invocation(Arguments((fixed(Text.of(name)),)), evaluator.top_of(file), 0)
        return evaluator.calls.apply(getter, call) or None if getter else None

    def call(self, evaluator: Evaluator, callee: ExternalRef, call: Invocation) -> Values | None:
        name, arguments = callee.name, call.arguments
        if function := pathlib.FUNCTIONS.get(name):
            return pathlib.call(evaluator, function, arguments)
        if builtin := collections.FUNCTIONS.get(name):
            return builtin(evaluator, arguments)
        if (record := records.call(evaluator, callee, call)) is not None:
            return record
        if name.endswith(".get") and not evaluator.models.knows(f"{name}()"):
            return collections.get_on_unknown(evaluator, callee, call)
        if name in _NEVER_RETURN:
            return ()
        if name.startswith("string.Template().") and callee.base and callee.base.invocation:
            return _substituted(evaluator, callee.base.invocation.arguments, arguments)
        if not arguments.positional:
            return None
        if (parsed := parsers.call(evaluator, callee, call)) is not None:
            return evaluator.aliasing.parsed(parsed, call.node, call.frame)
        if name in (*forwarding.CALL_AT_ONCE, *records.RECORD_BUILDERS):
            forward = forwarding.forwards(evaluator, name, arguments)
            callees = forward.callee if forward else ()
            if forward and any(
                type(each) in (Function, Class, Partial, ExternalRef) for each in callees
            ):
                return evaluator.calls.apply(callees, call._replace(arguments=forward.arguments))
        if name.endswith(".strftime"):
            return formatting.strftime(evaluator, arguments.positional[0]())
        if name == "re.compile().sub" and callee.base:
            pattern = Arguments((fixed(callee.base),))
            return strings.substituted(evaluator, pattern.followed_by(arguments))
        if name.startswith("str."):
            rest = call._replace(arguments=arguments._replace(positional=arguments.positional[1:]))
            return join(
                evaluator.calls.method(a, name[4:], rest) for a in arguments.positional[0]()
            )
        if name == "re.sub":
            return strings.substituted(evaluator, arguments)
        if name in ("str", "int", "bytes"):
            return join([_converted(evaluator, name, atom) for atom in arguments.positional[0]()])
        if name == "type":
            return tuple(
                a.cls if isinstance(a, Instance) else Unknown() for a in arguments.positional[0]()
            )
        if name == "getattr":
            return _getattr(evaluator, call)
        if name in loaders.NAMES:
            return loaders.call(evaluator, name, call)
        if name in forwarding.PARTIALS or name == "map":
            forward = forwarding.forwards(evaluator, name, arguments)
            if forward and forward.partial:
                return (Partial(forward.callee, forward.arguments),)
            if forward:
                each = call._replace(arguments=forward.arguments)
                return (Collection((lambda: evaluator.calls.apply(forward.callee, each),), False),)
        if name.startswith("functools.") and name != "functools.wraps":
            wrapped = arguments.positional[0]() if self.never_calls_back(name, arguments) else ()
            return wrapped if {Function, Class, Instance} & {*map(type, wrapped)} else None
        return None

    def call_method(
        self, evaluator: Evaluator, receiver: Atom, name: str, call: Invocation
    ) -> Values | None:
        if isinstance(receiver, (Collection, Table)):
            return collections.call_method(evaluator, receiver, name, call)
        if name in ("enter_context", "enter_async_context") and (manager := call.arguments.get(0)):
            return evaluator.entered(manager(), call.node, call.frame)
        if name == "strftime" and (layout := call.arguments.get(0)):
            return formatting.strftime(evaluator, layout())
        if name == "get" and isinstance(receiver, Unknown):
            return collections.get_on_unknown(evaluator, receiver, call)
        if isinstance(receiver, Text):
            text = receiver
        elif isinstance(receiver, _IMPLIES_TEXT.get(name, ())):
            text = Text.unknown(receiver.via)
        else:
            return None
        if method := pathlib.METHODS.get(name):
            return pathlib.call(evaluator, method, call.arguments, pathlib.as_path(text))
        if text.is_path and name in ("open", "read_text", "read_bytes"):
            # The same as `open(path)`, so that a model of a parser can tell which file it reads.
            opening = call._replace(arguments=Arguments((fixed(text),)))
            return (ExternalRef("open()", ExternalRef("open"), opening),)
        return None if text.is_path else strings.call_method(evaluator, text, name, call.arguments)

    def attribute(self, evaluator: Evaluator, base: Atom, name: str) -> Values | None:
        if isinstance(base, ExternalRef):
            if base.name == "builtins":
                return (ExternalRef(name),)
            constant = pathlib.CONSTANTS.get(f"{base.name}.{name}")
            return (Text.of(constant),) if constant else None
        if isinstance(base, Text):
            # No string has a `parent`, so whatever does is a path.
            is_path = base.is_path or name.startswith("parent")
            part = pathlib.attribute(pathlib.as_path(base), name) if is_path else None
            return None if part is None else (part,)
        if name in ("__call__", "__wrapped__") and isinstance(base, Function):
            return (base,)
        if name == "__name__" and isinstance(base, Class):
            return (Text.of(node_of(base).name),)
        if name == "__subclasses__" and isinstance(base, Class):
            subclasses = Collection(
                tuple(map(fixed, evaluator.objects.subclasses(base))), exact=False
            )
            return (Partial((ExternalRef("list"),), Arguments((fixed(subclasses),))),)
        if name == "__dict__" and (table := records.as_table(evaluator, base)):
            return (table,)
        if name in records.FIELD_TABLES:
            table = records.field_table(evaluator, base, name)
            return None if table is None else (table,)
        return None

    def item(self, evaluator: Evaluator, base: Atom, key: Lazy, frame: Frame) -> Values | None:
        if type(base) is ExternalRef and base.name == "globals()" and base.invocation:
            module = fixed(Module(base.invocation.frame.code.file.path))
            return _getattr(evaluator, base.invocation._replace(arguments=Arguments((module, key))))
        return records.by_position(evaluator, base, key) if isinstance(base, Instance) else None

    def operate(self, evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
        return operators.operate(evaluator, operator, operands)

    def forwards(self, evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
        return forwarding.forwards(evaluator, name, arguments)

    def never_calls_back(self, name: str, arguments: Arguments) -> bool:
        return forwarding.never_calls_back(name, arguments)

    def computed_member(self, code: Code, node: NodeId) -> tuple[NodeId | None, NodeId] | None:
        match code.nodes[node]:
            case ir.Call(callee, (holder, key, *_)) if spelling(code.nodes, callee) == "getattr":
                return holder, key
            case ir.Call(callee, (key, *_)) if spelling(code.nodes, callee) == "globals().get":
                return None, key
            case ir.Item(base, key) if spelling(code.nodes, base) == "globals()":
                return None, key
        return None

    def passing(self, name: str) -> Passing | None:
        return passing.passing(name)

    def is_standard(self, package: str) -> bool:
        return package in sys.stdlib_module_names or package in _BUILTINS

    def instance_of(self, annotation: str, placeholder: Atom) -> Atom:
        if annotation in pathlib.PATH_TYPES:
            return pathlib.as_path(Text.unknown(placeholder.via))
        if "." not in annotation or annotation.startswith(_UNINFORMATIVE_TYPES):
            return placeholder
        return ExternalRef(annotation + "()", via=placeholder.via)

    def validated(self, evaluator: Evaluator, cls: Class, name: str, values: Values) -> Values:
        return records.validated(evaluator, cls, name, values)

    def field_default(self, evaluator: Evaluator, declared: Values) -> Values:
        return records.field_default(evaluator, declared)

    def declared_default(self, frame: Frame, parameter: str) -> NodeId | None:
        return decorators.declared_default(frame.code.graph, frame.scope, parameter)

    def implicit_arguments(self, method: str, instance: Instance) -> Arguments | None:
        return records.set_name_arguments(instance) if method == "__set_name__" else None

    def enumerated(self, evaluator: Evaluator, cls: Class) -> dict[str, Instance] | None:
        return records.enumerated(evaluator, cls)

    def constructed(self, evaluator: Evaluator, cls: Class, call: Invocation) -> Values | None:
        ancestors = evaluator.objects.outside_ancestors(cls)
        if "typing.TypedDict" in map(evaluator.models.standard, ancestors):
            return collections.FUNCTIONS["dict"](evaluator, call.arguments)
        return None

    def instance_text(self, evaluator: Evaluator, instance: Instance) -> list[Text] | None:
        if value := dict(instance.fields).get("value"):
            return evaluator.texts(value())
        for method in ("__fspath__", "__str__"):
            if result := evaluator.calls.own_method(instance, method):
                return [atom for atom in result if isinstance(atom, Text)]
        return None


def _substituted(evaluator: Evaluator, made: Arguments, given: Arguments) -> Values | None:
    template = made.get(0, "template")
    if given.positional:
        given = spread_keywords(given.positional[0]()).followed_by(given)
    texts = evaluator.texts(template()) if template else ()
    return join([formatting.dollars(evaluator, text, given) for text in texts]) or None


def _converted(evaluator: Evaluator, name: str, atom: Atom) -> Values:
    if is_none(atom):
        return (atom,)
    if name != "int":
        return tuple(Text(text.pieces) for text in evaluator.texts((atom,)))
    if (
        isinstance(atom, Text)
        and (digits := atom.literal)
        and digits.isdecimal()
        and len(digits) < 20
    ):
        return (Scalar(int(digits), atom.pieces[0].origin, atom.via),)
    return (atom,) if isinstance(atom, (Scalar, Text)) else derived(atom)


def _getattr(evaluator: Evaluator, call: Invocation) -> Values | None:
    if len(call.arguments.positional) < 2:
        return None
    bases, names, *default = (argument() for argument in call.arguments.positional)
    found = [
        tagged(evaluator.objects.attribute(base, name.literal, call.frame), name.via)
        if name.literal
        else _any_attribute(evaluator, base, name, call)
        for base in bases
        for name in evaluator.texts(names)
    ]
    return join([*found, *default])


def _any_attribute(evaluator: Evaluator, base: Atom, name: Text, call: Invocation) -> Values:
    """`getattr` with an unknown name. A rule may still model every method of an external object."""
    if not isinstance(base, ExternalRef):
        return derived(base) if isinstance(base, Unknown) else derived(base, name)
    known = evaluator.calls.special(base, "missing attribute", call.frame, call.node) or ()
    return tagged(known, still_open(name.via)) or derived(base, name)
