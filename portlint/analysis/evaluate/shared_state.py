"""Objects that are shared by their name alone, such as Flask's `g` and Node's `global`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.flow.uses import literal_at
from portlint.analysis.index.program import Code, Place
from portlint.analysis.limits import Limits
from portlint.analysis.values.atoms import ExternalRef, Unknown, Values, filled_in_later, join
from portlint.ir import nodes as ir
from portlint.ir import words

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def in_shared_state(evaluator: Evaluator, read: ir.Attribute, code: Code, bases: Values) -> Values:
    """`request.app.state.cache` holds whatever any `….state.cache = …` has put there."""
    holder = getattr(code.nodes[read.base], "name", "")
    if not any(type(base) in (Unknown, ExternalRef) for base in bases):
        return ()
    stores = _stores(evaluator, holder, read.name)
    stored = [evaluator.evaluate(value, evaluator.top(storer)) for storer, value in stores]
    return filled_in_later(join(stored)) if stored else ()


def state_assigned(evaluator: Evaluator, code: Code, change: ir.Changed) -> str | None:
    """The attribute that this store sets on a shared object, if its readers will find it."""
    holder = getattr(code.nodes[change.base], "name", "")
    name = literal_at(code.nodes, change.key) if change.change == "attribute" else ""
    return name if name and _stores(evaluator, holder, name) else None


def _stores(evaluator: Evaluator, holder: str, name: str) -> list[Place]:
    """The values assigned to it; or none if there are very many, as for a response's `ctx.body`."""
    program = evaluator.program
    spellings = [
        words.stored(words.member(e, name)) for e in evaluator.models.state_holders(holder)
    ]
    units = [(word, unit) for word in spellings for unit in program.mentions(word)]
    if len(units) > Limits.shared_stores:
        return []
    found = ((program.code(unit), word) for word, unit in units)
    stores = (
        (code, code.nodes[n]) for code, word in found for n in code.graph.mentions.get(word, ())
    )
    return [(code, store.value) for code, store in stores if type(store) is ir.Changed]
