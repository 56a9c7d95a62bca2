"""Declares hooks: functions that find things, and models of what libraries return.

An outside name is dotted, with `()` for a call's result: `requests.Session().get`. A last part of
`*` stands for any one attribute. The names given are also what leads the analysis to a line.
"""

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Mapping as Table

from portlint.analysis.discover.hooks import Found, Hook, RowReader, Undecided
from portlint.analysis.values.text import Text
from portlint.api.events import (
    Attribute,
    Binding,
    Call,
    ClassEvent,
    Escape,
    FieldRead,
    Literal,
    Mapping,
    Reference,
)
from portlint.api.value import Value

Answers = Iterable[Found | Undecided]
Options = Iterable[Value | Text | None] | None
"""What something may evaluate to. None in place of the list declines to say."""


def on_call(*names: str) -> Callable[[Callable[[Call], Answers]], Hook]:
    """Calls of these outside functions. With no name, every one: that makes the run exhaustive.

    `x[key]` calls `x.__getitem__`, and `key in x` calls `x.__contains__`.
    """
    return lambda function: Hook("call", names, function)


def on_method(
    name: str, *more: str, packages: Sequence[str] = (), given: Sequence[int | str] = ()
) -> Callable[[Callable[[Call], Answers]], Hook]:
    """Calls of methods with these names, on anything that is not known to be first-party.

    With `packages`, only a project that imports one of them is searched for such calls.
    With `given`, only calls that have one of these numbers of positional arguments, or one of
    these keywords. Both spare the analysis from reading every use of a common name.
    """
    return lambda function: Hook("method", (name, *more), function, tuple(packages), tuple(given))


def on_reference(name: str, *more: str) -> Callable[[Callable[[Reference], Answers]], Hook]:
    """Each place that names one of these outside things."""
    return lambda function: Hook("reference", (name, *more), function)


def on_escape(name: str, *more: str) -> Callable[[Callable[[Escape], Answers]], Hook]:
    """Each place that hands one of these watched things to code that cannot be followed."""
    return lambda function: Hook("escape", (name, *more), function)


def on_text(needle: str, *more: str) -> Callable[[Callable[[Literal], Answers]], Hook]:
    """String literals that hold one of these. Docstrings are not literals."""
    return lambda function: Hook("text", (needle, *more), function)


def on_mapping(key: str, *more: str) -> Callable[[Callable[[Mapping], Answers]], Hook]:
    """Mapping literals with one of these keys, and assignments to such an item."""
    return lambda function: Hook("mapping", (key, *more), function)


def on_keyword(keyword: str, *more: str) -> Callable[[Callable[[Call], Answers]], Hook]:
    """Calls of anything that are given one of these keywords."""
    return lambda function: Hook("keyword", (keyword, *more), function)


def on_binding(pattern: str) -> Callable[[Callable[[Binding], Answers]], Hook]:
    """Assignments, in a module or class body, to names that match a regular expression."""
    return lambda function: Hook("binding", (pattern,), function)


def on_class(base: str, *more: str) -> Callable[[Callable[[ClassEvent], Answers]], Hook]:
    """Descendants of these outside classes: each construction, or with none the definition."""
    return lambda function: Hook("class", (base, *more), function)


def result_of(name: str, *more: str) -> Callable[[Callable[[Call], Options]], Hook]:
    """What calls of these outside functions return. `x.__iter__` gives the elements of `x`."""
    return lambda function: Hook("result", (name, *more), function)


def attribute_of(name: str, *more: str) -> Callable[[Callable[[Attribute], Options]], Hook]:
    """What these attributes of outside things hold."""
    return lambda function: Hook("attribute", (name, *more), function)


def field_of(base: str, *more: str) -> Callable[[Callable[[FieldRead], Options]], Hook]:
    """What the declared fields of these outside classes' descendants hold."""
    return lambda function: Hook("field", (base, *more), function)


def inputs(name: str, *more: str) -> Hook:
    """These outside things, and all that is got from them, come from outside the program.

    So does what a descendant of one holds. `parameter:name` is any parameter so called.
    """
    return Hook("input", (name, *more), lambda _: None)


def identifiers(name: str, *more: str) -> Hook:
    """These, and all that is got from them, are ids or digests: a path made of one is relative."""
    return Hook("name", (name, *more), lambda _: None)


def behaves_like(standard: str, name: str, *more: str) -> Hook:
    """These do what one of the language's own does. A method's receiver is its first argument."""
    return Hook("like", (name, *more), lambda _: standard)


def transparent(name: str, *more: str) -> Hook:
    """These packages only inspect or wrap a function, and pass its calls straight on."""
    return Hook("transparent", (name, *more), lambda _: None)


def shared_state(spelling: str, *more: str) -> Hook:
    """A framework shares one object under these names: what is set on it is read anywhere."""
    return Hook("state", (spelling, *more), lambda _: None)


def from_rows(
    function: Callable[[Sequence[Table[str, object]], str], Iterable[Hook]],
) -> RowReader:
    """Makes hooks when an analysis starts, given the project's catalogue rows and their file."""
    return RowReader(function)
