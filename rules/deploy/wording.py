"""How the rules speak of places and services."""

from portlint.api import Service, Site


def place(site: Site) -> str:
    return f"{site.file}:{site.line}"


def named(service: Service) -> str:
    return "the image" if service.platform == "image" else f"`{service.name}`"
