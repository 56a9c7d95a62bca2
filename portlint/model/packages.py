"""How a package.json names what it depends on."""

import re

NPM_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def folder_in(version: object) -> str | None:
    """The path in `file:../log`, `link:../log`, `workspace:../log` or plain `../log`."""
    match = re.fullmatch(r"(?:(?:file|link|portal):|(?:workspace:)?(?=\.))(.+)", str(version))
    return match[1] if match else None
