"""The parsing that a worker does. Tasks and their results are plain data."""

import importlib
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple, cast

from portlint.driver.interpreter import RECURSION_LIMIT
from portlint.ir import codec
from portlint.ir.frontend import Extent, FrontEnd, Sought
from portlint.ir.outline import SourceError
from portlint.model.errors import describe
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES, is_node_script

Key = tuple[str, int | None]


class Task(NamedTuple):
    """Outline a file or, given an extent, lower that unit of it."""

    path: str
    data: bytes
    sought: Sought
    unit: int | None = None
    extent: Extent | None = None

    @property
    def key(self) -> Key:
        return self.path, self.unit

    @property
    def language(self) -> str:
        return language_of(self.path, lambda _: self.data)

    @property
    def weight(self) -> int:
        """Roughly, microseconds of work."""
        return len(self.data) // 2 if self.extent is None else 200 + 40 * self.extent.size


class Result(NamedTuple):
    outline: bytes | None
    graphs: dict[int, bytes]
    failure: tuple[str, int, int] | None = None
    """The reason, line and column."""
    crashed: bool = False


def language_of(path: str, read: Callable[[str], bytes]) -> str:
    is_javascript = path.endswith(JAVASCRIPT_SUFFIXES)
    if "." not in path.rpartition("/")[2]:
        with suppress(OSError):  # It is reported when the file is outlined.
            is_javascript = is_node_script(read(path))
    return "javascript" if is_javascript else "python"


def import_parsers(tasks: Iterable[Task]) -> None:
    for language in {task.language for task in tasks}:
        importlib.import_module(f"portlint.languages.{language}.frontend")
        importlib.import_module(f"portlint.languages.{language}.lower.lowering")


def perform(task: Task) -> Result:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION_LIMIT))
    front_end = cast(
        FrontEnd, importlib.import_module(f"portlint.languages.{task.language}.frontend")
    )
    try:
        if task.extent is None or task.unit is None:
            outline, graphs = front_end.outline(task.path, task.data, task.sought)
            return Result(
                codec.encode_outline(outline), dict(enumerate(map(codec.encode_graph, graphs)))
            )
        graph = front_end.lower(task.path, task.data, task.extent)
        return Result(None, {task.unit: codec.encode_graph(graph)})
    except SourceError as error:
        return Result(None, {}, (error.reason, error.line, error.column))
    except MemoryError:
        return Result(None, {}, ("there is not enough memory to parse it", 1, 1), crashed=True)
    except Exception as error:  # One file must not cost the rest, with a worker or without.
        reason = f"a bug in portlint stopped the parser: {describe(error)}"
        return Result(None, {}, (reason, 1, 1), crashed=True)
