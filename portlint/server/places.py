"""Between portlint's sites and the protocol's positions."""

import re
from functools import cache

from lsprotocol import types
from pygls.workspace import PositionCodec

from portlint.model.records import Site
from portlint.server.lines import split_lines
from portlint.server.project import Project
from portlint.server.workspace import Workspace

_STRING = re.compile(r"""(["'`])(?:\\.|[^\\])*?\1""")


class Places:
    """For one project, as its files are now. Sites count code points from 1, and skip a BOM."""

    def __init__(self, workspace: Workspace, project: Project, codec: PositionCodec) -> None:
        self.project = project
        self._workspace = workspace
        self._units = codec.client_num_units
        self.lines = cache(lambda file: split_lines(project.text(file)))

    def uri(self, file: str) -> str:
        return self._workspace.uri_of(self.project.path(file))

    def version(self, file: str) -> int | None:
        buffer = self._workspace.buffers.get(self.project.path(file))
        return buffer.version if buffer else None

    def location(self, site: Site) -> types.Location:
        return types.Location(self.uri(site.file), self.range(site))

    def range(self, site: Site) -> types.Range:
        start = self._position(site.file, site.line, site.column)
        return types.Range(start, self._position(site.file, site.end_line, site.end_column))

    def site(self, file: str, position: types.Position) -> Site:
        """The empty site at a position."""
        text = "".join(self.lines(file)[position.line : position.line + 1])
        column, units = 1 - text.startswith("\ufeff"), 0
        for character in text:
            units += self._units(character)
            if units > position.character:
                break
            column += 1
        return Site(file, position.line + 1, column, position.line + 1, column)

    def is_in_quotes(self, point: Site) -> bool:
        line = "".join(self.lines(point.file)[point.line - 1 : point.line])
        return any(each.start() < point.column <= each.end() for each in _STRING.finditer(line))

    def _position(self, file: str, line: int, column: int) -> types.Position:
        lines = self.lines(file)
        if line > len(lines):
            return types.Position(len(lines) - 1, self._units(lines[-1]))
        text = lines[max(line, 1) - 1]
        before = text[: max(column, 1) - 1 + text.startswith("\ufeff")]
        character = len(before) if before.isascii() else self._units(before)
        return types.Position(max(line, 1) - 1, character)


def holds(site: Site, point: Site) -> bool:
    return site.file == point.file and site[1:3] <= point[1:3] < site[3:]
