"""Where else a variable's name appears. It is evidence against calling the variable unread."""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename

from portlint.deployment.manifests import requirements
from portlint.deployment.names import kind_of
from portlint.deployment.workspace import Workspace

# $A and ${A}, Kubernetes' $(A), supervisord's %(ENV_A)s, Prisma's env("A"), Caddy's {env.A}
_EXPANSION = re.compile(r"""(?:\$[{(]?|%\((?:ENV_)?|\benv\(["']|\{ *\.?[eE]nv[.:])([A-Za-z_]\w*)""")
_ESCAPED = re.compile(r"\$\$\{?([A-Za-z_]\w*)")
_PASSED_ON = re.compile(r"^ +(?:- +)?([A-Z][A-Z\d_]*):? *$", re.MULTILINE)
_QUOTED = re.compile(rb"""(?:["'`]|\$\{?|\benv\.)([A-Z][A-Z\d_]+)(?![\w ])""")


class References:
    def __init__(self, workspace: Workspace, compose_files: list[str]) -> None:
        self._workspace = workspace
        self._compose_files = compose_files

    def expanded(self) -> frozenset[str]:
        """By Dockerfiles, manifests and the configuration of other programs."""
        workspace = self._workspace
        paths = workspace.of_kind("dockerfile", "yaml", "configuration", "procfile", "unit")
        inside = (p for p in paths if p not in self._compose_files and not self._is_tooling(p))
        names = {name for path in inside for name in _EXPANSION.findall(self._public_text(path))}
        names.update(n for p in self._compose_files for n in _ESCAPED.findall(workspace.peek(p)))
        return frozenset(names)

    def interpolated(self) -> frozenset[str]:
        workspace = self._workspace
        tools = filter(self._is_tooling, workspace.layout.others)
        texts = [*map(workspace.peek, (*self._compose_files, *tools))]
        names = {name for text in texts for name in _EXPANSION.findall(text)}
        for path in self._compose_files:
            names.update(_PASSED_ON.findall(workspace.peek(path)))
        return frozenset(names)

    def dependencies(self) -> frozenset[str]:
        workspace = self._workspace
        lists = (p for p in workspace.of_kind("configuration") if p.endswith(".txt"))
        names = [name for path in lists for name in requirements(workspace.peek(path))]
        return frozenset(map(str.lower, [*names, *workspace.entries.manifests.dependencies]))

    def is_quoted(self, name: str, unscanned: bool = False) -> bool:
        return name.encode() in self._in_source or (unscanned and name.encode() in self._elsewhere)

    def is_in_code(self, word: str) -> bool:
        return any(word.encode() in self._read(p).lower() for p in self._workspace.layout.sources)

    @cached_property
    def _in_source(self) -> set[bytes]:
        return self._quoted(self._workspace.layout.sources)

    @cached_property
    def _elsewhere(self) -> set[bytes]:
        others = self._workspace.layout.others
        return self._quoted(path for path in others if kind_of(path) in (None, "shell"))

    def _quoted(self, paths: Iterable[str]) -> set[bytes]:
        return {name for path in paths for name in _QUOTED.findall(self._read(path))}

    def _read(self, path: str) -> bytes:
        try:
            return self._workspace.layout.read(path)
        except OSError:
            return b""

    def _public_text(self, path: str) -> str:
        is_env_file = re.search(r"(?:^|\.)env(?:\.|$)", basename(path))
        return "" if is_env_file else self._workspace.peek(path)

    @staticmethod
    def _is_tooling(path: str) -> bool:
        is_makefile = basename(path).lower() in ("makefile", "justfile") or path.endswith(".mk")
        return is_makefile or kind_of(path) in ("shell", "sample")
