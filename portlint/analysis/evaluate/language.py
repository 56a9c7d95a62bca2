"""What the shared evaluator asks of each language: imports, operators and built-ins."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from portlint.analysis.values.atoms import (
    Arguments,
    Atom,
    Class,
    Instance,
    Invocation,
    Lazy,
    Module,
    Outside,
    Values,
)
from portlint.analysis.values.text import Text
from portlint.ir.nodes import NodeId
from portlint.ir.outline import Imported

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.values.frames import Frame


class Forward(NamedTuple):
    """A call that a library makes on its caller's behalf, as `map` and `Thread` do."""

    callee: Values
    arguments: Arguments
    partial: bool = False
    """More arguments may follow."""


class Language(ABC):
    """One instance serves one project. A method that returns None has nothing to say."""

    initialiser: str
    """The method that a constructor runs."""
    leads: frozenset[str] = frozenset()
    """Outside names whose results may be anything that a rule watches: dynamic imports."""

    @abstractmethod
    def resolve(self, importer: str, module: str) -> str | None:
        """The path of the first-party file or folder that an import names."""

    @abstractmethod
    def is_ambient(self, name: str) -> bool:
        """Whether the name is there without an import."""

    def loaded_files(self, importer: str, imported: Imported) -> Iterator[str]:
        """The first-party files that running an import may load."""
        if module := self.resolve(importer, imported.loads):
            yield module
            if imported.member and (submodule := self.submodule(module, imported.member)):
                yield submodule

    def knows(self, name: str) -> bool:
        """Whether this dotted outside name is one of the built-ins modelled here."""
        return False

    def module_name(self, path: str) -> str:
        """The name by which a module's package holds it."""
        return ""

    def outside_name(self, module: str) -> str:
        """What catalogue rows call a module that is not first-party."""
        return module

    def submodule(self, module: str, name: str) -> str | None:
        return None

    def implicit_global(self, path: str, name: str) -> Values | None:
        """`__file__` and its like."""
        return None

    def exported(self, evaluator: Evaluator, module: Module, name: str | None) -> Values | None:
        """What importers get under a name, or with none for the module as a whole."""
        return None

    def call(self, evaluator: Evaluator, callee: Outside, call: Invocation) -> Values | None:
        return None

    def call_method(
        self, evaluator: Evaluator, receiver: Atom, name: str, call: Invocation
    ) -> Values | None:
        """A method of something that is not a first-party object."""
        return None

    def attribute(self, evaluator: Evaluator, base: Atom, name: str) -> Values | None:
        """An attribute of something that is not a first-party object."""
        return None

    def item(self, evaluator: Evaluator, base: Atom, key: Lazy, frame: Frame) -> Values | None:
        """`base[key]`, where the base is no container."""
        return None

    def operate(self, evaluator: Evaluator, operator: str, operands: list[Values]) -> Values | None:
        return None

    def forwards(self, evaluator: Evaluator, name: str, arguments: Arguments) -> Forward | None:
        """`name` is the outside function's, or `.method` for a method of anything."""
        return None

    def never_calls_back(self, name: str) -> bool:
        """Whether a function or class given to this outside function stays in view."""
        return False

    def instance_of(self, annotation: Outside, placeholder: Atom) -> Atom:
        """What an unknown value is, given its declared type."""
        return placeholder

    def field_default(self, evaluator: Evaluator, declared: Values) -> Values:
        """What a record's field holds when its constructor is not given one."""
        return declared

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
