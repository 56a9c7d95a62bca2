"""Reads all of a project's deployment files."""

from collections.abc import Iterator, Sequence

from portlint.deployment import references
from portlint.deployment.assembly import assemble
from portlint.deployment.build_output import BuildOutput
from portlint.deployment.images import is_server, short_name
from portlint.deployment.names import kind_of
from portlint.deployment.ownership import Ownership
from portlint.deployment.platforms import processes, systemd
from portlint.deployment.platforms.compose import Compose
from portlint.deployment.platforms.compose_files import compose_files
from portlint.deployment.platforms.env_files import samples
from portlint.deployment.platforms.kubernetes import Cluster, manifests
from portlint.deployment.platforms.workload import Workload
from portlint.deployment.workspace import Layout, Workspace
from portlint.model.deployment import Deployment, Service
from portlint.model.records import Comment, Finding
from portlint.model.spelling import first_few


def read_deployment(layout: Layout) -> Deployment:
    workspace = Workspace(layout)
    composed, ownership = compose_files(workspace), Ownership(workspace)
    compose = Compose(workspace, composed)
    ownership.sort(
        [
            *compose.workloads(),
            *Cluster(workspace, manifests(workspace)).workloads(),
            *processes.procfiles(workspace),
            *systemd.units(workspace),
        ]
    )
    if not any(each.command for each in ownership.ours):
        ownership.sort(list(processes.start_scripts(workspace)))
    scheduled = (
        assemble(workspace, w, None) for w in processes.cron_tables(workspace, ownership.ours)
    )
    services = (*_with_sharing(ownership.ours, ownership.others), *scheduled)
    sites = tuple(
        assemble(workspace, each, each.build)
        for each in ownership.others
        if each.build and each.build.image and each.build.image.build_step
        if is_server(each.build.image.base)
    )
    documented = tuple(samples(workspace))
    files = tuple(sorted({*workspace.used, *workspace.unreadable} - {*layout.sources}))
    # A compose file above the project may also build others, whose faults are theirs.
    own = {*layout.others, *(each.site.file for service in services for each in service.variables)}
    faults = (u for p, u in workspace.unreadable.items() if p in own or kind_of(p) != "dockerfile")
    deployment = Deployment(
        files,
        services,
        documented,
        findings=_findings(services),
        comments=tuple(_comments(workspace, files, services)),
        unreadable=tuple(sorted(faults)),
        remarks=(*workspace.skipped.values(), *_untold(ownership, layout)),
        sites=sites,
        survives=workspace.survives,
        skipped=tuple(workspace.skipped),
    )
    if not (services or sites or documented):
        return deployment
    output = BuildOutput(workspace, services)
    images = (name for each in ownership.others for name in each.images)
    return deployment._replace(
        other_images=frozenset(map(short_name, images)),
        dependencies=references.dependencies(workspace, services),
        expanded=references.expanded(workspace, composed),
        interpolated=references.interpolated(workspace, composed) | compose.passed_through,
        passed_on=references.passed_on(workspace) if documented else frozenset(),
        dev_dependencies=frozenset(workspace.entries.manifests.dev_dependencies),
        exists=workspace.exists,
        is_quoted=workspace.code.is_quoted,
        is_built=output.holds,
        is_prefilled=output.is_prefilled,
    )


def _with_sharing(ours: Sequence[Service], others: Sequence[Workload]) -> Iterator[Service]:
    """An anchor, an env file or a ConfigMap may give one line to several images."""
    shared = {each.site for other in others for each in other.service.variables}
    for service in ours:
        marked = (
            each._replace(may_serve_others=True) if each.site in shared else each
            for each in service.variables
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


def _comments(
    workspace: Workspace, files: Sequence[str], services: Sequence[Service]
) -> Iterator[Comment]:
    """In a file above the project, only those on its own services' lines are its own."""
    lines = {
        site[:2]
        for each in services
        for site in (
            each.site,
            each.read_only or each.site,
            *(v.site for v in each.variables),
            *(f.site for f in each.startup),
        )
    }
    for path in filter(workspace.used.__contains__, files):
        for comment in workspace.used[path].comments():
            if not path.startswith("..") or (path, comment.first_line) in lines:
                yield comment


def _untold(ownership: Ownership, layout: Layout) -> Iterator[str]:
    if any(each.is_container for each in ownership.ours):
        return
    names = [each.service.name for each in ownership.others if ownership.unknown_image(each)]
    if layout.services:
        yield "the `services` setting names no service or container of the deployment files"
    elif names and layout.services is None:
        listed = first_few(f"`{name}`" for name in dict.fromkeys(names))
        yield f"no container was taken for this project; if {listed} is it, set `services`"
