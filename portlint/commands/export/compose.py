"""A Compose service whose root file system is read-only.

Compose merges an override's mounts by their target and replaces each one whole, so an override
holds only what is new.
"""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.confine.plan import Opening
from portlint.commands.export.caveats import Alarm, Export, some, with_header
from portlint.commands.export.environment import pinned, plain_variables
from portlint.commands.export.folders import is_locked, labels, plan_folders
from portlint.commands.export.single_files import files_to_supply
from portlint.commands.export.target import Target, changes_user, layout_of, unprivileged_user

_VOLUME_NAME = re.compile(r"\w[\w.-]*")
_CHOWN_AS_ROOT = "docker compose run --rm --no-deps --user 0 --entrypoint chown"


def render(needs: Needs, target: Target) -> Export:
    plan, notes = plan_folders(needs, target, mounts=True)
    about_variables = plain_variables(needs)[1]
    # Docker fills a new volume with what the image has there, but not a tmpfs.
    openings = (
        each._replace(is_lasting=each.is_lasting or each.is_seeded) for each in plan.openings
    )
    folders = [each for each in openings if each.is_folder]
    taken = [each.source for each in (target.own and target.own.mounts) or ()]
    lasting = labels([each for each in folders if each.is_lasting], target.name, taken)
    volumes = {each.path: each.source or label for each, label in lasting.items()}
    store, files = f"{target.name}-files", _file_names(plan.openings)
    service = {
        "read_only": is_locked(plan, target),
        "image": target.image or (None if target.own else target.name),
        # Without the mode, only root could write there.
        "tmpfs": [f"{_literal(each.path)}:mode=1777" for each in folders if not each.is_lasting],
        "volumes": [
            *(f"{source}:{_literal(path)}" for path, source in volumes.items()),
            *(_bind(f"./{store}/{name}", path) for path, name in files.items()),
        ],
        "env_file": _env_files(needs, target),
        # A bare name here would unset what an env file or the image supplies.
        "environment": {name: _literal(value) for name, value in pinned(needs, target).items()},
        "x-variables": list(dict.fromkeys([*(v.name for v in needs.variables), *needs.families])),
    }
    keys = {key: value for key, value in service.items() if value}
    document: dict[str, object] = {"services": {target.name: keys}}
    if named := list(filter(_VOLUME_NAME.fullmatch, volumes.values())):
        document["volumes"] = {name: {} for name in named}
    notes += _about_volumes(lasting, needs, target)
    supplied = files_to_supply(plan, needs)
    if empty := [name for path, name in files.items() if path not in supplied]:
        names = shlex.join(empty)
        command = f"mkdir -p {store} && (cd {store} && touch -- {names} && chmod 666 -- {names})"
        notes.append(f"Prepare: the files that lie beside the code: `{command}`.")
    if missing := [f"./{store}/{files[path]}" for path in supplied]:
        advice = "Put the real file there: the program could take an empty one for its own."
        notes.append(Alarm("NOT CREATED", f"{some(missing, 10)}. {advice}"))
    use = (
        "Pass it as the last -f, after your own." if target.own else "Values come from `env_file`."
    )
    purpose = f"{use} `x-variables` lists the variables that the service or its libraries may read."
    body = yaml.safe_dump(document, sort_keys=False)
    return with_header("compose", purpose, [*notes, *about_variables], body)


def _env_files(needs: Needs, target: Target) -> Sequence[object]:
    """Compose takes each path from the folder of the first file that it is given."""
    first = needs.project.folder / (target.own.site.file if target.own else "compose.yaml")
    given = [_literal(os.path.relpath(each, first.parent)) for each in target.env_files]
    return given or ([] if target.own else [{"path": ".env", "required": False}])


def _about_volumes(new: Iterable[Opening], needs: Needs, target: Target) -> Iterator[str]:
    """A new volume takes its owner and its first files from the image's folder, if there is one."""
    openings, image, user = list(new), layout_of(needs, target).image, unprivileged_user(target)
    if seeded := [each.path for each in openings if each.is_seeded]:
        yield (
            f"Data: {some(seeded, 10)} starts with what the image's build put there. A newer "
            "image's files reach it only once you remove its volume."
        )
    paths = [each.path for each in openings]
    if image:  # A folder in the working tree may only be what a run has left.
        made = [each for each in paths if image.has_folder(each, copied=False)]
        paths = [each for each in paths if not (each in made and image.lets_user_write(each))]
    if paths and user:
        command = f"{_CHOWN_AS_ROOT} {shlex.join([target.name, '-R', user, *paths])}"
        yield f"Prepare: give the new volumes to `{user}`, once, with your -f options: `{command}`."
    elif paths and (not image or (target.service and changes_user(target.service))):
        yield "Prepare: a new volume is root's, unless the image has its folder."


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
