"""What narrowing a package has in common for both languages."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from portlint.analysis.discover.hook_table import HookTable
from portlint.commands.inspect.installed import Installed
from portlint.driver.tasks import Task, perform
from portlint.ir import codec
from portlint.ir.outline import Outline, UnitId


class Dependency(NamedTuple):
    """A part of another package that portlint has no row for."""

    package: str
    part: str
    is_optional: bool


class Reached(NamedTuple):
    """The code that one part of a package can run."""

    units: set[UnitId]
    dependencies: set[Dependency]
    obstacles: set[str]
    """Why there may be more to it."""


class Narrowing(ABC):
    def __init__(self, name: str, installed: Installed, hooks: HookTable) -> None:
        self.name = name
        self.installed = installed
        self._hooks = hooks
        self._knows = hooks.knows
        self.outline = cache(self._outline)
        self.files: set[str] = set()
        """Those that were looked into, whether or not any of their code is reached."""

    @abstractmethod
    def reached(self, part: str, *, by_name: bool) -> Reached:
        """With `by_name`, an import by a computed name leads to the whole package."""

    def to_analyse(self) -> list[str]:
        return sorted(self.files)

    def read(self, path: str) -> bytes:
        return (self.installed.folder / path).read_bytes()

    def _outline(self, path: str) -> Outline:
        """Empty for a file that does not parse. The analysis will say why."""
        self.files.add(path)
        result = perform(Task(path, self.read(path), self._hooks.sought))
        return codec.decode_outline(result.outline) if result.outline else Outline((), {}, {}, ())

    def _units_of(self, paths: Iterable[str]) -> list[UnitId]:
        return [(path, index) for path in paths for index in range(len(self.outline(path).units))]
