"""Analyses one project again and again, and keeps its parsed files in memory between times."""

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
        self._last: tuple[object, Contents, Inventory] | None = None
        self._files: ParsedFiles | None = None

    def analyse(self, sources: Sources, knowledge: Knowledge, options: Options) -> Inventory:
        """The result is always that of a fresh analysis."""
        manner = options._replace(progress=None, preview=None)
        request = (
            sources._replace(read=str.encode, unscanned=tuple, preload=tuple),
            knowledge,
            manner,
        )
        if self._last and self._last[0] == request and self._last[1].are_still(sources):
            return self._last[2]
        contents, store = Contents(sources), Store.open(options)
        analysis = Analysis(contents, knowledge, options, store, self._files)
        self._last, self._files = None, analysis.files
        inventory = analysis.run()
        if analysis.parsing.is_repeatable:
            self._last = request, contents, inventory
        del analysis
        gc.collect()  # An analysis is full of cycles, and the next one will not stop to free them.
        return inventory

    def close(self) -> None:
        self._last = self._files = None
