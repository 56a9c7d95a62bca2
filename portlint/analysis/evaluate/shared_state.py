"""Objects that are shared by their name alone, such as Flask's `g` and Node's `global`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from portlint.analysis.index.program import Code
from portlint.analysis.values.atoms import Outside, Unknown, Values, filled_in_later, join
from portlint.ir import nodes as ir
from portlint.ir import words

if TYPE_CHECKING:
    from portlint.analysis.evaluate.evaluator import Evaluator


def in_shared_state(evaluator: Evaluator, read: ir.Attribute, code: Code, bases: Values) -> Values:
    """`request.app.state.cache` holds whatever any `….state.cache = …` has put there."""
    holders = evaluator.models.state_holders(getattr(code.nodes[read.base], "name", ""))
    if not holders or not any(type(base) in (Unknown, Outside) for base in bases):
        return ()
    stored = []
    for word in (words.stored(words.member(holder, read.name)) for holder in holders):
        for storer in map(evaluator.program.code, evaluator.program.mentions(word)):
            stores = (storer.nodes[each] for each in storer.graph.mentions.get(word, ()))
            assigned = (each.value for each in stores if type(each) is ir.Changed)
            stored.append(evaluator.each(assigned, evaluator.top(storer)))
    return filled_in_later(join(stored)) if stored else ()


def state_assigned(evaluator: Evaluator, code: Code, change: ir.Changed) -> str | None:
    """The attribute that this store sets on a shared object, if it sets one."""
    holder = getattr(code.nodes[change.base], "name", "")
    is_shared = change.change == "attribute" and evaluator.models.state_holders(holder)
    return getattr(code.nodes[change.key or 0], "value", None) if is_shared else None
