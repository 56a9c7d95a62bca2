"""A Compose service whose root file system is read-only."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from posixpath import basename

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.confine.plan import Opening
from portlint.commands.export.caveats import header
from portlint.commands.export.environment import pinned, plain_variables, require_all_names
from portlint.commands.export.folders import labels, plan_folders
from portlint.commands.export.target import Target

_VOLUME_NAME = re.compile(r"\w[\w.-]*")


def render(needs: Needs, target: Target) -> str:
    require_all_names(needs, target)
    plan, notes = plan_folders(needs, target, mounts=True)
    variables, about_variables = plain_variables(needs)
    folders = [each for each in plan.openings if each.is_folder]
    lasting = labels([each for each in folders if each.is_lasting], target.name)
    volumes = {each.path: each.source or label for each, label in lasting.items()}
    store, files = f"{target.name}-files", _file_names(plan.openings)
    is_override = target.service is not None and target.service.platform == "compose"
    service = {
        "image": target.image,
        # Without the mode, only root could write there.
        "tmpfs": [f"{_literal(each.path)}:mode=1777" for each in folders if not each.is_lasting],
        "volumes": [
            *(f"{source}:{_literal(path)}" for path, source in volumes.items()),
            *(_bind(f"./{store}/{name}", path) for path, name in files.items()),
        ],
        "env_file": [] if is_override else [{"path": ".env", "required": False}],
        # A bare name here would unset what an env file or the image supplies.
        "environment": {name: _literal(value) for name, value in pinned(needs, target).items()},
        "x-variables": [*(each.name for each in variables), *needs.families],
    }
    keys = {"read_only": not plan.obstacles} | {k: v for k, v in service.items() if v}
    document: dict[str, object] = {"services": {target.name: keys}}
    if named := list(filter(_VOLUME_NAME.fullmatch, volumes.values())):
        document["volumes"] = {name: {} for name in named}
    if any(not each.source for each in lasting):
        notes.append("Prepare: a new volume is root's, unless the image has its folder.")
    if files:
        command = f"mkdir -p {store} && (cd {store} && touch -- {shlex.join(files.values())}"
        notes.append(f"Prepare: the files that lie beside the code: `{command} && chmod 666 ./*)`.")
    use = (
        "Pass it as a second -f, after your own file." if is_override else "Values come from .env."
    )
    purpose = f"{use} `x-variables` lists the variables that the service may need."
    opening = header("compose", purpose, [*notes, *about_variables])
    return opening + yaml.safe_dump(document, sort_keys=False)


def _file_names(openings: Sequence[Opening]) -> dict[str, str]:
    """For each single file, its name on the host."""
    paths = [each.path for each in openings if not each.is_folder]
    counts = Counter(map(basename, paths))
    return {p: basename(p) if counts[basename(p)] == 1 else p[1:].replace("/", "-") for p in paths}


def _bind(source: str, path: str) -> dict[str, object]:
    """Compose would make a folder of a file that is missing."""
    place = {"source": _literal(source), "target": _literal(path)}
    return {"type": "bind", **place, "bind": {"create_host_path": False}}


def _literal(text: str) -> str:
    return text.replace("$", "$$")
