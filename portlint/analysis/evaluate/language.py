"""What the shared evaluator asks of each language, and of the rules' models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from portlint.analysis.flow.paths import Passing
from portlint.analysis.index.imports import Naming
from portlint.analysis.values.atoms import (
    Arguments,
    Atom,
    Class,
    ExternalRef,
    Instance,
    Invocation,
    Lazy,
    Module,
    Values,
)
from portlint.analysis.values.text import Text
from portlint.ir.nodes import NodeId

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.index.program import Code, File
    from portlint.analysis.values.frames import Frame


Operator = Literal[
    "call", "enter", "item", "store item", "contains", "iterate", "missing attribute", "descriptor",
    "+", "-", "/", "%", "|",
]  # fmt: skip
HOOK_NAMES: Mapping[Operator, str] = {
    "call": "__call__",
    "enter": "__enter__",
    "item": "__getitem__",
    "contains": "__contains__",
    "iterate": "__iter__",
    "missing attribute": "__getattr__",
}
"""The names under which hooks watch an external value's operators, in any language."""


class Models(Protocol):
    """What the rules say that external values evaluate to. None means that no rule knows."""

    def knows(self, name: str) -> bool: ...

    def data_files(self, pattern: str) -> Sequence[object]:
        """The files that a model may take values from. The evaluator does not look into them."""

    def standard(self, name: str) -> str:
        """The standard function or type that a library's behaves like, or else the same name."""

    def never_calls_back(self, name: str) -> bool: ...

    def is_a_name(self, name: str) -> bool:
        """Whether this is an id or a digest, which cannot be an absolute path."""

    def state_holders(self, holder: str) -> Sequence[str]:
        """If a framework shares an object of this name, such as Flask's `g`, all of its names."""

    def result(self, callee: ExternalRef, call: Invocation) -> Values | None: ...

    def attribute(self, attribute: ExternalRef) -> Values | None: ...

    def elements(self, iterable: ExternalRef) -> Values | None: ...

    def field(self, instance: Instance, name: str) -> Values | None: ...


class Forward(NamedTuple):
    """A call that a library makes on its caller's behalf, as `map` and `Thread` do."""

    callee: Values
    arguments: Arguments
    partial: bool = False
    """More arguments may follow."""


class Language(Naming):
    """The semantics of one language. A method returns None for what it does not model."""

    operators: Mapping[Operator, str] = {}
    """The method by which a class gives an operator its meaning."""
    interface = ""
    """The base class that makes a class a structural interface: Python's `Protocol`."""
    class_variable = ""
    """The annotation of a field that belongs to the class, and not to instances: `ClassVar`."""

    def is_followed(self, special_method: str) -> bool:
        """Whether the analysis sees the implicit calls of this special method."""
        return special_method in (self.initialiser, *self.operators.values())

    def knows(self, name: str) -> bool:
        """Whether this dotted external name is one of the built-ins modelled here."""
        return False

    def implicit_global(self, path: str, name: str) -> Values | None:
        """`__file__` and its like."""
        return None

    def computed_global(self, evaluator: Evaluator, file: File, name: str) -> Values | None:
        """What a module's `__getattr__` gives for a name that the module does not have."""
        return None

    def exported(self, evaluator: Evaluator, module: Module, name: str | None) -> Values | None:
        """What importers get under a name, or with none for the module as a whole."""
        return None

    def call(self, evaluator: Evaluator, callee: ExternalRef, call: Invocation) -> Values | None:
        return None

    def call_method(
        self, evaluator: Evaluator, receiver: Atom, name: str, call: Invocation
    ) -> Values | None:
        """A method of something that is not a first-party object."""
        return None

    def attribute(self, evaluator: Evaluator, base: Atom, name: str) -> Values | None:
        """An attribute that no first-party code defines."""
        return None

    def item(self, evaluator: Evaluator, base: Atom, key: Lazy, frame: Frame) -> Values | None:
        """`base[key]`, where the base is no container."""
        return None

    def operate(self, evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
        return None

    def forwards(self, evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
        """The call that a built-in makes for its caller. `name` is dotted, or `.method` on
        anything.
        """
        return None

    def never_calls_back(self, name: str, arguments: Arguments) -> bool:
        """Whether this built-in leaves uncalled any function that it is given."""
        return False

    def computed_member(self, code: Code, node: NodeId) -> tuple[NodeId | None, NodeId] | None:
        """The object and the name, if the node is like `getattr(obj, name)`. None is the module."""
        return None

    def passing(self, name: str) -> Passing | None:
        """What a built-in function or `.method` gives back, if it changes nothing."""
        return None

    def is_standard(self, package: str) -> bool:
        """Whether an external module or global comes with the language."""
        return False

    def instance_of(self, annotation: str, placeholder: Atom) -> Atom:
        """What an unknown value is, given its declared type."""
        return placeholder

    def field_default(self, evaluator: Evaluator, declared: Values) -> Values:
        """What a record's field holds when its constructor is not given one."""
        return declared

    def validated(self, evaluator: Evaluator, cls: Class, name: str, values: Values) -> Values:
        """What a record's field may hold once the class's validators have run."""
        return values

    def assigned(self, evaluator: Evaluator, base: Atom, name: str, value: Lazy) -> Values | None:
        """What a built-in value becomes when an attribute of it is set."""
        return None

    def declared_default(self, frame: Frame, parameter: str) -> NodeId | None:
        """A default that the function's signature does not show."""
        return None

    def implicit_arguments(self, method: str, instance: Instance) -> Arguments | None:
        """The arguments of a method that the language itself calls."""
        return None

    def enumerated(self, evaluator: Evaluator, cls: Class) -> dict[str, Instance] | None:
        """The members, if the class is an enumeration."""
        return None

    def constructed(self, evaluator: Evaluator, cls: Class, call: Invocation) -> Values | None:
        """What calling the class gives, if that is not an instance of it."""
        return None

    def instance_text(self, evaluator: Evaluator, instance: Instance) -> list[Text] | None:
        return None


class NoLanguage(Language):
    """For questions about an external value that no source file is the context of."""

    initialiser = ""

    def resolve(self, importer: str, module: str) -> None:
        return None

    def is_ambient(self, name: str) -> bool:
        return False
