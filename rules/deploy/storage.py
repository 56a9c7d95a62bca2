"""Writes that the image's user may not make, and data that does not outlive the container."""

from collections.abc import Iterator
from posixpath import basename, dirname

from portlint.api import Given, Image, Problem, Service, Site, Step, Survey, project_rule

from .places import Write, mount_of, writes_of
from .scope import as_run, images
from .wording import named, place, unchecked

_DATABASE_SERVERS = ("postgres", "mysql", "mariadb", "postgis", "pgvector", "timescale")


@project_rule("deploy.permission", severity="warning")
def permission(survey: Survey) -> Iterator[Problem]:
    """A user other than root writes in a folder that root owns.

    The service fails there with "Permission denied". `WORKDIR` and `COPY` give what they make to
    root, and `COPY --chown` leaves alone a folder that is already there. A named volume takes the
    owner that its folder has in the image. Make the folder in the Dockerfile, and `chown` it.
    """
    judged, open_images = list[str](), set[Site]()
    for service, image in images(survey):
        user = service.user
        if not user or service.mounts is None or user.text.partition(":")[0] in ("root", "0", "*"):
            continue
        writes = sorted(writes_of(service, survey), key=lambda each: len(each.places[0]))
        for write in (each for each in writes if _depends_on_the_image(each, service, image)):
            answers = set(map(image.lets_user_write, write.places))
            if True in answers or any(f"{write.places[0]}/".startswith(f"{p}/") for p in judged):
                continue
            if None in answers:
                if image.site not in open_images:
                    open_images.add(image.site)
                    yield unchecked(image, f"`{user.text}` may write where the code does")
                break
            judged.append(_folder(write))
            yield _refused(write, service, user, judged[-1])


def _depends_on_the_image(write: Write, service: Service, image: Image) -> bool:
    """The owner of a host's folder or a claim is not known, and Kubernetes can change it."""
    for path in write.places:
        mount = mount_of(path, write.finding, service.mounts or ())
        is_named_volume = mount and mount.is_lasting and not {*"./~$"} & {*mount.source[:1]}
        if mount and not (is_named_volume and service.platform != "kubernetes"):
            return False
        if service.read_only and not mount:
            return False  # `deploy.read-only` reports that.
        if "made" in write.finding.traits and (mount or image.has_folder(path)):
            return False  # To make a folder that is there already is no write.
    return True


def _folder(write: Write) -> str:
    path = write.places[0].partition("*")[0]
    return (path if write.finding.shape == "folder" else dirname(path)).rstrip("/") or "/"


def _refused(write: Write, service: Service, user: Given, folder: str) -> Problem:
    name = user.text.partition(":")[0]
    folder = folder if write.shown == write.places[0] else "FOLDER"
    where = f"above {place(user.site)}" if "Dockerfile" in user.site.file else "to the Dockerfile"
    return Problem(
        f"writes `{write.shown}`, where root owns the folder and {named(service)} runs as `{name}`",
        f"add `RUN mkdir -p {folder} && chown -R {name} {folder}` {where}",
        site=write.finding.site,
        kind="writes",
        value=write.finding.value,
        doubtful=write.is_doubtful(service) or "*/" in write.places[0].removeprefix("/home/*"),
        trace=(*write.trace, Step(user.site, "the user is set here")),
    )


@project_rule("deploy.data", severity="warning")
def data(survey: Survey) -> Iterator[Problem]:
    """A database, or an entry that is marked `"persistent"`, lies outside every volume.

    It is lost whenever the container is replaced, as at each deployment. Move it under a volume, or
    mount one at its folder. A file database is not judged where a database server runs beside the
    service, since it is then a fallback for development.
    """
    deployment, judged = survey.deployment, set[str]()
    has_server = any(each in name for name in deployment.other_images for each in _DATABASE_SERVERS)
    for service in as_run(survey):
        # An image that declares a volume says where its data belongs.
        if service.is_dev or service.mounts is None or not (service.is_container or service.mounts):
            continue
        links = [*service.commands, *(service.contents.ran("ln") if service.contents else ())]
        linked = {basename(c.words[-1].rstrip("/")) for c in links if c.words[0] == "ln"}
        for write in writes_of(service, survey) if service.sources or service.contents else ():
            finding = write.finding
            marks = {each.persistent for each in survey.contract.writes.covering(finding.value)}
            is_database = finding.shape == "database" and finding.rule == "fs.write"
            is_database &= not (has_server or False in marks or write.places[0].startswith("/tmp/"))
            mounts = (mount_of(path, finding, service.mounts) for path in write.places)
            is_kept = any(each and each.is_lasting for each in mounts)
            is_kept |= not linked.isdisjoint(write.places[0].split("/"))
            if (is_database or True in marks) and not is_kept and finding.value not in judged:
                judged.add(finding.value)
                yield _lost(write, service)


def _lost(write: Write, service: Service) -> Problem:
    volumes = [each for each in service.mounts or () if each.is_lasting and each.is_writable]
    steps = [Step(each.site, f"only `{each.path}` is kept") for each in volumes[:3]]
    advice = f"mount a volume for it at {place(service.site)}"
    if volumes:
        means = "".join(f"set `{name}` to " for name in sorted(write.variables)[:1])
        advice = f"{means or 'move it to '}a path under `{volumes[0].path}`, or {advice}"
    return Problem(
        f"`{write.shown}` is outside every volume of {named(service)}, "
        "and is lost with the container",
        advice,
        site=write.finding.site,
        kind="writes",
        value=write.finding.value,
        doubtful=write.is_doubtful(service),
        trace=(*write.trace, *(steps or [Step(service.site, "it has no volume")])),
    )
