"""Lowers functions, classes and annotations."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import libcst as cst

from portlint.ir import nodes as ir
from portlint.ir.graph import Role
from portlint.ir.nodes import NodeId, ParameterStyle
from portlint.ir.spans import Span
from portlint.languages.python.conventions import DOTTED_NAME, ROLES
from portlint.languages.python.lower.expressions import Expressions, identifier, last_name
from portlint.languages.python.lower.positions import Positions

_UNINFORMATIVE_TYPES = {
    "str",
    "int",
    "bool",
    "float",
    "bytes",
    "object",
    "Any",
    "dict",
    "list",
    "None",
}
_LISTS = ("list", "set", "frozenset", "sequence", "iterable", "iterator", "contextvar", "queue")
_MAPPINGS = ("dict", "mapping", "mutablemapping", "defaultdict")


class Definitions(Expressions):
    def __init__(self, positions: Positions, is_method: bool) -> None:
        super().__init__(positions)
        self._is_method = is_method

    @abstractmethod
    def block(self, statements: Sequence[cst.CSTNode]) -> None: ...

    def function(self, node: cst.FunctionDef) -> None:
        decorator_names = [last_name(decorator.decorator) for decorator in node.decorators]
        if "overload" in decorator_names:
            return
        kind = self.graph.body.kind
        role: Role = "function"
        if kind == "class" or (kind == "top" and self._is_method):
            decorator_names += ["classmethod"] * (node.name.value == "__init_subclass__")
            role = next(
                (
                    ROLES[decorator_name]
                    for decorator_name in decorator_names
                    if decorator_name in ROLES
                ),
                "method",
            )
        decorators = self._decorators(node.decorators)
        parameters = self._parameters(node.params, has_receiver=role != "function")
        returns = self._declared(node.returns)
        name, span = identifier(node.name), self.at(node.name)
        with self.graph.function(name, role, span) as body:
            for parameter in parameters:
                self.graph.parameter(parameter)
            self.block(node.body.body)
            body.annotation = returns
        self.graph.may_run_later(body)
        self._decorate(body.node, decorators)
        if "setter" not in decorator_names and "deleter" not in decorator_names:
            self.graph.assign(name, body.node, span)

    def lambda_(self, node: cst.Lambda) -> NodeId:
        parameters = self._parameters(node.params, has_receiver=False)
        with self.graph.function("", "function", self.at(node)) as body:
            for parameter in parameters:
                self.graph.parameter(parameter)
            self.graph.return_(self.expression(node.body))
        self.graph.may_run_later(body)
        return body.node

    def class_(self, node: cst.ClassDef) -> None:
        decorators = self._decorators(node.decorators)
        for argument in node.bases:
            if isinstance(argument.value, cst.Subscript):
                self._calls_in_type(argument.value)
        bases = tuple(
            self.expression(base.value if isinstance(base, cst.Subscript) else base)
            for base in (argument.value for argument in node.bases)
        )
        _, keywords = self.arguments(node.keywords)
        name, span = identifier(node.name), self.at(node.name)
        header = ir.Class(name, bases, keywords, (), (), bool(decorators), span)
        with self.graph.class_body(header) as body:
            self.block(node.body.body)
        self._decorate(body.node, decorators)
        self.graph.assign(name, body.node, span)

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> list[tuple[NodeId, Span]]:
        return [
            (self.expression(node.decorator), self.at(node.decorator))
            for node in nodes
            if last_name(node.decorator) not in (*ROLES, "setter", "deleter")
        ]

    def _decorate(self, definition: NodeId, decorators: list[tuple[NodeId, Span]]) -> None:
        """Calls each decorator. Unsound: the name keeps the bare function's result."""
        for decorator, span in decorators:
            self.add(ir.Call(decorator, (definition,), (), None, span, decorating=True))

    def _parameters(self, node: cst.Parameters, has_receiver: bool) -> list[ir.Parameter]:
        parameters = []
        for index, (parameter, style) in enumerate(_styled(node)):
            if has_receiver and index == 0 and style in ("positional", "either"):
                style = "receiver"
            default = self.expression(parameter.default) if parameter.default else None
            annotation = self._declared(parameter.annotation)
            name = parameter.name
            parameters.append(
                ir.Parameter(identifier(name), style, default, annotation, self.at(name))
            )
        return parameters

    def _declared(self, node: cst.Annotation | None) -> NodeId | None:
        is_informative = node and last_name(node.annotation) not in _UNINFORMATIVE_TYPES
        return self.annotation(node.annotation) if node and is_informative else None

    def annotation(self, node: cst.BaseExpression) -> NodeId:
        extras: list[NodeId] = []
        types = tuple(self._types(node, extras))
        return self.add(ir.Annotation(types, tuple(extras), self.at(node), self._container(node)))

    def _container(self, node: cst.BaseExpression) -> NodeId | None:
        """For `list[Store]` and `dict[str, Store]`."""
        if not isinstance(node, cst.Subscript):
            return None
        generic, span = last_name(node.value).lower(), self.at(node)
        held = getattr(node.slice[-1 if generic in _MAPPINGS else 0].slice, "value", None)
        if not isinstance(held, (cst.Name, cst.Attribute, cst.SimpleString)):
            return None
        if generic not in (*_LISTS, *_MAPPINGS) or last_name(held) in _UNINFORMATIVE_TYPES:
            return None
        member = self.add(ir.Binding("", None, self.annotation(held), span))
        if generic in _LISTS:
            return self.add(ir.Sequence((member,), False, span))
        return self.add(ir.Mapping(((self.add(ir.Opaque(span)), member),), span))

    def _types(self, node: cst.BaseExpression, extras: list[NodeId]) -> Iterator[NodeId]:
        if isinstance(node, cst.BinaryOperation):
            yield from self._types(node.left, extras)
            yield from self._types(node.right, extras)
        elif isinstance(node, cst.SimpleString):
            yield from self._quoted_types(node.raw_value, self.at(node))
        elif not isinstance(node, cst.Subscript):
            yield self.expression(node)
        else:
            generic = last_name(node.value)
            arguments = [e.slice.value for e in node.slice if isinstance(e.slice, cst.Index)]
            if generic == "Annotated":
                extras += map(self.expression, arguments[1:])
                del arguments[1:]
            elif generic == "Optional":
                yield self.constant(None)
            elif generic not in ("Union", "Final"):
                self._calls_in_type(node)
                extras += map(self.expression, arguments if generic == "Literal" else ())
                yield self.expression(node.value)
                return
            for argument in arguments:
                yield from self._types(argument, extras)

    def _calls_in_type(self, node: cst.BaseExpression) -> None:
        """A type that is otherwise ignored still runs its calls: `list[Annotated[str, f()]]`."""
        if isinstance(node, cst.Call):
            self.expression(node)
        elif isinstance(node, cst.BinaryOperation):
            self._calls_in_type(node.left)
            self._calls_in_type(node.right)
        elif isinstance(node, cst.Subscript):
            for element in node.slice:
                if isinstance(element.slice, cst.Index):
                    self._calls_in_type(element.slice.value)

    def _quoted_types(self, text: str, span: Span) -> Iterator[NodeId]:
        if not text.startswith(("Optional[", "Union[")):
            text = text.partition("[")[0]
        for dotted in DOTTED_NAME.findall(text):
            root, *names = dotted.split(".")
            if root in ("None", "Optional"):
                yield self.constant(None)
            elif root != "Union":
                value = self.graph.read(root, span)
                for name in names:
                    value = self.add(ir.Attribute(value, name, span))
                yield value


def _styled(node: cst.Parameters) -> Iterator[tuple[cst.Param, ParameterStyle]]:
    yield from ((parameter, "positional") for parameter in node.posonly_params)
    yield from ((parameter, "either") for parameter in node.params)
    if isinstance(node.star_arg, cst.Param):
        yield node.star_arg, "rest"
    yield from ((parameter, "keyword") for parameter in node.kwonly_params)
    if node.star_kwarg:
        yield node.star_kwarg, "keywords"
