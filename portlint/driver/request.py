"""What the engine is asked to analyse, and how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from portlint.model.deployment import Starts
from portlint.model.records import Inventory, Unreadable


class Sources(NamedTuple):
    """A project's files, wherever they are stored. A file that is not JavaScript is Python."""

    paths: Sequence[str]
    reserve: Sequence[str]
    """Files left out only by a default name: scanned if scanned code imports them."""
    read: Callable[[str], bytes]
    """The bytes of any path in the project (tsconfig.json too). Raises OSError with the cause."""
    folder_name: str
    """The project folder's own name, which is its import name when it is itself a package."""
    starts: Starts = Starts()
    unscanned: Callable[[], Iterable[str]] = tuple
    """Lists the other files, of any type, that could tell the service what to run."""
    preload: Callable[[Iterable[str]], object] = tuple
    """Announces reads, for a store that is faster in bulk."""


class Knowledge(NamedTuple):
    """What to look for."""

    modules: Sequence[ModuleType]
    """Built-in and plug-in rule modules; the hooks are found among their attributes."""
    rows: Sequence[Mapping[str, object]]
    """The project's own catalogue rows, as written in its settings."""
    rows_file: str
    """Where those rows stand, for error messages."""
    fingerprint: str
    """Changes whenever a plug-in's code does."""


class Preview(NamedTuple):
    """Asks for what one file is soon seen to do, ahead of a long analysis."""

    path: str
    show: Callable[[Inventory], None]


class Options(NamedTuple):
    """How to analyse. Only `files_only` changes the result."""

    exhaustive: bool = False
    jobs: int | None = None
    cache: bool = True
    cache_dir: Path | None = None
    progress: Callable[[str, int, int], None] | None = None
    """Called with a stage's name, the work done and the work known so far."""
    files_only: bool = False
    """Only tell which files would be analysed: there are no findings."""
    preview: Preview | None = None
    outlined: Callable[[tuple[Unreadable, ...]], None] | None = None
    """Called before any evaluation with the files that failed so far. It may raise to stop."""
