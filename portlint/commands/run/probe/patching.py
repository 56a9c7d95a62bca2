"""Patches a module when the program imports it. Importing it early would change the program."""

from __future__ import annotations

import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_patches: dict[str, Callable[[Any], None]] = {}


def after_import(name: str, patch: Callable[[Any], None]) -> None:
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches[name] = patch
    if name in sys.modules:
        patch(sys.modules[name])


def in_place_of(original: Any, wrapper: Any) -> Any:
    """`functools.wraps`, without the imports that it brings."""
    for attribute in ("__name__", "__qualname__", "__doc__"):
        setattr(wrapper, attribute, getattr(original, attribute))
    # Pickle finds a function by its module, and `os` is where `posix`'s were replaced.
    module = getattr(original, "__module__", None)
    wrapper.__module__ = "os" if module == "posix" else module
    wrapper.__wrapped__ = original
    return wrapper


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _patches else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module: ModuleType) -> None:
            execute(module)
            try:
                _patches[name](module)
            except AttributeError:
                return  # the project has a module of the same name

        spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec
