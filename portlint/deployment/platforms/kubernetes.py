"""Kubernetes manifests and Helm templates, with their ConfigMaps and Secrets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname, normpath

from portlint.deployment.document import ParseError
from portlint.deployment.names import is_for_development
from portlint.deployment.platforms.env_files import env_file
from portlint.deployment.platforms.helm import Chart, Template, chart_of
from portlint.deployment.platforms.workload import Workload
from portlint.deployment.syntax.words import known
from portlint.deployment.syntax.yaml import ABSENT, Node
from portlint.deployment.workspace import Workspace
from portlint.model.deployment import (
    OWN_CONTAINER_PREFIX,
    Command,
    Folder,
    Given,
    Mount,
    Service,
    Variable,
)

_MANIFEST = re.compile(
    r"\b(?:containers|(?:configMap|secret)Generator|patches\w*)[\"']? *:|\b(?:ConfigMap|Secret)\b"
)
_KIND = re.compile(r"(?:^[ \t-]*|{\s*)[\"']?(?:apiVersion|kind)[\"']? *:", re.MULTILINE)
_WORKLOAD = re.compile(r"Deployment|(?:Stateful|Daemon|Replica)Set|(?:Cron)?Job|Pod|Rollout")
_WORKLOAD_KIND = re.compile(rf"^kind: *[\"']?(?:{_WORKLOAD.pattern})\b", re.MULTILINE)
_SERVICE_KIND = re.compile(r"^kind: *[\"']?Service\b", re.MULTILINE)
_TOUCHES_MOUNTS = re.compile(
    r"volume|securityContext|/containers(?:/[\d-]+)?\b(?!/)", re.IGNORECASE
)
_POD_SPECS = (
    ("spec",),
    ("spec", "template", "spec"),
    ("spec", "jobTemplate", "spec", "template", "spec"),
)
_HOOKS = ("postStart", "preStop")
_PROBES = ("startupProbe", "livenessProbe", "readinessProbe")
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_UPPER_CASE = re.compile(r"[A-Z][A-Z\d_]*")
_READ_ONLY_VOLUMES = {"configMap", "secret", "downwardAPI", "projected", "image"}
_FLEETING_VOLUMES = {"emptyDir", "ephemeral", *_READ_ONLY_VOLUMES}
"""Any other sort of volume may hold data."""

_Listing = tuple[list[Variable], bool]
"""Variables, and whether they are all that there are."""


def manifests(workspace: Workspace) -> list[str]:
    charts = _charts(workspace)

    def is_manifest(path: str, text: str) -> bool:
        if (chart := chart_of(path, charts)) and not _MANIFEST.search(text):
            has_kind = re.search(r"^kind: *\w", text, re.MULTILINE)
            return bool(
                _WORKLOAD_KIND.search(text) if has_kind else chart.may_write_containers(text)
            )
        is_kubernetes = chart or _KIND.search(text) or basename(path).startswith("kustomization.")
        is_service = not chart and _SERVICE_KIND.search(text)
        return bool(is_kubernetes and (is_service or _MANIFEST.search(text)))

    return [path for path in workspace.of_kind("yaml") if is_manifest(path, workspace.peek(path))]


def _charts(workspace: Workspace) -> dict[str, Chart]:
    return {dirname(p): Chart(workspace, dirname(p)) for p in workspace.named("Chart.yaml")}


class Cluster:
    def __init__(self, workspace: Workspace, paths: list[str]) -> None:
        self._workspace = workspace
        self._objects: list[tuple[Template, Node]] = []
        self._maps: defaultdict[tuple[str, str], list[_Listing]] = defaultdict(list)
        self._patches: list[str] = []
        """The text of each Kustomize patch."""
        self._links: defaultdict[str, list[Variable]] = defaultdict(list)
        """By namespace."""
        self._unrendered: list[Template] = []
        charts = _charts(workspace)
        for path in paths:
            with workspace.reporting(path):
                self._read(Template(workspace.open(path), chart_of(path, charts)))

    def _read(self, template: Template) -> None:
        try:
            roots = template.parse()
        except ParseError:
            if "{{" not in template.document.text:
                raise
            self._unrendered.append(template)
            return
        if template.chart and not any(root.pairs for root in roots):
            self._unrendered.append(template)
        for node in (each for root in roots for each in root.get("items").items or [root]):
            self._objects.append((template, node))
            kind, name = node.get("kind").text, template.written(node.get("metadata", "name"))
            if kind in ("ConfigMap", "Secret"):
                listings = [_keys(template, node.get(key)) for key in ("data", "stringData")]
                self._maps[kind, name] += [_unknown(x) if kind == "Secret" else x for x in listings]
            if kind == "Service":
                self._links[_namespace(template, node)] += _link(template, node)
            for key in (key for key in node.pairs if key.startswith("patches")):
                self._patches += map(self._patch, node.get(key).items)
            for kind, key in (("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")):
                for each in node.get(key).items:
                    self._maps[kind, each.get("name").text] += self._generated(template, each)

    def _patch(self, node: Node) -> str:
        """A patch is given in place or by its path. One that cannot be read may change anything."""
        written = node.text or node.get("patch").text or node.get("path").text
        if ":" in written:
            return written
        return self._workspace.peek(self._workspace.beside(node.site.file, written)) or "volumes"

    def _generated(self, template: Template, generator: Node) -> Iterator[_Listing]:
        for each in generator.get("files").items:  # `PATH` or `KEY=PATH`
            name = basename(each.text.partition("=")[0])
            site = template.document.find(name, each.site)
            yield [Variable(name, site)] if name.isidentifier() else [], True
        for each in generator.get("literals").items:
            name, _, value = each.text.partition("=")
            yield [Variable(name, template.document.find(name, each.site), value)], True
        for each in (*generator.get("envs").items, *generator.get("env").listed):
            found = env_file(self._workspace, self._workspace.beside(each.site.file, each.text))
            yield found or [], found is not None

    def workloads(self) -> Iterator[Workload]:
        unrendered, skipped = list(self._unrendered), self._workspace.skipped
        for template, node in self._objects:
            specs = [node.get(*path) for path in _POD_SPECS]
            found = [
                self._workload(template, node, spec, container)
                for spec in specs
                for container in (*spec.get("containers").items, *spec.get("initContainers").items)
                if container.pairs
                and not container.get("name").text.startswith(OWN_CONTAINER_PREFIX)
            ]
            yield from found
            if any(spec.get("containers").items for spec in specs):
                continue
            if template.chart and _WORKLOAD.fullmatch(node.get("kind").text):
                unrendered.append(template)
            elif not found and _has_containers(node):
                kind, path = node.get("kind").text, template.document.path
                skipped[path] = f"the containers of the {kind} in `{path}` are not read"
        for template in dict.fromkeys(unrendered):
            path = template.document.path
            skipped[path] = f"`{path}` cannot be read without rendering it"
            # It stands in for the containers, of which nothing is known.
            if template.chart and template.chart.name:
                name, site = template.chart.name, template.document.top
                yield Workload(Service("kubernetes", name, site, mounts=None, is_template=True))

    def _workload(self, template: Template, node: Node, spec: Node, container: Node) -> Workload:
        owner = template.text(node.get("metadata", "name"))
        has_links = template.text(spec.get("enableServiceLinks")).lower() in ("", "true")
        is_remounted = any(map(_TOUCHES_MOUNTS.search, self._patches))
        listings = [*self._referred(template, container), _listed(template, container.get("env"))]
        name, workdir = container.get("name"), container.get("workingDir")
        read_only = template.filled(container.get("securityContext")).get("readOnlyRootFilesystem")
        contexts = (template.filled(each.get("securityContext")) for each in (container, spec))
        users = (each.get("runAsUser") for each in contexts if "runAsUser" in each.pairs)
        ports = (
            each.get("containerPort") for each in template.filled(container.get("ports")).items
        )
        # Whole keys may be left to a helper: `{{ include "environment" . }}`.
        item = container.site._replace(column=container.site.column - 1)
        is_open = None in template.gaps(container._replace(key=item))
        is_whole = all(whole for _, whole in listings) and "image" in container.pairs
        service = Service(
            "kubernetes",
            known(template.text(name)) or known(owner) or getattr(template.chart, "name", owner),
            container.site if name is ABSENT else name.key,
            tuple(each for variables, _ in listings for each in variables),
            lists_environment=is_whole and not (is_open or self._patches or _is_injected(template)),
            workdir=Folder(template.text(workdir), workdir.key) if workdir.text else None,
            read_only=read_only.key if template.text(read_only).lower() == "true" else None,
            mounts=None if is_remounted else _mounts(template, spec, container),
            is_dev=is_for_development(template.document.path),
            image=template.text(container.get("image")),
            owner=owner,
            is_template=template.chart is not None,
            user=next((Given(template.text(each), each.key) for each in users), None),
            ports=tuple(Given(template.text(each), each.site) for each in ports if each.text),
            shares_network=len(spec.get("containers").items) > 1 or "hostNetwork" in spec.pairs,
            links=tuple(self._links[_namespace(template, node)]) if has_links else (),
        )
        return Workload(
            service,
            images=tuple(template.texts(container.get("image"))),
            aliases=(owner, getattr(template.chart, "name", "")),
            entrypoint=_command(template, container.get("command")),
            arguments=_command(template, container.get("args")),
            hooks=_executed(template, template.filled(container.get("lifecycle")), _HOOKS),
            healthchecks=_executed(template, container, _PROBES),
        )

    def _referred(self, template: Template, container: Node) -> Iterator[_Listing]:
        sources = container.get("envFrom")
        yield [], not list(template.gaps(sources))
        for source in template.filled(sources).items:
            kind, key = (
                ("Secret", "secretRef")
                if "secretRef" in source.pairs
                else ("ConfigMap", "configMapRef")
            )
            prefix = template.text(source.get("prefix"))
            found = self._maps.get((kind, template.written(source.get(key, "name"))))
            for variables, is_whole in found or [([], False)]:
                yield [each._replace(name=prefix + each.name) for each in variables], is_whole


def _namespace(template: Template, node: Node) -> str:
    return template.written(node.get("metadata", "namespace"))


def _link(template: Template, service: Node) -> Iterator[Variable]:
    """Only a Service with an address of its own in the cluster is linked."""
    name, spec = service.get("metadata", "name"), service.get("spec")
    has_address = spec.get("clusterIP").text != "None" and spec.get("type").text != "ExternalName"
    if has_address and (text := known(template.text(name))):
        yield Variable(f"{text.upper().replace('-', '_')}_PORT", name.key)


def _has_containers(node: Node) -> bool:
    inner = (*node.items, *node.pairs.values())
    return any("image" in each.pairs for each in node.get("containers").items) or any(
        map(_has_containers, inner)
    )


def _is_injected(template: Template) -> bool:
    """An annotation asks a webhook to add variables or secrets to the pod."""
    return re.search(r"^ +\S+/\S*inject\S*:", template.document.text, re.MULTILINE) is not None


def _unknown(listing: _Listing) -> _Listing:
    return [each._replace(value=None) for each in listing[0]], listing[1]


def _keys(template: Template, node: Node) -> _Listing:
    """A mapping from names to values."""
    variables, is_whole = [], not list(template.gaps(node))
    for name, value in template.filled(node).pairs.items():
        if template.is_templated(Node(value.key)):
            is_whole = False
        elif (_NAME if value.key.file == template.document.path else _UPPER_CASE).fullmatch(name):
            variables.append(Variable(name, value.key, known(template.text(value)) or None))
    return variables, is_whole


def _listed(template: Template, node: Node) -> _Listing:
    """A container's `env`, which values.yaml may give as a list or as a mapping."""
    variables, is_whole = _keys(template, node)
    for item in template.filled(node).items:
        name = item.get("name")
        if template.is_templated(name) or not _NAME.fullmatch(name.text):
            is_whole = False
        else:
            value = template.text(item.get("value"))
            variables.append(
                Variable(name.text, name.site, known(value.replace("$(", "*")) or None)
            )
    return variables, is_whole


def _mounts(template: Template, spec: Node, container: Node) -> tuple[Mount, ...] | None:
    node = container.get("volumeMounts")
    if None in template.gaps(node):
        return None
    volumes = {
        template.written(v.get("name")): v for v in template.filled(spec.get("volumes")).items
    }
    mounts = []
    for each in filter(lambda item: item.get("mountPath").text, template.filled(node).items):
        # A name that `volumes` lacks is one of a StatefulSet's `volumeClaimTemplates`.
        volume = volumes.get(template.written(each.get("name")), ABSENT)
        is_fixed = volume.pairs.keys() & _READ_ONLY_VOLUMES or any(
            part.get("readOnly").is_true for part in (each, *volume.pairs.values())
        )
        path, claim = each.get("mountPath"), volume.get("persistentVolumeClaim", "claimName")
        is_lasting = volume.pairs.keys() != {"name"} and _FLEETING_VOLUMES.isdisjoint(volume.pairs)
        where = normpath(template.text(path))
        mounts.append(Mount(where, path.site, not is_fixed, is_lasting, template.text(claim)))
    return tuple(mounts)


def _executed(template: Template, parent: Node, keys: tuple[str, ...]) -> tuple[Command, ...]:
    """The commands of those probes or hooks that run one."""
    nodes = (template.filled(parent.get(key)).get("exec", "command") for key in keys)
    return tuple(filter(None, (_command(template, each) for each in nodes)))


def _command(template: Template, node: Node) -> Command | None:
    if node is ABSENT:
        return None
    words = (template.text(each) for each in template.filled(node).items)
    site = node.site if node.items else node.key
    return Command(
        tuple(re.sub(r"\$\(([A-Z_\d]+)\)", r"${\1}", w) for w in words if w != "*"), site
    )
