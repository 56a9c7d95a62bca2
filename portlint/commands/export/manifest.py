"""The project's own Kubernetes workload as plain data, for an export to add to."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from portlint.commands.confine.needs import Needs
from portlint.commands.export.target import Target, is_path
from portlint.model.deployment import Service
from portlint.model.errors import PortlintError
from portlint.model.secrecy import redact_default

Object = dict[str, Any]

_COMMAND_KEYS = ("command", "args", "lifecycle", "startupProbe", "livenessProbe", "readinessProbe")
_OPTION = re.compile(r"(?:--?([\w-]+)=)?(.*)", re.DOTALL)
_REFERENCE = re.compile(r"^\$[({]?\w+[)}]?$|[^\s/:]*:\$[({]?\w+[)}]?@")
"""A value, or a URL's password, that comes from another variable."""


class Manifest(NamedTuple):
    """A workload, and the parts inside it that an export changes."""

    whole: Object
    template: Object
    """The pod, with its `metadata` and `spec`."""
    container: Object

    @property
    def containers(self) -> list[Object]:
        pod = self.template["spec"]
        return [*(pod.get("containers") or ()), *(pod.get("initContainers") or ())]

    @property
    def labels(self) -> Object:
        """Those that select its pods."""
        selector = self.whole["spec"].get("selector") or {}
        own = (self.template.get("metadata") or {}).get("labels")
        return selector.get("matchLabels") or own or {}


def own_manifest(service: Service, needs: Needs) -> Manifest:
    """The whole object that the service is a container of."""
    file = service.site.file
    try:
        # Through JSON, so that the parts that an anchor shares become copies.
        documents = yaml.safe_load_all(needs.project.text(file) or "")
        roots = json.loads(json.dumps(list(documents), default=str))
        for whole in (each for root in roots if root for each in root.get("items") or [root]):
            if (whole.get("metadata") or {}).get("name", "") != service.owner:
                continue
            spec = whole.get("spec") or {}
            template = spec.get("jobTemplate", whole).get("spec", {}).get("template", whole)
            found = Manifest(whole, template, {})
            for container in found.containers if "spec" in template else ():
                if container.get("name", service.name) == service.name:
                    return found._replace(container=container)
    except (yaml.YAMLError, AttributeError, TypeError):
        pass  # the cause is not shown, since it would quote the file
    raise PortlintError(f"{file}:{service.site.line}: this is not a workload that can be copied")


def move_credentials(manifest: Manifest, needs: Needs, target: Target) -> Iterator[str]:
    """Replaces each credential by a reference to the service's Secret, and gives its key there."""
    secrets = {each.name for each in needs.variables if each.secret}
    # `kubectl get` leaves a second copy of every value here.
    annotations = (manifest.whole.get("metadata") or {}).get("annotations") or {}
    annotations.pop("kubectl.kubernetes.io/last-applied-configuration", None)
    for container in manifest.containers:
        is_stuck = any(_holds_credential(container.get(key)) for key in _COMMAND_KEYS)
        for variable in container.get("env") or ():
            name, value = variable.get("name", ""), str(variable.get("value") or "")
            is_marked = name in secrets and "$(" not in value and not is_path(name, value, needs)
            if value and (is_marked or _is_credential(name, value)):
                is_stuck |= "$(" in value  # a Secret's value is not expanded
                key = name if container is manifest.container else f"{container['name']}.{name}"
                del variable["value"]
                variable["valueFrom"] = {"secretKeyRef": {"name": target.name, "key": key}}
                yield key
        if is_stuck:
            raise PortlintError(
                f"the container `{container.get('name')}` spells out a credential, which an export "
                "never shows\nPut it in a variable of its own, and refer to that as $(NAME)."
            )


def _holds_credential(part: object) -> bool:
    """Whether any word of a command, or any header of a request, is one."""
    match part:
        case {"name": str(header), "value": str(value)}:
            return _is_credential(header, value)
        case dict():
            return any(map(_holds_credential, part.values()))
        case list():
            return any(map(_holds_credential, part))
    option = _OPTION.fullmatch(str(part or ""))
    return option is not None and _is_credential(option[1] or "", option[2])


def _is_credential(name: str, value: str) -> bool:
    literal = _REFERENCE.sub("", value)
    return bool(literal) and redact_default(name, literal) != literal
