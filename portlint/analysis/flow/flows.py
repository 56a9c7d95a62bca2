"""Runs each flow once for a whole analysis, and finds by name the stores that no flow can."""

from functools import partial

from portlint.analysis.flow import changes
from portlint.analysis.flow.calls import calls_to
from portlint.analysis.flow.changes import Store
from portlint.analysis.flow.resolver import Owner, Resolver
from portlint.analysis.index.imports import usual_names
from portlint.ir import words
from portlint.ir.outline import COMPUTED


class Flows:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        cache = resolver.program.dependencies.cached
        self.changes_to_node = cache(partial(changes.changes_to_node, resolver))
        self.changes_to_instances = cache(partial(changes.changes_to_instances, resolver))
        self.changes_to_module = cache(partial(changes.changes_to_module, resolver))
        self.calls_to = cache(partial(calls_to, resolver))
        self.stores_by_name = cache(self._stores_by_name)

    def _stores_by_name(self, name: str, owner: Owner, is_lost: bool) -> list[Store]:
        """For an object that a library made, or that the flow lost: it may come back anywhere."""
        resolver, word = self.resolver, words.stored(words.attribute(name))
        program = resolver.program
        if isinstance(owner, str) and not (is_lost and name != COMPUTED):
            units = program.users.assigning_in_module(program.files[owner], name)
        elif name == COMPUTED:
            units = program.users.assigning_computed(_class_name(owner))
        else:
            units = program.mentions(word)
        resolver.program.prefetch(units)
        found = []
        for code in map(resolver.program.code, sorted(units, key=resolver.program.rank)):
            for store in (Store(code, node, ()) for node in code.graph.mentions.get(word, ())):
                verdict = resolver.is_owner(resolver.values(code, store.ir_node.base, ()), owner)
                if verdict or (verdict is None and is_lost and _is_likely(store, name, owner)):
                    found.append(store)
        return found


def _is_likely(store: Store, attribute: str, owner: Owner) -> bool:
    """Whether a store on an unknown object may be on the owner's.

    Most programs assign some `.name`, so a common attribute counts only if its holder is named
    after the class. Unsound, to avoid false findings.
    """
    if attribute != COMPUTED and store.code.file.language.is_distinctive(attribute):
        return True
    holder = getattr(store.code.nodes[store.ir_node.base], "name", "").lstrip("_")
    return holder in usual_names(_class_name(owner))


def _class_name(owner: Owner) -> str:
    return "" if isinstance(owner, str) else getattr(owner[0].nodes[owner[1]], "name", "")
