"""Analyses one project again and again, redoing as little as each edit allows."""

import gc

from portlint.driver.contents import Contents
from portlint.driver.parsed_files import ParsedFiles
from portlint.driver.request import Knowledge, Options, Sources
from portlint.driver.run import Analysis
from portlint.driver.store import Store
from portlint.model.records import Inventory


class Session:
    """One for each project, called from one thread at a time.

    An exception raised by `options.progress` cancels a call and leaves the session usable.
    """

    def __init__(self) -> None:
        self._last: tuple[object, Contents, Analysis, Inventory] | None = None
        self._files: ParsedFiles | None = None

    def analyse(self, sources: Sources, knowledge: Knowledge, options: Options) -> Inventory:
        """The result is always that of a fresh analysis."""
        manner = options._replace(progress=None, preview=None)
        request = (
            sources._replace(read=str.encode, unscanned=tuple, preload=tuple),
            knowledge,
            manner,
        )
        if (inventory := self._revised(request, sources)) is not None:
            return inventory
        gc.unfreeze()
        contents = Contents(sources)
        analysis = Analysis(contents, knowledge, options, Store.open(options), self._files)
        self._files = analysis.files
        inventory = analysis.run()
        if analysis.parsing.is_repeatable:
            self._last = request, contents, analysis, inventory
        gc.collect()
        gc.freeze()  # Or else each full collection would hold up an edit to look at all of it.
        return inventory

    def close(self) -> None:
        self._last = self._files = None
        gc.unfreeze()

    def _revised(self, request: object, sources: Sources) -> Inventory | None:
        last, self._last = self._last, None  # A revision that fails leaves nothing to build on.
        if last is None or last[0] != request:
            return None
        _, contents, analysis, inventory = last
        changed = contents.refresh(sources)
        before = {path: data for path, data in changed.items() if isinstance(data, bytes)}
        revised = analysis.revise(before) if before else inventory
        if revised is None or len(before) < len(changed):
            return None
        self._last = request, contents, analysis, revised
        return revised
