"""Values as rules see them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from portlint.analysis.evaluate import containers
from portlint.analysis.values.atoms import (
    NONE,
    UNKNOWN,
    Arguments,
    Class,
    Collection,
    ExternalRef,
    Function,
    Instance,
    Invocation,
    Lazy,
    Partial,
    Scalar,
    Table,
    Unknown,
    Values,
    constant_of,
    fixed,
    is_none,
    join,
    provenance_of,
    tagged,
)
from portlint.analysis.values.text import Text

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator
    from portlint.analysis.values.frames import Frame
    from portlint.analysis.values.marks import Provenance
    from portlint.api.events import Call, ClassEvent, Definition


def atoms_of(options: Iterable[Text | Value | None]) -> Values:
    """What a model's answer stands for."""
    return join(NONE if o is None else (o,) if isinstance(o, Text) else o.atoms for o in options)


class Value:
    """Everything that an expression may be."""

    __slots__ = ("_atoms", "_evaluator", "_frame")

    def __init__(self, evaluator: Evaluator, frame: Frame, atoms: Values | Lazy) -> None:
        self._evaluator = evaluator
        self._frame = frame
        """Where it was asked for, which says in what language it is read."""
        self._atoms = atoms

    @property
    def atoms(self) -> Values:
        """Evaluated on first use, so that counting a call's arguments costs nothing."""
        if callable(self._atoms):
            self._atoms = self._atoms()
        return self._atoms

    def _another(self, atoms: Values) -> Value:
        return Value(self._evaluator, self._frame, atoms)

    @property
    def via(self) -> Provenance:
        return provenance_of(self.atoms)

    def options(self) -> list[Value]:
        """Each thing that it may be, on its own."""
        return [self._another((atom,)) for atom in self.atoms or UNKNOWN]

    def texts(self) -> list[Text]:
        """Each option as text. An unknown one is a hole, and None is left out."""
        return self._evaluator.texts(self.atoms or UNKNOWN)

    def constants(self) -> list[object]:
        """The options that are fully known: strings, numbers, booleans and None."""
        return [boxed[0] for atom in self.atoms if (boxed := constant_of(atom))]

    def literals(self) -> list[str]:
        """The options that are fully known strings."""
        return [constant for constant in self.constants() if isinstance(constant, str)]

    def names(self) -> list[str]:
        """The options that are outside things: `sys.stdout`, `io.BytesIO()`."""
        return [atom.name for atom in self.atoms if isinstance(atom, ExternalRef)]

    @property
    def is_known(self) -> bool:
        """Every option is a constant."""
        return bool(self.atoms) and all(map(constant_of, self.atoms))

    @property
    def is_none(self) -> bool:
        return bool(self.atoms) and all(map(is_none, self.atoms))

    @property
    def may_be_none(self) -> bool:
        return any(map(is_none, self.atoms))

    @property
    def is_unknown(self) -> bool:
        return all(isinstance(atom, Unknown) for atom in self.atoms)

    @property
    def is_text(self) -> bool:
        return any(isinstance(atom, Text) for atom in self.atoms)

    @property
    def is_number(self) -> bool:
        return any(isinstance(atom, Scalar) and not is_none(atom) for atom in self.atoms)

    @property
    def is_path(self) -> bool:
        """Some option is a path object, rather than a string."""
        return any(isinstance(atom, Text) and atom.is_path for atom in self.atoms)

    @property
    def is_sequence(self) -> bool:
        return any(isinstance(atom, Collection) for atom in self.atoms)

    @property
    def is_mapping(self) -> bool:
        return any(isinstance(atom, Table) for atom in self.atoms)

    @property
    def is_first_party(self) -> bool:
        """Some option is a function, class or instance that the project defines."""
        return any(isinstance(a, (Function, Partial, Class, Instance)) for a in self.atoms)

    @property
    def handed_in(self) -> bool:
        """Some option is an outside thing that arrived as a parameter."""
        return any(isinstance(atom, ExternalRef) and atom.handed_in for atom in self.atoms)

    def elements(self) -> Value:
        """What iterating over it gives."""
        return self._another(containers.elements(self._evaluator, self.atoms))

    def flattened(self) -> Value:
        """Itself or, for a list, its elements: for arguments that take either."""
        lists = tuple(atom for atom in self.atoms if isinstance(atom, Collection))
        others = tuple(atom for atom in self.atoms if not isinstance(atom, Collection))
        filled = tuple(each for each in lists if each.items)
        return self._another(join([others, containers.elements(self._evaluator, filled)]))

    def get(self, key: str | int) -> Value | None:
        """What a mapping holds under a key, or a list at a position; None if nothing."""
        found: list[Values] = []
        for atom in self.atoms:
            if isinstance(atom, Table):
                wanted = Text.of(key) if isinstance(key, str) else Scalar(key)
                found.append(containers.lookup(atom, (wanted,), known_keys_only=True)[0])
            elif isinstance(atom, Collection) and isinstance(key, int):
                chosen = atom.items[key : key + 1] if atom.exact else atom.items
                found += [tagged(item(), atom.via) for item in chosen]
        return self._another(join(found)) if any(found) else None

    def first(self) -> Value | None:
        """The member that a list starts with; None if it is no list, or an empty one.

        A comprehension has one member that stands for all, and then its first text is taken.
        """
        found = []
        for each in (atom for atom in self.atoms if isinstance(atom, Collection) and atom.items):
            options = tagged(each.items[0](), each.via)
            texts = (n for n, option in enumerate(options, 1) if type(option) is Text)
            is_all_in_one = len(each.items) == 1 and not each.exact
            found.append(options[: next(texts, None)] if is_all_in_one else options)
        return self._another(join(found)) if found else None

    def entries(self) -> Iterator[tuple[Value, Value]]:
        """A mapping's keys and values."""
        for atom in self.atoms:
            for key, value in containers.entries(atom) if isinstance(atom, Table) else ():
                if key:
                    yield self._another(key()), self._another(tagged(value(), atom.via))

    def attribute(self, name: str) -> Value:
        evaluator = self._evaluator
        frame = self._frame
        return self._another(join(evaluator.objects.attribute(a, name, frame) for a in self.atoms))

    def called(self, *arguments: Text) -> Value:
        """What calling it gives."""
        evaluator = self._evaluator
        call = Invocation(Arguments(tuple(map(fixed, arguments))), self._frame, 0)
        return self._another(evaluator.calls.apply(self.atoms, call))

    def assigned(self, name: str) -> Value | None:
        """An attribute that has been assigned to an outside object, if it has."""
        found = [
            values()
            for atom in self.atoms
            if isinstance(atom, ExternalRef) and (values := dict(atom.fields).get(name))
        ]
        return self._another(join(found)) if found else None

    def assigning(self, name: str, *options: Text | Value | None) -> Value:
        """The same object with an attribute set."""
        return self._another(
            tuple(
                atom._replace(fields=(*atom.fields, (name, fixed(*atoms_of(options)))))
                for atom in self.atoms
                if isinstance(atom, (ExternalRef, Instance))
            )
        )

    def calls(self) -> list[Call]:
        """The outside calls that it is the result of."""
        from portlint.api.events import Call

        return [
            Call(self._evaluator, atom.invocation, atom.base)
            for atom in self.atoms
            if isinstance(atom, ExternalRef) and atom.invocation and atom.base
        ]

    def classes(self) -> list[ClassEvent]:
        """The first-party classes that it is, or is an instance of."""
        from portlint.api.events import ClassEvent

        classes = (atom.cls if isinstance(atom, Instance) else atom for atom in self.atoms)
        return [ClassEvent(self._evaluator, cls) for cls in classes if isinstance(cls, Class)]

    def definitions(self) -> list[Definition]:
        """The first-party functions that it is."""
        from portlint.api.events import Definition

        return [Definition(self._evaluator, a) for a in self.atoms if isinstance(a, Function)]
