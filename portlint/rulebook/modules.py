"""Imports the modules that hold rules: built in, installed, and the project's own."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from portlint.model.errors import PortlintError

ENTRY_POINT_GROUP = "portlint.rules"


@cache
def builtin_modules() -> list[ModuleType]:
    return _with_submodules(import_module("portlint.rules"))


def installed_modules() -> list[ModuleType]:
    """The modules that installed packages offer under the entry point group."""
    if not _may_have_entry_points():
        return []
    from importlib.metadata import entry_points

    modules = []
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        with _blaming(f"{entry_point.name} ({entry_point.value})"):
            modules += _with_submodules(import_module(entry_point.module))
    return modules


def local_modules(path: Path) -> list[ModuleType]:
    """A plug-in file, or every module of a plug-in folder. This runs the project's code."""
    import zlib
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import module_from_spec, spec_from_file_location

    shown = os.path.relpath(path)
    if not (path.is_dir() or path.is_file()):
        raise PortlintError(f"the plug-in {shown} does not exist")
    # A name of its own, so that it can neither shadow a real package nor be mistaken for one.
    name = f"portlint_plugin_{zlib.crc32(os.fsencode(path)):08x}"
    for stale in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[stale]
    file = str(path / "__init__.py" if path.is_dir() else path)
    loader = SourceFileLoader(name, file) if os.path.isfile(file) else None
    spec = spec_from_file_location(name, file, loader=loader) if loader else None
    spec = spec or ModuleSpec(name, None)
    spec.submodule_search_locations = [str(path)] if path.is_dir() else None
    module = sys.modules[name] = module_from_spec(spec)
    with _blaming(shown), _no_bytecode():
        if loader:
            loader.exec_module(module)
        return _with_submodules(module)


def _with_submodules(module: ModuleType) -> list[ModuleType]:
    names = [
        ".".join((module.__name__, *file.relative_to(folder).with_suffix("").parts))
        for folder in getattr(module, "__path__", ())
        for file in sorted(Path(folder).rglob("*.py"))
        if file.name != "__main__.py" and "." not in file.stem
    ]
    submodules = (import_module(name.removesuffix(".__init__")) for name in names)
    return list(dict.fromkeys([module, *submodules]))


def _may_have_entry_points() -> bool:
    """importlib.metadata would take a tenth of a cached run, so first look if it is worth it."""
    heading = f"[{ENTRY_POINT_GROUP}]".encode()
    for folder in sys.path:
        if os.path.isfile(folder):
            return True  # a zip archive
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    with (
                        suppress(OSError),
                        open(f"{folder or '.'}/{name}/entry_points.txt", "rb") as file,
                    ):
                        if heading in file.read():
                            return True
    return False


@contextmanager
def _blaming(plugin: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise PortlintError(f"the plug-in {plugin} failed to load: {cause}") from error


@contextmanager
def _no_bytecode() -> Iterator[None]:
    """A check leaves no __pycache__ in the tree that it reads."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
