"""Where else a variable's name appears. It is evidence against calling the variable unread."""

import re
from collections.abc import Iterable, Sequence
from posixpath import basename

from portlint.deployment.images import short_name
from portlint.deployment.manifests import requirements
from portlint.deployment.names import is_env_file, kind_of
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import Service

# $A and ${A}, Kubernetes' $(A), supervisord's %(ENV_A)s, Prisma's env("A"), Caddy's {env.A}
_EXPANSION = re.compile(r"""(?:\$[{(]?|%\((?:ENV_)?|\benv\(["']|\{ *\.?[eE]nv[.:])([A-Za-z_]\w*)""")
_ESCAPED = re.compile(r"\$\$\{?([A-Za-z_]\w*)")
_SET = re.compile(r"(?:\b(?:name|key): *[\"']?|\bARG +)([A-Z][A-Z\d_]+)\b")


def expanded(workspace: Workspace, compose_files: Sequence[str]) -> frozenset[str]:
    """By Dockerfiles, manifests and the configuration of other programs."""
    paths = workspace.of_kind("dockerfile", "yaml", "configuration", "procfile", "unit")
    public = (path for path in paths if not is_env_file(path))
    inside = (path for path in public if path not in compose_files and not _is_tooling(path))
    return _names(workspace, _EXPANSION, inside) | _names(workspace, _ESCAPED, compose_files)


def interpolated(workspace: Workspace, compose_files: Sequence[str]) -> frozenset[str]:
    """By Compose, make and scripts, from the developer's own environment."""
    paths = [
        *compose_files,
        *filter(_is_tooling, workspace.of_kind("shell", "sample", "configuration")),
    ]
    return _names(workspace, _EXPANSION, paths)


def passed_on(workspace: Workspace) -> frozenset[str]:
    return _names(workspace, _SET, workspace.of_kind("dockerfile", "yaml"))


def dependencies(workspace: Workspace, services: Sequence[Service]) -> frozenset[str]:
    lists = (path for path in workspace.of_kind("configuration") if path.endswith(".txt"))
    names = [name for path in lists for name in requirements(workspace.peek(path))]
    names += workspace.entries.manifests.dependencies
    return frozenset([*map(str.lower, names), *(short_name(each.base) for each in services)])


def _names(workspace: Workspace, pattern: re.Pattern[str], paths: Iterable[str]) -> frozenset[str]:
    return frozenset(name for path in paths for name in pattern.findall(workspace.peek(path)))


def _is_tooling(path: str) -> bool:
    is_makefile = basename(path).lower() in ("makefile", "justfile") or path.endswith(".mk")
    return is_makefile or kind_of(path) in ("shell", "sample")
