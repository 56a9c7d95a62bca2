"""Where on a service's machine each of its writes lands."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from posixpath import join, normpath
from typing import NamedTuple

from portlint.api import Finding, Mount, Service, Step, Survey

from .scope import may_run

_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Write(NamedTuple):
    finding: Finding
    places: list[str]
    """Where it may land."""
    variables: set[str]
    """Those that would move it, and that the service is not seen to set."""
    shown: str
    """Its first place, unless that would show a variable's value."""
    trace: tuple[Step, ...]

    def is_doubtful(self, service: Service) -> bool:
        return bool(self.variables) and not service.lists_environment


def writes_of(service: Service, survey: Survey) -> Iterator[Write]:
    """Those whose place can be told."""
    writes = [f for f in survey.findings if f.rule == "fs.write" and may_run(service, f, survey)]
    writes += (each for each in service.startup if each.kind == "writes")
    defaults = [each for each in survey.findings if each.kind == "env" and each.default]
    variables = defaultdict(set)
    for each in writes:
        variables[each.site].update(_VARIABLE.findall(each.value))
    for each in writes:
        # Beside `${DATA}/x` stands its fallback, which counts only where DATA is not set.
        overriding = set() if "${" in each.value else variables[each.site]
        places = list(_places(service, each.value))
        is_replaced = not overriding.isdisjoint(service.environment)
        for read in filter(partial(_is_default_of, each), defaults):
            overriding = overriding | {read.value}
            if variable := service.environment.get(read.value):
                is_replaced |= variable.value != read.default
        if places and not is_replaced:
            is_shown = each.value.startswith(("/", ".")) and "${" not in each.value
            is_shown |= each.value.startswith("<tmp>") and "TMPDIR" not in service.environment
            trace = each.trace
            if service.workdir and each.value.startswith("."):
                note = f"the working directory is `{service.workdir.path}`"
                trace = (*trace, Step(service.workdir.site, note))
            yield Write(each, places, overriding, places[0] if is_shown else each.value, trace)
    yield from _databases_in_variables(service, survey)


def _databases_in_variables(service: Service, survey: Survey) -> Iterator[Write]:
    """In `sqlite:///data/a.db` the path is relative. An absolute one has a fourth slash."""
    for name, variable in service.environment.items():
        url = re.fullmatch(r"sqlite[\w+]*:///([^:?][^?]*).*", variable.value or "")
        reads = (f for f in survey.findings if (f.kind, f.value) == ("env", name))
        if url and (read := next(reads, None)) and (places := list(_places(service, url[1]))):
            finding = Finding(variable.site, "writes", "fs.write", f"${{{name}}}", shape="database")
            yield Write(
                finding, places, set(), finding.value, (Step(read.site, "it is read here"),)
            )


def _is_default_of(write: Finding, read: Finding) -> bool:
    """A default that is a URL, such as `sqlite:///a.db`, is found as a write where it stands."""
    is_beside = read.site.file == write.site.file
    is_beside &= read.site.line <= write.site.line <= read.site.end_line
    path = write.value.removeprefix("./")
    return is_beside and "://" in (read.default or "") and path in (read.default or "")


def _places(service: Service, value: str) -> Iterator[str]:
    """Where a path may land. `./` is the working directory, or for `__file__` the project's."""
    values = {"TMPDIR": "/tmp"} | {n: each.value or "*" for n, each in service.environment.items()}
    path = re.sub("^~(?=/|$)", "${HOME}", value.replace("<tmp>", "${TMPDIR}"))
    if path.startswith("${HOME}") and "HOME" not in values:
        starts, path = ["/root", "/home/*"], "." + path.removeprefix("${HOME}")
    else:
        starts = [service.workdir.path, *filter(None, [service.home])] if service.workdir else []
    path = _VARIABLE.sub(lambda match: values.get(match[1], "*"), path)
    found = [path] if path.startswith("/") else [join(start, path) for start in starts]
    if not path.startswith("*") and all(re.match(r"/(?!\*|dev/|proc/|sys/)", p) for p in found):
        yield from map(normpath, found)


def mount_of(path: str, finding: Finding, mounts: tuple[Mount, ...]) -> Mount | None:
    """The deepest mount decides. An unknown part of either path is taken to match."""
    names, above = path.split("/"), []
    for mount in mounts:
        own = mount.path.rstrip("/").split("/")
        pairs = zip(names, own, strict=False)
        may_be_anywhere = mount.path.startswith("*") and mount.is_writable
        if may_be_anywhere or all(fnmatchcase(a, b) or fnmatchcase(b, a) for a, b in pairs):
            if len(own) <= len(names):
                above.append(mount)
            elif finding.shape == "folder" or ("*" in path and mount.is_writable):
                # The folder is there already, or the path may lead into the mount.
                return mount._replace(is_writable=True)
    return max(above, key=lambda m: (m.path.rstrip("/").count("/"), m.is_writable), default=None)
