"""A drop-in that makes the file system read-only for a service."""

import re

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import header, some
from portlint.commands.export.environment import pinned, plain_variables
from portlint.commands.export.folders import plan_folders
from portlint.commands.export.target import Target
from portlint.model.deployment import is_within

_PRIVATE = ("/tmp", "/var/tmp")


def render(needs: Needs, target: Target) -> str:
    plan, notes = plan_folders(needs, target, mounts=False)
    paths = [o.path for o in plan.openings if not any(is_within(o.path, f) for f in _PRIVATE)]
    variables, about_variables = plain_variables(needs)
    lines = ["[Service]", f"ProtectSystem={'no' if plan.obstacles else 'strict'}", "PrivateTmp=yes"]
    lines += [f"ReadWritePaths={_quoted(f'-{path}')}" for path in paths]
    lines += [f"Environment={_quoted('='.join(pair))}" for pair in pinned(needs, target).items()]
    lines += [f"PassEnvironment={each.name}" for each in variables]
    if paths:
        notes.append(f"Prepare: create {some(paths, 10)} first, since the service cannot.")
    if shared := [w.path for w in needs.writes if any(is_within(w.path, f) for f in _PRIVATE)]:
        notes.append(f"With PrivateTmp, no other service sees {some(shared)}.")
    if variables:
        notes.append(
            "PassEnvironment copies only from the system manager's own environment, and is no "
            "allow-list. Give the values in an EnvironmentFile."
        )
    if needs.hosts or needs.unknown("hosts"):
        notes.append("Left out: hosts, since systemd filters only by address.")
    purpose = f"Save it as /etc/systemd/system/{target.name}.service.d/portlint.conf."
    return header("systemd", purpose, [*notes, *about_variables]) + "\n".join(lines) + "\n"


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    escaped = re.sub(r'["\\]', r"\\\g<0>", word)
    return word if re.fullmatch(r"[\w/.%-]+", word) else f'"{escaped}"'
