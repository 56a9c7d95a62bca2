"""A Deployment whose root file system is read-only."""

import yaml

from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.confine.plan import Opening
from portlint.commands.export.caveats import header, some
from portlint.commands.export.environment import pinned, plain_variables, require_all_names
from portlint.commands.export.folders import labels, plan_folders
from portlint.commands.export.target import Target

_FILE = "file"
"""A single file's name in its volume."""

_Object = dict[str, object]


def render(needs: Needs, target: Target) -> str:
    require_all_names(needs, target)
    plan, notes = plan_folders(needs, target, mounts=True)
    variables, about_variables = plain_variables(needs)
    volumes, values = labels(plan.openings, target.name), pinned(needs, target)
    container = {
        "name": target.name,
        "image": target.image,
        "securityContext": {"readOnlyRootFilesystem": not plan.obstacles},
        "env": [
            *({"name": name, "value": value.replace("$", "$$")} for name, value in values.items()),
            *(_reference(each, target) for each in variables if each.name not in values),
        ],
        "volumeMounts": [_mount(each, name) for each, name in volumes.items()],
    }
    pod: _Object = {
        "containers": [container],
        "volumes": [_volume(each, name) for each, name in volumes.items()],
    }
    if files := [name for each, name in volumes.items() if not each.is_folder]:
        # A `subPath` that does not exist yet would become a folder.
        mounts = [{"name": name, "mountPath": f"/mnt/{name}"} for name in files]
        command = ["touch", *(f"/mnt/{name}/{_FILE}" for name in files)]
        pod["initContainers"] = [
            {
                "name": "make-files",
                "image": target.image,
                "command": command,
                "volumeMounts": mounts,
            }
        ]
    spec: _Object = {
        "selector": {"matchLabels": {"app": target.name}},
        "template": {"metadata": {"labels": {"app": target.name}}, "spec": pod},
    }
    if claims := [name for each, name in volumes.items() if each.is_lasting]:
        spec["strategy"] = {"type": "Recreate"}  # two pods must not share a database's file
        notes.append(f"Prepare: a PersistentVolumeClaim for {some(claims, 10)}.")
    if needs.families:
        notes.append(
            f"Left out: what libraries may look at ({some(needs.families)}). Add as needed."
        )
    manifest = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": target.name},
        "spec": spec,
    }
    purpose = f"Variables come from the ConfigMap and the Secret named `{target.name}`."
    opening = header("kubernetes", purpose, [*notes, *about_variables])
    return opening + yaml.safe_dump(manifest, sort_keys=False)


def _reference(variable: Variable, target: Target) -> _Object:
    """An optional key that is missing leaves the image's own value in place."""
    given = target.service.variables if target.service else ()
    has_value = any(each.name == variable.name and each.origin == "image" for each in given)
    key = {
        "name": target.name,
        "key": variable.name,
        "optional": has_value or not variable.required,
    }
    source = "secretKeyRef" if variable.secret else "configMapKeyRef"
    return {"name": variable.name, "valueFrom": {source: key}}


def _mount(opening: Opening, name: str) -> _Object:
    mount: _Object = {"name": name, "mountPath": opening.path}
    return mount if opening.is_folder else mount | {"subPath": _FILE}


def _volume(opening: Opening, name: str) -> _Object:
    if opening.is_lasting:
        return {"name": name, "persistentVolumeClaim": {"claimName": name}}
    return {"name": name, "emptyDir": {}}
