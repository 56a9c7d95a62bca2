"""Runs the analysis over a project's files, with workers and caches."""

from portlint.driver.request import Knowledge, Options, Sources
from portlint.model.records import Inventory

__all__ = ["analyse"]


def analyse(sources: Sources, knowledge: Knowledge, options: Options) -> Inventory:
    """Raises `PortlintError` for a bad catalogue row, or a hook that fails."""
    from portlint.driver.contents import Contents
    from portlint.driver.findings_cache import FindingsCache
    from portlint.driver.store import Store

    contents, store = Contents(sources), Store.open(options)
    cache = FindingsCache(store, contents, knowledge, options)
    inventory = cache.load()
    if inventory is None:
        # Imported late: a run that finds nothing changed needs no parser and no evaluator.
        from portlint.driver.run import Analysis

        analysis = Analysis(contents, knowledge, options, store)
        inventory = analysis.run()
        if analysis.parsing.is_repeatable:
            cache.save(inventory)
        store.trim()
    return inventory
