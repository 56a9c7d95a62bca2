"""What a file's name says about its part in a deployment."""

import re
from collections.abc import Callable
from posixpath import basename
from typing import Literal

Kind = Literal[
    "dockerfile", "compose", "yaml", "sample", "procfile", "unit", "shell", "configuration"
]

_SAMPLE = r"(?:example|sample|template|dist|defaults|tpl|tmpl)"
_PATTERNS: dict[Kind, str] = {
    "dockerfile": r"(?:.*[._-])?(?:docker|container)file(?![\w.-]*\.(?:dockerignore|md|j2|jinja2?"
    r"|tpl|tmpl|template|in|orig|bak|py|[jt]s|ya?ml|json|txt|sh)$)(?:[._-].*)?",
    "compose": r"(?:.*[._-])?compose(?:[._-].*)?\.ya?ml",
    "sample": rf"(?:.*\.)?(?:dot)?env[._-](?:.*[._-])?{_SAMPLE}|\.?{_SAMPLE}[._-]env"
    rf"|\.env[._-]{_SAMPLE}[._-].*",
    "yaml": r".*\.ya?ml",
    "procfile": r"procfile(?:\.\w+)?",
    "unit": r".*\.service",
    "shell": r".*\.(?:ba)?sh",
    "configuration": r".*\.(?:ini|cfg|conf|toml|prisma|template|tpl|tmpl|mk|properties|env)"
    r"|\.env(?:\..*)?|makefile|justfile|caddyfile|package\.json|.*requirements.*\.txt",
}
_NAME = re.compile("|".join(f"(?P<{k}>{v})" for k, v in _PATTERNS.items()), re.IGNORECASE)
_DEVELOPMENT = re.compile(
    r"(?:^|[/._-])(?:dev|devel|development|tests?|testing|e2e|ci|debug|lint)(?:$|[/._-])", re.I
)
_START_SCRIPT = re.compile(r"(?:start(?:up)?|(?:docker[-_])?entrypoint)\.sh")

SHARED_FOLDERS = frozenset(
    {"chart", "charts", "compose", "deploy", "deployment", "deployments", "docker", "helm"}
    | {"infra", "infrastructure", "k8s", "kubernetes", "kustomize", "manifests", "ops"}
)
"""Where a monorepo keeps the deployment files of all its projects."""


def kind_of(path: str) -> Kind | None:
    match = _NAME.fullmatch(basename(path))
    return match and match.lastgroup  # type: ignore[return-value]


def is_for_development(name: str) -> bool:
    """Whether the name of a file, service or script says so: `Dockerfile.dev`."""
    return _DEVELOPMENT.search(name) is not None


def is_start_script(path: str) -> bool:
    return _START_SCRIPT.fullmatch(path) is not None


def may_deploy(path: str, read: Callable[[str], bytes]) -> bool:
    """Whether a file is worth starting the readers for."""
    kind = kind_of(path)
    if kind != "yaml":
        return kind not in (None, "shell", "configuration") or is_start_script(path)
    try:
        content = read(path).replace(b"\0", b"")  # UTF-16 too
    except OSError:
        return False
    return (
        b"containers" in content
        or (b"services:" in content and b"image:" in content)
        or b" build:" in content
    )
