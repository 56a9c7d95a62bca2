"""Runs portlint as if every folder and file had been renamed to sort the other way round.

Renaming them on disk would also change the paths that a package works out from `__file__`, and the
modules that it names in strings, so that no findings could be compared.
"""

from portlint.analysis.index import program
from portlint.cli import console
from portlint.driver import run
from portlint.driver.findings_cache import FindingsCache
from portlint.driver.ledger import Ledger


class Reversed(str):
    __hash__ = str.__hash__
    __lt__, __gt__, __le__, __ge__ = str.__gt__, str.__lt__, str.__ge__, str.__le__


def reversed_program(files, *others):
    for file in files:
        file.path = Reversed(file.path)
    return program.Program(files[::-1], *others)


if __name__ == "__main__":
    run.Program = reversed_program
    FindingsCache.load = FindingsCache.save = Ledger._load = Ledger.save = lambda *_: None
    console()
