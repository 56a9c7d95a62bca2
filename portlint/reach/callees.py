"""Tells what a call calls by its spelling alone."""

from collections.abc import Iterator

from portlint.analysis.index.program import Code, UnitId
from portlint.ir import nodes as ir
from portlint.ir.nodes import NodeId
from portlint.ir.operands import alternatives
from portlint.reach.modules import Modules

_LONGEST_CHAIN = 10


def dotted_name(modules: Modules, code: Code, node_id: NodeId, depth: int = 0) -> str:
    """Through imports and plain assignments: `environ.Env().read_env`."""
    node = code.nodes[[*alternatives(code.nodes, node_id), node_id][0]]
    match node:
        case ir.Attribute() if depth < _LONGEST_CHAIN:
            return f"{dotted_name(modules, code, node.base, depth + 1)}.{node.name}"
        case ir.Call() if depth < _LONGEST_CHAIN:
            return f"{dotted_name(modules, code, node.callee, depth + 1)}()"
        case ir.Global() if depth < _LONGEST_CHAIN:
            return _global_name(modules, code, node.name, depth + 1) or node.name
        case ir.Import():
            return ".".join(filter(None, (node.module, node.member)))
        case ir.Function():
            return code.graph.scopes[node.scope].name
    return ""


def _global_name(modules: Modules, code: Code, name: str, depth: int) -> str:
    for index in code.file.binders.get(name, ()):
        unit = code.file.units[index]
        for each in unit.imports:
            if each.local == name:
                return ".".join(filter(None, (each.module, each.member)))
        if not unit.only_imports:
            binder = modules.program.lowered((code.file.path, index))
            if (value := binder.graph.exports.get(name)) is not None:
                return dotted_name(modules, binder, value, depth)
    return ""


def definitions(modules: Modules, caller: Code, dotted: str) -> Iterator[tuple[UnitId, str]]:
    """The unit and name of a function or constructor, in the caller's file or one it imports."""
    own, name = caller.file.path, dotted.rpartition(".")[2]
    imports = (each for unit in caller.file.units for each in unit.imports)
    sources = (each for each in imports if dotted.startswith(f"{each.module}."))
    paths = {path for each in sources for path in modules.loaded_by(own, each)}
    for file in map(modules.files.__getitem__, sorted(paths) if name != dotted else [own]):
        initialiser = file.language.initialiser
        for index in [0] if file.outline.eager else file.binders.get(name, ()):
            if initialiser in (methods := file.units[index].methods):
                yield (file.path, methods[initialiser]), initialiser
            elif not file.units[index].only_imports:
                yield (file.path, index), name
