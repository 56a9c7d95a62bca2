"""A Compose service whose root file system is read-only."""

import yaml

from portlint.commands.export.caveats import header
from portlint.commands.export.environment import plain_names
from portlint.commands.export.folders import plan_folders
from portlint.commands.export.needs import Deployment, Needs


def render(needs: Needs, deployment: Deployment) -> str:
    plan = plan_folders(needs, deployment, mounts=True)
    names, notes = plain_names(needs)
    service: dict[str, object] = {
        "image": deployment.image,
        "read_only": plan.read_only,
        # Without the mode, only root could write there.
        "tmpfs": [f"{folder.replace('$', '$$')}:mode=1777" for folder in plan.folders],
    }
    if names:
        service["environment"] = names
    purpose = "Copy these keys into your own service. Each variable takes the caller's value."
    document = yaml.safe_dump({"services": {deployment.name: service}}, sort_keys=False)
    return header("compose", purpose, [*plan.notes, *notes]) + document
