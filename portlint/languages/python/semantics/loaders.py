"""The functions that import a module by its name or its path."""

from __future__ import annotations

from posixpath import normpath
from typing import TYPE_CHECKING

from portlint.analysis.values.atoms import UNKNOWN, ExternalRef, Invocation, Module, Values, join
from portlint.analysis.values.text import HOLE

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator

_BY_PATH = "importlib.util.module_from_spec"
NAMES = frozenset({"__import__", "importlib.import_module", "pkgutil.resolve_name", _BY_PATH})


def call(evaluator: Evaluator, function: str, call: Invocation) -> Values:
    given = call.arguments.positional[0]()
    if function == _BY_PATH:
        return _at_paths(evaluator, given) or UNKNOWN
    names = [text.literal for text in evaluator.texts(given)]
    return join([_named(evaluator, function, each, call) if each else UNKNOWN for each in names])


def _named(evaluator: Evaluator, function: str, name: str, call: Invocation) -> Values:
    member = None
    if function == "__import__" and not call.arguments.get(3, "fromlist"):
        name = name.partition(".")[0]
    elif function == "pkgutil.resolve_name" and "." in (dotted := name.replace(":", ".")):
        name, _, member = dotted.rpartition(".")
    return evaluator.names.imported(call.frame.code.file, name, member)


def _at_paths(evaluator: Evaluator, specs: Values) -> Values:
    calls = (spec.invocation for spec in specs if type(spec) is ExternalRef)
    locations = (each.arguments.get(1, "location") for each in calls if each)
    texts = evaluator.texts(join([location() for location in locations if location]))
    paths = (normpath(text.skeleton.removeprefix(f"{HOLE}/")) for text in texts)
    return tuple(Module(path) for path in paths if path in evaluator.program.files)
