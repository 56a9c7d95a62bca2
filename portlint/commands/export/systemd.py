"""A drop-in that makes the file system read-only for a service."""

import re

from portlint.commands.export.caveats import header, some
from portlint.commands.export.environment import plain_names
from portlint.commands.export.folders import plan_folders
from portlint.commands.export.needs import Deployment, Needs
from portlint.commands.export.paths import is_within

_PRIVATE = ("/tmp", "/var/tmp")


def render(needs: Needs, deployment: Deployment) -> str:
    plan = plan_folders(needs, deployment, mounts=False)
    folders = [f for f in plan.folders if not any(is_within(f, each) for each in _PRIVATE)]
    names, notes = plain_names(needs)
    lines = ["[Service]", f"ProtectSystem={'strict' if plan.read_only else 'no'}", "PrivateTmp=yes"]
    lines += [f"ReadWritePaths={_quoted(f'-{folder}')}" for folder in folders]
    lines += [f"PassEnvironment={name}" for name in names]
    if folders:
        notes.append(f"Create {some(folders, 10)} first: the service cannot.")
    if shared := [w.path for w in needs.writes if any(is_within(w.path, f) for f in _PRIVATE)]:
        notes.append(f"With PrivateTmp, no other service sees {some(shared)}.")
    if names:
        notes.append(
            "PassEnvironment copies only from the system manager's own environment, and is no "
            "allow-list. Give the values in an EnvironmentFile."
        )
    if needs.hosts or needs.unknown("hosts"):
        notes.append("Left out: hosts, since systemd filters only by address.")
    purpose = f"Save it as /etc/systemd/system/{deployment.name}.service.d/portlint.conf."
    return header("systemd", purpose, [*plan.notes, *notes]) + "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    escaped = re.sub(r'["\\]', r"\\\g<0>", word)
    return word if re.fullmatch(r"[\w/.%-]+", word) else f'"{escaped}"'
