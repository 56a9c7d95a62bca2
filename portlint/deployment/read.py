"""Reads all of a project's deployment files."""

from collections.abc import Iterator, Sequence

from portlint.deployment.platforms import processes
from portlint.deployment.platforms.compose import Compose, compose_files
from portlint.deployment.platforms.env_files import samples
from portlint.deployment.platforms.kubernetes import Cluster, manifests
from portlint.deployment.platforms.workload import Workload
from portlint.deployment.references import References
from portlint.deployment.services import Sorter, conventional_scripts, short_name
from portlint.deployment.workspace import Layout, Workspace
from portlint.model.deployment import Deployment, Service
from portlint.model.records import Finding
from portlint.model.spelling import first_few


def read_deployment(layout: Layout) -> Deployment:
    workspace = Workspace(layout)
    composed = compose_files(workspace)
    references = References(workspace, composed)
    sorter = Sorter(workspace, references)
    sorter.sort(list(_workloads(workspace, composed)))
    if not any(each.command for each in sorter.ours):
        sorter.sort(list(conventional_scripts(workspace)))
    services, documented = (
        tuple(_with_sharing(sorter.ours, sorter.others)),
        tuple(samples(workspace)),
    )
    is_judged = bool(services or documented)
    files = [path for path in sorted(workspace.used) if path not in layout.sources]
    return Deployment(
        files=tuple(files),
        services=services,
        samples=documented,
        findings=_findings(services),
        comments=tuple(
            c
            for path in files
            for c in workspace.used[path].comments()
            if not path.startswith("..")
        ),
        unreadable=tuple(sorted(workspace.unreadable.values())),
        remarks=(*workspace.remarks, *_untold(sorter, layout)),
        other_images=frozenset(short_name(name) for each in sorter.others for name in each.images),
        dependencies=references.dependencies() if is_judged else frozenset(),
        expanded=references.expanded() if is_judged else frozenset(),
        interpolated=references.interpolated() if documented else frozenset(),
        is_quoted=references.is_quoted,
    )


def _workloads(workspace: Workspace, composed: list[str]) -> Iterator[Workload]:
    yield from Compose(workspace, composed).workloads()
    yield from Cluster(workspace, manifests(workspace)).workloads()
    for kind, read in (("procfile", processes.procfile), ("unit", processes.unit)):
        for path in workspace.of_kind(kind):  # type: ignore[arg-type]
            with workspace.reporting(path):
                yield from read(workspace.open(path))


def _with_sharing(ours: Sequence[Service], others: Sequence[Workload]) -> Iterator[Service]:
    """An anchor, an env file or a ConfigMap may give one line to several images."""
    shared = {each.site for other in others for each in other.service.variables}
    for service in ours:
        marked = (
            v._replace(may_serve_others=True) if v.site in shared else v for v in service.variables
        )
        yield service._replace(variables=tuple(marked))


def _findings(services: Sequence[Service]) -> tuple[Finding, ...]:
    """A server's own temporary files matter to a read-only root, and need no entry."""
    is_dev: dict[Finding, bool] = {}
    for service in services:
        for each in service.startup:
            if each.value != "<tmp>":
                is_dev[each] = is_dev.get(each, True) and service.is_dev
    return tuple(each._replace(dev=dev) for each, dev in is_dev.items())


def _untold(sorter: Sorter, layout: Layout) -> Iterator[str]:
    if any(each.platform in ("compose", "kubernetes") for each in sorter.ours):
        return
    if layout.services:
        yield "the `services` setting names no service or container of the deployment files"
    elif layout.services is None and (names := [each.service.name for each in sorter.strangers()]):
        listed = first_few(f"`{name}`" for name in dict.fromkeys(names))
        yield f"none of {listed} was taken for this project; if one is, name it in `services`"
