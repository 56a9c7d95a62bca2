"""Turns a passing contract into deployment configuration. Each target is a module here."""

from importlib import import_module

from portlint.commands.confine.needs import Needs
from portlint.commands.export.caveats import Export
from portlint.commands.export.target import Target

TARGETS = {
    "dotenv": "an .env.example",
    "markdown": "a configuration reference",
    "kubernetes": "your workload, or a Deployment, with a read-only root and its mounts",
    "cilium": "an egress policy",
    "compose": "a service with a read-only root and its mounts",
    "systemd": "a drop-in that makes the file system read-only",
    "deno": "a script that starts Deno with permission flags",
    "node": "a script that starts Node with permission flags",
}


def render(needs: Needs, target: Target) -> Export:
    """Raises `PortlintError` where the result would cut the program off from what it needs."""
    export: Export = import_module(f"{__name__}.{target.platform}").render(needs, target)
    return export
