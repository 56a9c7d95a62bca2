"""Something that a deployment file runs, before it is known to be this project."""

from typing import NamedTuple

from portlint.deployment.image.stages import Stage
from portlint.model.deployment import Command, Place, Service


class Build(NamedTuple):
    image: Stage | None
    """None if its Dockerfile cannot be read."""
    context: str
    dockerfile: str


class Workload(NamedTuple):
    service: Service
    """What the file itself says. The image's share is added once the image is known."""
    images: tuple[str, ...] = ()
    """The name of its image. A template may suggest several."""
    aliases: tuple[str, ...] = ()
    """Other names by which the `services` setting may mean it."""
    build: Build | None = None
    entrypoint: Command | None = None
    arguments: Command | None = None
    bound: tuple[Place, ...] = ()
    """What is mounted into it from the repository."""
    hooks: tuple[Command, ...] = ()
    """What the platform runs in it beside the main command, as before its start or at its stop."""
    healthchecks: tuple[Command, ...] | None = None
    """None if it keeps the image's."""
