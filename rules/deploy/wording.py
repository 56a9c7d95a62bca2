"""How the rules speak of places and services."""

from portlint.api import Image, Problem, Service, Site


def place(site: Site) -> str:
    return f"{site.file}:{site.line}"


def named(service: Service) -> str:
    return "the image" if service.platform == "image" else f"`{service.name}`"


def unchecked(image: Image, what: str) -> Problem:
    """A note on the line that leaves a question about the image open."""
    site, reason = image.doubt or (image.site, "its build is not known")
    why = f"not checked whether {what}: {reason}"
    return Problem(why, "try that in the built image", site=site, doubtful=True)
