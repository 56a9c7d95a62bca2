"""What a first-party module gives to those that import it, as ESM or as CommonJS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.values.atoms import UNKNOWN, Module, Values, join
from portlint.languages.javascript.conventions import STAR_EXPORTS, WHOLE_EXPORT, export_variable

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def whole(evaluator: Evaluator, module: Module) -> Values | None:
    """The value of `module.exports`, if the module has one."""
    file = evaluator.program.files.get(module.path)
    if file is None or WHOLE_EXPORT not in file.binders:
        return None
    return evaluator.names.final(file, WHOLE_EXPORT)


def member(evaluator: Evaluator, module: Module, name: str) -> Values:
    pending = [module.path]
    for path in pending:
        file = evaluator.program.files.get(path)
        if file is None:
            continue
        final, variable = evaluator.names.final, export_variable(name)
        if variable in file.binders or variable in file.rebinders:
            return final(file, variable) or UNKNOWN
        if WHOLE_EXPORT in file.binders:
            if name == "default":
                return final(file, WHOLE_EXPORT) or UNKNOWN
            frame = evaluator.top_of(file)
            values = [v for v in final(file, WHOLE_EXPORT) or () if not isinstance(v, Module)]
            if values:
                return join([evaluator.objects.attribute(v, name, frame) for v in values])
        reexported = final(file, STAR_EXPORTS) or final(file, WHOLE_EXPORT)
        pending += [
            m.path for m in reexported or () if isinstance(m, Module) and m.path not in pending
        ]
    return UNKNOWN
