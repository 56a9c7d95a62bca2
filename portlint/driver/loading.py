"""Finds the files, left out for their names, that Python code loads by a name in a string."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

_LOADERS = "import_module|__import__|iter_modules|walk_packages|INSTALLED_APPS"
_LOADING = rf"""(?:{_LOADERS})(?:[^\n]|\n +["'f])*"""
"""A loader's line, with the lines of strings that go on from it."""


def _patterns(reserve: Collection[str]) -> list[str]:
    """What may name one of these files: a loader, or anywhere the module's dotted name."""
    tested = "|".join(map(re.escape, _named_like_tests(reserve)))
    dotted = [rf"""["'][\w.]+\.(?:{tested})\b"""] if tested else []
    return [_LOADING, *dotted] if _modules(reserve) else []


def _modules(reserve: Collection[str]) -> list[str]:
    return [path for path in reserve if path.endswith(".py") and not _is_among_tests(path)]


def _named_like_tests(reserve: Collection[str]) -> list[str]:
    stems = {path.removesuffix(".py").rpartition("/")[2] for path in _modules(reserve)}
    return sorted(stem for stem in stems if stem.isascii() and "test" in stem)


def loaded_by_name(
    importers: Iterable[str], reserve: Collection[str], read: Callable[[str], bytes]
) -> set[str]:
    """`import_module("jobs.speed_test")`, or any of a package that is named and then listed."""
    names, sought = set[str](), _patterns(reserve)
    words = [each.encode() for each in (*_LOADERS.split("|"), *_named_like_tests(reserve))]
    for path in (each for each in importers if sought and each.endswith(".py")):
        with suppress(OSError):
            data = read(path)
            # Looking for a plain word is far quicker than a regular expression.
            for pattern in sought if any(word in data for word in words) else ():
                for statement in re.findall(pattern, data.decode("latin-1"), re.ASCII):
                    names.update(re.findall(r"""["'](\w[\w.]*)""", statement))
    return {p for p in reserve if names and not _is_among_tests(p) and _is_named(p, names)}


def _is_among_tests(path: str) -> bool:
    *folders, name = path.split("/")
    return name in ("conftest.py", "tests.py") or any(each.startswith("test") for each in folders)


def _is_named(path: str, names: set[str]) -> bool:
    """A package's name stands for its modules, apart from its `test_…` ones."""
    *folders, module = path.removesuffix(".py").split("/")
    packages = (".".join(folders[start:]) for start in range(len(folders)))
    endings = (f".{module}",) if module.startswith("test") else (f".{module}", ".", "")
    return any(package + ending in names for package in packages for ending in endings)
