"""Finds the files that can need things at run time, though portlint does not read them."""

import re
from contextlib import suppress

from portlint.project import CONTRACT_NAME, ProjectFolder, names
from portlint.project.tree import join

_SCRIPT_OR_SERVER_CONFIG = re.compile(
    r".*\.(?:sh|bash|zsh|ps1|bat|cmd|conf|service|cron)(?:\.template)?"
    r"|(?:Dockerfile|Containerfile|Procfile|Caddyfile|crontab)(?:\..*)?"
    r"|.*(?:uwsgi|supervisor|logging|alembic|haproxy|envoy|traefik).*\.(?:ini|cfg|ya?ml|toml)"
)
_SHELL_SHEBANG = re.compile(rb"#![^\n]*\b(?:ba|da|z|k)?sh\b")


def scripts_and_configs(project: ProjectFolder) -> list[str]:
    """Shell scripts and server configuration, relative to the project's folder."""
    tree, base = project.tree, project.folder.as_posix()
    ignored = tree.ignored(base) or frozenset()
    found, pending = [], [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = tree.entries(join(base, prefix))
        except OSError:
            continue  # the check reports a folder of source that it cannot list
        if prefix and any(name in entries for name in (CONTRACT_NAME, *names.ENVIRONMENT_MARKERS)):
            continue
        for name, kind in entries.items():
            path = prefix + name
            if join(base, path) in ignored:
                continue
            if kind != "folder":
                if _SCRIPT_OR_SERVER_CONFIG.fullmatch(name) or _is_shell(project, name, path):
                    found.append(path)
            elif not (
                names.is_foreign_folder(name)
                or names.is_hidden_folder(name)
                or names.is_reserve_folder(name, not prefix)
            ):
                pending.append(f"{path}/")
    return sorted(found)


def _is_shell(project: ProjectFolder, name: str, path: str) -> bool:
    if "." not in name:
        with suppress(OSError):
            head = project.tree.head(join(project.folder.as_posix(), path))
            return _SHELL_SHEBANG.match(head) is not None
    return False
