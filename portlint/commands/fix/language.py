"""What the plan asks of each language."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from portlint.commands.fix.wrappers import Template
from portlint.ir.frontend import FrontEnd, Sought
from portlint.ir.outline import Imported, Outline, SourceError
from portlint.languages.editing import CallSite, ImportedName, ImportStatement, Source
from portlint.project import ProjectFolder

PURPOSE = {"clock": "reads the clock", "random": "draws randomness"}


class Language(ABC):
    """Methods raise `Unsafe` for an edit that they cannot vouch for."""

    name: str
    suffixes: tuple[str, ...]
    front_end: FrontEnd
    longest_line = sys.maxsize
    """What the project's linter allows."""

    def __init__(
        self, project: ProjectFolder, edited: Mapping[str, Source], providers: list[str]
    ) -> None:
        """`edited` has the files that the plan has changed so far, and stays up to date."""
        self._project, self._edited = project, edited
        files = sorted({*project.files.paths, *project.files.reserve, *providers})
        self.paths = [each for each in files if each.endswith(self.suffixes)]
        self._outline = cache(lambda path, data: self.front_end.outline(path, data, Sought())[0])
        self._saved = cache(project.read)

    @abstractmethod
    def parse(self, path: str, data: bytes) -> Source: ...

    @abstractmethod
    def is_standard(self, call: CallSite) -> bool:
        """Whether the callee needs no package."""

    @abstractmethod
    def new_provider(self, path: str, kind: str) -> Source:
        """The file as it is created, with no function yet."""

    @abstractmethod
    def with_function(self, provider: Source, template: Template, user: Source) -> Source:
        """The provider with the function, and the imports that it needs.

        A new provider takes its style from `user`, the file that needs the function.
        """

    @abstractmethod
    def module_name(self, source: Source, call: CallSite, provider: Source) -> str:
        """How `source` can import the provider, for the sake of this call."""

    @abstractmethod
    def qualified(self, source: Source, module: str, function: str) -> list[str]:
        """The qualified names by which `source` may already import a provider's function."""

    @abstractmethod
    def with_import(self, source: Source, module: str, local: str, before: int) -> Source:
        """Imports a whole module under a name, above a line."""

    @abstractmethod
    def without_import(
        self, source: Source, statement: ImportStatement, name: ImportedName
    ) -> Source:
        """Unless something that the file's own code does not show may use it."""

    @abstractmethod
    def loads(self, path: str, importer: str) -> Iterator[str]:
        """The project's files that `path` loads, when `importer` is what is importing it."""

    def read(self, path: str) -> bytes:
        with suppress(OSError):
            return self._edited[path].data if path in self._edited else self._saved(path)
        return b""

    def outline(self, path: str) -> Outline | None:
        with suppress(SourceError):
            return self._outline(path, self.read(path))
        return None

    def imported_by(self, path: str) -> list[Imported]:
        outline = self.outline(path)
        return [each for unit in (outline.units if outline else ()) for each in unit.imports]

    def closure(self, path: str, importer: str) -> list[str]:
        """`path`, and all that it loads, however indirectly."""
        reached = [path]
        for each in reached:
            reached += set(self.loads(each, importer)).difference(reached)
        return reached

    def mentioning(self, word: str) -> list[str]:
        """The files whose text holds a word. It spares parsing all the others."""
        return [each for each in self.paths if word.encode() in self.read(each)]


def free_name(source: Source, wanted: str, suffix: str) -> str:
    name = re.sub(r"\W+(.)", lambda found: found[1].upper(), wanted)
    while source.has_name(name):
        name += suffix
    return name
