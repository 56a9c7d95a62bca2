"""Finds the files, left out for their names, that Python code loads by a name in a string."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from portlint.driver.edits import matches

_LOADERS = "import_module|__import__|iter_modules|walk_packages|INSTALLED_APPS"
_LOADING = rf"""(?:{_LOADERS})(?:[^\n]|\n +["'f])*"""
"""A loader's line, with the lines of strings that go on from it."""


def patterns(reserve: Collection[str]) -> list[str]:
    """What may name one of these files: a loader, or anywhere the module's dotted name."""
    modules = [path for path in reserve if path.endswith(".py") and not _is_a_test(path)]
    stems = sorted({path.removesuffix(".py").rpartition("/")[2] for path in modules})
    tested = [stem for stem in stems if stem.isascii() and "_test" in stem]
    dotted = [rf"""["'][\w.]+\.(?:{"|".join(map(re.escape, tested))})\b"""] if tested else []
    return [_LOADING, *dotted] if modules else []


def loaded_by_name(
    importers: Iterable[str], reserve: Collection[str], read: Callable[[str], bytes]
) -> set[str]:
    """`import_module("jobs.speed_test")`, or any of a package that is named and then listed."""
    names, sought = set[str](), patterns(reserve)
    for path in (each for each in importers if sought and each.endswith(".py")):
        with suppress(OSError):
            for statement in matches(sought, read(path)):
                names.update(re.findall(r"""["'](\w[\w.]*)""", statement.decode("latin-1")))
    return {path for path in reserve if names and not _is_a_test(path) and _is_named(path, names)}


def _is_a_test(path: str) -> bool:
    return any(part.startswith(("test", "conftest")) for part in path.split("/"))


def _is_named(path: str, names: set[str]) -> bool:
    """A package's name stands for its modules."""
    *folders, module = path.removesuffix(".py").split("/")
    packages = (".".join(folders[start:]) for start in range(len(folders)))
    return any(names & {each, f"{each}.", f"{each}.{module}"} for each in packages)
