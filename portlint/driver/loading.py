"""Finds the files, left out for their names, that Python code loads by a name in a string."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

_LOADER = r"import_module|__import__|iter_modules|walk_packages|INSTALLED_APPS"
_NAME = r"""["'](\w[\w.]*)"""
LOADING = (rf"(?:{_LOADER})(?:[^\n]|\n +[\"'f])*",)
"""A loader's line, with the lines of strings that go on from it."""


def loaded_by_name(
    importers: Iterable[str], reserve: Collection[str], read: Callable[[str], bytes]
) -> set[str]:
    """`import_module("jobs.speed_test")`, or any of a package that is named and then listed."""
    names: set[str] = set()
    for path in (each for each in importers if reserve and each.endswith(".py")):
        with suppress(OSError):
            for statement in re.findall(LOADING[0].encode(), read(path)):
                names.update(re.findall(_NAME, statement.decode("latin-1")))
    return {path for path in reserve if _is_named(path, names)} if names else set()


def _is_named(path: str, names: set[str]) -> bool:
    """A package's name stands for its modules, but not for those that look like its tests."""
    *folders, module = path.removesuffix(".py").split("/")
    packages = {".".join(folders[start:]) for start in range(len(folders))}
    if not names.isdisjoint(f"{package}.{module}" for package in packages):
        return True
    is_test = module.startswith(("test", "conftest")) or any(f.startswith("test") for f in folders)
    return not is_test and not names.isdisjoint({*packages, *(f"{each}." for each in packages)})
