"""A drop-in that makes the file system read-only for a service."""

import re

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Alarm, Export, some, with_header
from portlint.commands.export.environment import pinned, plain_variables
from portlint.commands.export.folders import is_locked, plan_folders
from portlint.commands.export.single_files import files_to_supply
from portlint.commands.export.target import Target, layout_of
from portlint.model.deployment import is_within

_PRIVATE = ("/tmp", "/var/tmp")


def render(needs: Needs, target: Target) -> Export:
    """A drop-in's setting replaces the unit's, so none is written that could be the weaker."""
    plan, notes = plan_folders(needs, target, mounts=False)
    temporary = [each for each in plan.openings if _is_temporary(each.path)]
    # PrivateTmp hides what is in those folders, and empties them whenever the service stops.
    is_private = not any(each.is_lasting for each in temporary) and not any(
        _is_temporary(each.path) for each in layout_of(needs, target).kept
    )
    paths = [each.path for each in plan.openings if not (is_private and each in temporary)]
    variables, about_variables = plain_variables(needs)
    lines = ["[Service]"]
    lines += ["ProtectSystem=strict"] if is_locked(plan, target) else []
    lines += ["PrivateTmp=yes"] if is_private else []
    lines += [f"ReadWritePaths={_quoted(f'-{path}')}" for path in paths]
    lines += [f"Environment={_quoted('='.join(pair))}" for pair in pinned(needs, target).items()]
    lines += [f"PassEnvironment={each.name}" for each in variables]
    supplied = files_to_supply(plan, needs)
    if empty := [path for path in paths if path not in (*supplied, *_PRIVATE)]:
        notes.append(f"Prepare: create {some(empty, 10)} first, since the service cannot.")
    if supplied:
        advice = "Run the service once without this: it could take an empty file for its own."
        notes.append(Alarm("NOT CREATED", f"{some(supplied, 10)}. {advice}"))
    if is_private and (shared := [each.path for each in needs.writes if _is_temporary(each.path)]):
        notes.append(f"With PrivateTmp, no other service sees {some(shared)}.")
    if variables:
        notes.append(
            "PassEnvironment copies only from the system manager's own environment, and is no "
            "allow-list. Give the values in an EnvironmentFile."
        )
    if needs.hosts or needs.unknown("hosts"):
        notes.append("Left out: hosts, since systemd filters only by address.")
    purpose = f"Save it as /etc/systemd/system/{target.name}.service.d/portlint.conf."
    return with_header("systemd", purpose, [*notes, *about_variables], "\n".join(lines) + "\n")


def _is_temporary(path: str) -> bool:
    return any(is_within(path, folder) for folder in _PRIVATE)


def _quoted(word: str) -> str:
    word = word.replace("%", "%%")
    escaped = re.sub(r'["\\]', r"\\\g<0>", word)
    return word if re.fullmatch(r"[\w/.%-]+", word) else f'"{escaped}"'
