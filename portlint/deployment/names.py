"""What a file's name says about its part in a deployment."""

import re
from collections.abc import Callable
from functools import lru_cache
from posixpath import basename
from typing import Literal

Kind = Literal[
    "dockerfile", "compose", "yaml", "sample", "procfile", "unit", "shell", "configuration"
]

_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys(("yaml", "yml"), "yaml"),
    **dict.fromkeys(("sh", "bash"), "shell"),
    **dict.fromkeys(("cfg", "conf", "ini", "mk", "prisma", "properties"), "configuration"),
    **dict.fromkeys(("cron", "crontab", "template", "tmpl", "toml", "tpl"), "configuration"),
    "service": "unit",
}
_MARK = r"(?:example|sample|template|dist|defaults|tpl|tmpl)"
# Each pattern is tried only on a name that holds its word, so most runs compile none.
_BY_PATTERN: tuple[tuple[str, str, Kind], ...] = (
    (
        "erfile",
        r"(?!.*\.(?:dockerignore|md|j2|jinja2?|tpl|tmpl|template|in|orig|bak|ya?ml|json|txt|sh)$)"
        r"(?!.*\.(?:py|[cm]?[jt]sx?)$)"
        r"(?:.*[._-])?(?:docker|container)file(?:[._-].*)?",
        "dockerfile",
    ),
    ("compose", r"(?:.*[._-])?compose(?:[._-].*)?\.ya?ml", "compose"),
    ("env", rf"(?:.*\.)?(?:dot)?env[._-](?:.*[._-])?{_MARK}|\.?{_MARK}[._-]env", "sample"),
    ("env", rf"\.env[._-]{_MARK}[._-].*", "sample"),
    ("env", r"\.env(?:\..*)?|.*\.env", "configuration"),
    ("procfile", r"procfile(?:\.\w+)?", "procfile"),
    ("file", r"(?:make|just|caddy)file", "configuration"),
    ("requirements", r".*\.txt", "configuration"),
)
_DEVELOPMENT = {
    "ci",
    "debug",
    "dev",
    "devel",
    "development",
    "e2e",
    "lint",
    "test",
    "testing",
    "tests",
}
_START_SCRIPTS = {
    "start.sh",
    "startup.sh",
    "entrypoint.sh",
    "docker-entrypoint.sh",
    "docker_entrypoint.sh",
}
_CRON_TABLE = (
    r"(?i)(?:^|/)(?:(?:cron\.d|crontabs)/[^/]+|[^/]+\.cron|(?:[^/]*[._-])?crontab(?:[._-][^/]*)?)$"
)
_NO_TABLE = r"(?i)(?:\.(?:md|rst|py|[cm]?[jt]sx?|json|ya?ml|sh|html|png|svg|j2)|/readme|/\.\w+)$"

SHARED_FOLDERS = frozenset(
    {"chart", "charts", "compose", "deploy", "deployment", "deployments", "docker", "helm"}
    | {"infra", "infrastructure", "k8s", "kubernetes", "kustomize", "manifests", "ops"}
)
"""Where a monorepo keeps the deployment files of all its projects."""


def kind_of(path: str) -> Kind | None:
    return _kind(path.rpartition("/")[2].lower())


@lru_cache(maxsize=4096)  # The walk asks about every file, and names repeat.
def _kind(name: str) -> Kind | None:
    for word, pattern, kind in _BY_PATTERN:
        if word in name and re.fullmatch(pattern, name):
            return kind
    return _BY_SUFFIX.get(name.rpartition(".")[2]) if "." in name else None


def is_env_file(path: str) -> bool:
    """One that may hold real values, unlike a sample."""
    name = basename(path).lower()
    return (name.startswith(".env") or name.endswith(".env")) and kind_of(path) != "sample"


def is_for_development(name: str) -> bool:
    """Whether the name of a file or service says so: `Dockerfile.dev`."""
    return not _DEVELOPMENT.isdisjoint(re.split(r"[/._-]", name.lower()))


def is_start_script(path: str) -> bool:
    return path in _START_SCRIPTS


def is_cron_table(path: str) -> bool:
    """A classic one. Those in YAML are known by their text."""
    is_named_so = "cron" in path.lower() and re.search(_CRON_TABLE, path)
    return bool(is_named_so and not re.search(_NO_TABLE, path))


def is_job_list(text: bytes) -> bool:
    """Whether YAML may be yacron's."""
    has_keys = b"schedule:" in text and b"command:" in text
    return has_keys and re.search(rb"(?m)^jobs:(?:\s|#.*\n)*[-\[]", text) is not None


def may_deploy(path: str, read: Callable[[str], bytes]) -> bool:
    """Whether a file is worth starting the readers for."""
    kind = kind_of(path)
    if kind != "yaml":
        is_run = is_start_script(path) or is_cron_table(path)
        return is_run or kind not in (None, "shell", "configuration")
    if basename(path) == "Chart.yaml":  # A helper may write all of a template's containers.
        return True
    try:
        content = read(path).replace(b"\0", b"")  # UTF-16 too
    except OSError:
        return True  # The readers then say why it cannot be read.
    is_compose = b"services:" in content and (b" image:" in content or b" build:" in content)
    return is_compose or is_job_list(content) or (b"containers" in content and b"kind" in content)
