"""The project's own workload, or else a new Deployment, with a read-only root file system."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

import yaml

from portlint.commands.confine.layout import Layout
from portlint.commands.confine.needs import Needs, Variable
from portlint.commands.confine.plan import Opening, Plan
from portlint.commands.export.caveats import Alarm, Caveat, Export, some, with_header
from portlint.commands.export.environment import pinned, plain_variables
from portlint.commands.export.folders import is_locked, labels, plan_folders
from portlint.commands.export.manifest import Manifest, Object, move_credentials, own_manifest
from portlint.commands.export.single_files import files_to_supply
from portlint.commands.export.target import COPY_NOTICE, Target, layout_of, unprivileged_user
from portlint.model.deployment import OWN_CONTAINER_PREFIX, is_within

_FILE = "file"
"""A single file's name in its volume."""
_SEED = 'test ! -d "$0" || ls -A /mnt | grep -qvx lost+found || cp -R "$0/." /mnt'
"""Fills a volume that is still empty from the image's folder, as Docker would."""
_WHOLE_SOURCES = ("configMapRef", "secretRef")
_NOBODYS_GROUP = 65534
_SELECTING_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")


def render(needs: Needs, target: Target) -> Export:
    plan, notes = plan_folders(needs, target, mounts=True)
    if target.own:
        manifest = own_manifest(target.own, needs)
        purpose = f"{COPY_NOTICE} Apply it in place of the one in `{target.own.site.file}`."
        if keys := list(move_credentials(manifest, needs, target)):
            detail = f"the values of {some(keys, 10)}. Put them in the Secret `{target.name}`."
            notes.append(Alarm("NOT KEPT", detail))
    else:
        manifest = _new_deployment(needs, target, notes)
        purpose = f"Variables come from the ConfigMap and the Secret named `{target.name}`."
    container = manifest.container
    if target.image:
        container["image"] = target.image
    if is_locked(plan, target):
        _part(container, "securityContext")["readOnlyRootFilesystem"] = True
    if values := pinned(needs, target):
        others = [each for each in container.get("env") or () if each.get("name") not in values]
        given = [{"name": name, "value": text.replace("$", "$$")} for name, text in values.items()]
        container["env"] = [*given, *others]
    if manifest.whole.get("kind") in _SELECTING_KINDS and not manifest.whole["spec"].get(
        "selector"
    ):
        pod_labels = manifest.labels or {"app": target.name}
        _part(manifest.template, "metadata")["labels"] = pod_labels
        manifest.whole["spec"]["selector"] = {"matchLabels": dict(pod_labels)}
    notes += _add_volumes(manifest, plan, needs, target)
    body = yaml.safe_dump(manifest.whole, sort_keys=False)
    return with_header("kubernetes", purpose, notes, body)


def _new_deployment(needs: Needs, target: Target, notes: list[Caveat]) -> Manifest:
    variables, about_variables = plain_variables(needs)
    notes += about_variables
    container = {
        "name": target.name,
        "image": target.name,
        "securityContext": {"readOnlyRootFilesystem": False},
        "env": [_reference(each, target) for each in variables],
        # No list holds what libraries read, or the names that the code computes.
        "envFrom": [{ref: {"name": target.name, "optional": True}} for ref in _WHOLE_SOURCES],
    }
    template = {"metadata": {"labels": {"app": target.name}}, "spec": {"containers": [container]}}
    whole = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": target.name},
        "spec": {"selector": {"matchLabels": {"app": target.name}}, "template": template},
    }
    return Manifest(whole, template, container)


def _add_volumes(manifest: Manifest, plan: Plan, needs: Needs, target: Target) -> Iterator[Caveat]:
    pod, spec = manifest.template["spec"], manifest.whole["spec"]
    # A new volume shares neither its name nor its claim with one that is there.
    taken = [
        each.get("metadata", {}).get("name") for each in spec.get("volumeClaimTemplates") or ()
    ]
    for each in pod.get("volumes") or ():
        taken += [each.get("name"), (each.get("persistentVolumeClaim") or {}).get("claimName")]
    supplied = files_to_supply(plan, needs)
    # An `emptyDir` could not hold a file that the operator brings.
    openings = [o._replace(is_lasting=o.is_lasting or o.path in supplied) for o in plan.openings]
    layout = layout_of(needs, target)
    volumes = labels(openings, target.name, taken)
    _extend(manifest.container, "volumeMounts", (_mount(*each) for each in volumes.items()))
    _extend(pod, "volumes", (_volume(*each) for each in volumes.items()))
    claims = {each.path: each.source or n for each, n in volumes.items() if each.is_lasting}
    user, image = unprivileged_user(target), layout.image
    can_give = user and not target.own and image and image.has_shell()
    lasting = [name for each, name in volumes.items() if each.is_lasting]
    steps = [_handover(lasting, user, manifest.container)] if user and can_give and lasting else []
    steps += (
        _preparation(each, name, manifest.container, is_supplied=each.path in supplied)
        for each, name in volumes.items()
        if each.is_seeded or not each.is_folder or _may_be_built(each, layout)
    )
    if steps:
        pod["initContainers"] = [*steps, *(pod.get("initContainers") or ())]
    if claims:
        if manifest.whole.get("kind") == "Deployment":
            spec.setdefault("strategy", {"type": "Recreate"})  # two pods must not share a database
        if can_give:
            yield f"Widened: an init container runs as root, only to give the claims to `{user}`."
        elif user and not target.own:
            # Kubernetes gives a claim to this group, and adds the user to that.
            _part(pod, "securityContext")["fsGroup"] = _NOBODYS_GROUP
        elif user and "fsGroup" not in (pod.get("securityContext") or {}):
            yield "May fail: a new claim is root's. Set the pod's `fsGroup` to let your user write."
        yield f"Prepare: a PersistentVolumeClaim for {some(list(claims.values()), 10)}."
    for path in supplied:
        advice = f"The pod waits until the claim `{claims[path]}` holds it, named `{_FILE}`"
        reason = "the program could take an empty one for its own"
        yield Alarm("NOT CREATED", f"`{path}`, since {reason}. {advice}.")


def _may_be_built(opening: Opening, layout: Layout) -> bool:
    """Any step of a build, such as `npm run build`, may fill a folder among the code."""
    image, homes = layout.image, (each.target or "" for each in layout.copies)
    is_among_code = any(is_within(opening.path, each) for each in homes)
    if not (image and opening.is_lasting and is_among_code):
        return False
    return bool(image.ran()) and image.has_shell() is not False


def _handover(volumes: Sequence[str], user: str, own: Object) -> Object:
    """An init container. With `fsGroup` a claim stays root's, and `chmod` on it fails."""
    limits = {"drop": ["ALL"], "add": ["CHOWN"]}
    return {
        "name": f"{OWN_CONTAINER_PREFIX}chown",
        "image": own.get("image"),
        "securityContext": {"runAsUser": 0, "readOnlyRootFilesystem": True, "capabilities": limits},
        # Some network file systems refuse this, and are writable without it.
        "command": ["sh", "-c", 'chown -- "$0" /mnt/* || true', user.replace("$", "$$")],
        "volumeMounts": [{"name": each, "mountPath": f"/mnt/{each}"} for each in volumes],
    }


def _preparation(opening: Opening, volume: str, own: Object, *, is_supplied: bool) -> Object:
    """An init container. A `subPath` that is missing would become a folder, so it is made first."""
    for_file = ["ls" if is_supplied else "touch", f"/mnt/{_FILE}"]
    return {
        "name": OWN_CONTAINER_PREFIX + volume[-50:],
        "image": own.get("image"),
        "securityContext": deepcopy(own.get("securityContext") or {}),
        "command": ["sh", "-c", _SEED, opening.path] if opening.is_folder else for_file,
        "volumeMounts": [{"name": volume, "mountPath": "/mnt"}],
    }


def _part(parent: Object, key: str) -> Object:
    """The mapping under a key, which may be missing or null so far."""
    part = parent[key] = parent.get(key) or {}
    return part


def _extend(parent: Object, key: str, items: Iterable[Object]) -> None:
    parent[key] = [*(parent.get(key) or ()), *items]


def _reference(variable: Variable, target: Target) -> Object:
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


def _mount(opening: Opening, name: str) -> Object:
    mount: Object = {"name": name, "mountPath": opening.path}
    return mount if opening.is_folder else mount | {"subPath": _FILE}


def _volume(opening: Opening, name: str) -> Object:
    if opening.is_lasting:
        return {"name": name, "persistentVolumeClaim": {"claimName": opening.source or name}}
    return {"name": name, "emptyDir": {}}
