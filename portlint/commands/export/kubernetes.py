"""A Deployment whose root file system is read-only."""

import yaml

from portlint.commands.export.caveats import header
from portlint.commands.export.folders import plan_folders
from portlint.commands.export.needs import Deployment, Needs


def render(needs: Needs, deployment: Deployment) -> str:
    plan = plan_folders(needs, deployment, mounts=True)
    volumes = {f"writable-{number}": folder for number, folder in enumerate(plan.folders)}
    container = {
        "name": deployment.name,
        "image": deployment.image,
        "securityContext": {"readOnlyRootFilesystem": plan.read_only},
        "volumeMounts": [{"name": name, "mountPath": path} for name, path in volumes.items()],
    }
    pod = {
        "containers": [container],
        "volumes": [{"name": name, "emptyDir": {}} for name in volumes],
    }
    manifest = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": deployment.name},
        "spec": {
            "selector": {"matchLabels": {"app": deployment.name}},
            "template": {"metadata": {"labels": {"app": deployment.name}}, "spec": pod},
        },
    }
    purpose = "Copy securityContext, volumeMounts and volumes into your own Deployment."
    return header("kubernetes", purpose, plan.notes) + yaml.safe_dump(manifest, sort_keys=False)
