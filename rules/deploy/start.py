"""Start commands that leave the service out of reach, or make it depend on a registry."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename

from portlint.api import Command, Given, Image, Problem, Service, Site, Step, Survey, project_rule

from .scope import as_run, images, surely_imports
from .wording import named, place

_LOOPBACK = re.compile(r"(?:localhost|127\.[\d.]+|\[?::1\]?)(?::(?P<port>.+))?")
_PROXIES = ("nginx", "caddy", "haproxy", "socat", "envoy", "httpd", "apache2", "traefik")
_SERVERS = re.compile(r"gunicorn|uwsgi|uvicorn|hypercorn|daphne|granian|waitress.*|flask|fastapi")
_INSTALLS = re.compile(
    r"(?:(?:python[\d.]* -m |uv )?pip[\d.]*|poetry|pipenv|pdm|pnpm|yarn|bun|apt|apt-get) install\b"
    r"|npm (?:i|ci|install)\b|(?:apk|yarn|pnpm) add\b|uv sync\b|uvx |(?:pnpm|yarn) dlx |pipx run "
)
_FOR_PRODUCTION = {"--omit=dev", "--production", "--only=production", "--only=prod", "--prod"}
_OFFLINE = {"--offline", "--no-index", "--no-install", "--no", "--no-sync", "--dry-run"}


@project_rule("deploy.listen", severity="warning")
def loopback(survey: Survey) -> Iterator[Problem]:
    """A server listens on loopback, behind a port that is exposed or published.

    In a container, nothing from outside reaches `127.0.0.1`, so each connection is refused or reset
    while the log looks healthy. Listen on `0.0.0.0`. A service with a proxy or another listener in
    the same container or pod is not judged.
    """
    judged = set[Site]()
    for service in as_run(survey):
        programs = {basename(each.words[0]) for each in service.commands}
        has_proxy = service.shares_network or not programs.isdisjoint(_PROXIES)
        has_open_address = any(
            "0.0.0.0" in word for each in service.commands for word in each.words
        )
        if has_proxy or has_open_address or not (service.ports and service.is_followed):
            continue
        listeners = [*service.listeners, *_in_code(service, survey)]
        matches = [_LOOPBACK.fullmatch(each.text) for each in listeners]
        for listener, match in zip(listeners, matches, strict=True) if all(matches) else ():
            number = match and match["port"]
            is_open = not (number or "").isdecimal()
            port = next((each for each in service.ports if is_open or each.text == number), None)
            if port and listener.site not in judged:
                judged.add(listener.site)
                yield Problem(
                    f"listens on loopback, so nothing reaches {named(service)} "
                    f"through the port at {place(port.site)}",
                    "give it the host `0.0.0.0`",
                    site=listener.site,
                    doubtful=listener.text.endswith(":?"),
                    trace=(Step(port.site, "the port"),),
                )


def _in_code(service: Service, survey: Survey) -> Iterator[Given]:
    """A fallback that a variable which is not seen may replace gets the port `?`."""
    words = (basename(word) for each in service.commands for word in each.words[:3])
    if any(map(_SERVERS.fullmatch, words)):  # It imports the application, and listens itself.
        return
    hosts = defaultdict(list)
    for kind, value, site in survey.reach.needs:
        if kind == "listens" and surely_imports(service, site.file, survey):
            hosts[site].append(value)
    for site, values in hosts.items():
        names = [each[2:-1] for each in values if each.startswith("${")]
        given = [service.environment[n].value or "*" for n in names if n in service.environment]
        is_unsure = names and not (
            given or service.lists_environment or service.platform == "image"
        )
        for host in given or (each for each in values if not each.startswith("${")):
            yield Given(f"{host}:?" if is_unsure else host, site)


@project_rule("deploy.download", severity="warning")
def download(survey: Survey) -> Iterator[Problem]:
    """A start command fetches a package at every start.

    The service then starts slowly, not at all without the registry, and perhaps with a version that
    nobody has tried. Install the package when the image is built. `npx` fetches what is no
    dependency, and `uv run` whatever the build's `uv sync` left out, unless it has `--no-sync`.
    """
    judged = set[Site]()
    for service, image in images(survey):
        # Where the source is mounted, it is a developer's, and is installed on purpose.
        is_mounted = any(each.is_whole_project for each in service.bound)
        for command in () if is_mounted else service.commands:
            if command.site not in judged and (advice := _fetches(command, service, image, survey)):
                judged.add(command.site)
                yield Problem(
                    f"`{basename(command.words[0])}` fetches packages each time "
                    f"that {named(service)} starts",
                    advice,
                    site=command.site,
                    doubtful=command.is_conditional,
                    trace=(Step(image.site, "the image"),),
                )


def _fetches(command: Command, service: Service, image: Image, survey: Survey) -> str | None:
    """The advice, if it does."""
    name, *arguments = basename(command.words[0]), *command.words[1:]
    at_build = f"install it with `RUN` below {place(image.site)}"
    if not _OFFLINE.isdisjoint(arguments):
        return None
    if name in ("npx", "bunx") and "-p" not in arguments and "--package" not in arguments:
        wanted = next((each for each in arguments if not each.startswith("-")), "*")
        package, version = re.split(r"(?<=.)@|$", wanted, maxsplit=1)
        is_there = _may_be_installed(package, image, survey) and version != "latest"
        is_named = "*" not in package and "$" not in package
        if not is_there and (version or is_named):
            return f"make `{package}` a dependency, and name no version here"
    elif [name, *arguments[:1]] == ["uv", "run"]:
        syncs = [each.words for each in image.ran("uv", "sync")]
        is_partial = all("--no-dev" in each for each in syncs) and "--no-dev" not in arguments
        is_settled = not {"UV_NO_SYNC", "UV_NO_DEV", "UV_OFFLINE"}.isdisjoint(service.environment)
        lacks_some = (
            survey.deployment.dev_dependencies if syncs else survey.deployment.exists("uv.lock")
        )
        if is_partial and lacks_some and not is_settled:
            return f"{at_build}, and pass `--no-sync` here"
    elif _INSTALLS.match(" ".join([name, *arguments])):
        return at_build
    return None


def _may_be_installed(program: str, image: Image, survey: Survey) -> bool:
    """A package's program is often named for only a part of it, as `sequelize` is."""
    stem = {"tsc": "typescript", "nest": "nestjs"}.get(program, program).rpartition("/")[2]
    built = (word for each in image.ran() for word in each.words)
    installs = (each.words for name in ("npm", "yarn", "pnpm") for each in image.ran(name))
    is_pruned = any(not _FOR_PRODUCTION.isdisjoint(each) for each in installs)
    omitted = survey.deployment.dev_dependencies if is_pruned else ()
    names = (*survey.deployment.dependencies.difference(omitted), *built)
    return any(stem.partition("-")[0] in each for each in names) or bool(image.doubt)
