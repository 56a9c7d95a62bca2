"""Turns a passing contract into deployment configuration. Each target is a module here."""

from importlib import import_module

from portlint.commands.confine.needs import Needs
from portlint.commands.export.target import Target

TARGETS = {
    "dotenv": "an .env.example",
    "markdown": "a configuration reference",
    "kubernetes": "a Deployment with a read-only root and its mounts",
    "cilium": "an egress policy",
    "compose": "a service with a read-only root and its mounts",
    "systemd": "a drop-in that makes the file system read-only",
    "deno": "a script that starts Deno with permission flags",
    "node": "a script that starts Node with permission flags",
}


def render(platform: str, needs: Needs, target: Target) -> str:
    """Raises `PortlintError` where the result would cut the program off from what it needs."""
    return str(import_module(f"{__name__}.{platform}").render(needs, target))
