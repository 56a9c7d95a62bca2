"""Analyses one project again and again."""

from portlint.driver import analyse
from portlint.driver.request import Knowledge, Options, Sources
from portlint.model.records import Inventory


class Session:
    """One for each project, called from one thread at a time.

    An exception raised by `options.progress` cancels a call and leaves the session usable.
    """

    def analyse(self, sources: Sources, knowledge: Knowledge, options: Options) -> Inventory:
        return analyse(sources, knowledge, options)

    def close(self) -> None:
        """Free what is kept between calls."""
