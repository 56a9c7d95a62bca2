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
from portlint.model.deployment import Command, Folder, Mount, Service, Variable

_MANIFEST = re.compile(
    r"^[ \t-]*(?:containers|configMapGenerator|patches\w*) *:|\b(?:ConfigMap|Secret)\b", re.M
)
_KIND = re.compile(r"^[ \t-]*(?:apiVersion|kind) *:", re.MULTILINE)
_POD_SPECS = (
    ("spec",),
    ("spec", "template", "spec"),
    ("spec", "jobTemplate", "spec", "template", "spec"),
)
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_UPPER_CASE = re.compile(r"[A-Z][A-Z\d_]*")
_LASTING_VOLUMES = {"persistentVolumeClaim", "hostPath", "nfs"}
_READ_ONLY_VOLUMES = {"configMap", "secret", "downwardAPI", "projected"}

_Listing = tuple[list[Variable], bool]
"""Variables, and whether they are all that there are."""


def manifests(workspace: Workspace) -> list[str]:
    texts = ((path, workspace.peek(path)) for path in workspace.of_kind("yaml"))
    return [
        path
        for path, text in texts
        if (_KIND.search(text) or basename(path).startswith("kustomization."))
        and _MANIFEST.search(text)
    ]


class Cluster:
    def __init__(self, workspace: Workspace, paths: list[str]) -> None:
        self._workspace = workspace
        self._objects: list[tuple[Template, Node]] = []
        self._maps: defaultdict[tuple[str, str], list[_Listing]] = defaultdict(list)
        self._is_patched = False
        charts = {dirname(p): Chart(workspace, dirname(p)) for p in workspace.named("Chart.yaml")}
        for path in paths:
            with workspace.reporting(path):
                self._read(Template(workspace.open(path), chart_of(path, charts)))

    def _read(self, template: Template) -> None:
        try:
            roots = template.parse()
        except ParseError:
            if "{{" not in template.document.text:
                raise
            path = template.document.path
            self._workspace.remarks.append(f"`{path}` cannot be read without rendering it")
            return
        for node in (each for root in roots for each in root.get("items").items or [root]):
            self._objects.append((template, node))
            kind, name = node.get("kind").text, template.written(node.get("metadata", "name"))
            if kind in ("ConfigMap", "Secret"):
                listings = [_keys(template, node.get(key)) for key in ("data", "stringData")]
                self._maps[kind, name] += [_unknown(x) if kind == "Secret" else x for x in listings]
            self._is_patched |= any(key.startswith("patches") for key in node.pairs)
            for kind, key in (("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")):
                for each in node.get(key).items:
                    self._maps[kind, each.get("name").text] += self._generated(template, each)

    def _generated(self, template: Template, generator: Node) -> Iterator[_Listing]:
        for each in generator.get("literals").items:
            name, _, value = each.text.partition("=")
            yield [Variable(name, template.document.find(name, each.site), value)], True
        for each in generator.get("envs").items:
            found = env_file(self._workspace, self._workspace.beside(each.site.file, each.text))
            yield found or [], found is not None

    def workloads(self) -> Iterator[Workload]:
        for template, node in self._objects:
            owner = template.text(node.get("metadata", "name"))
            for spec in (node.get(*path) for path in _POD_SPECS):
                for container in (*spec.get("initContainers").items, *spec.get("containers").items):
                    if container.pairs:
                        yield self._workload(template, owner, spec, container)

    def _workload(self, template: Template, owner: str, spec: Node, container: Node) -> Workload:
        listings = [*self._referred(template, container), _listed(template, container.get("env"))]
        name, workdir = container.get("name"), container.get("workingDir")
        read_only = template.filled(container.get("securityContext")).get("readOnlyRootFilesystem")
        # Whole keys may be left to a helper: `{{ include "environment" . }}`.
        item = container.site._replace(column=container.site.column - 1)
        is_open = None in template.gaps(container._replace(key=item))
        is_whole = all(whole for _, whole in listings) and "image" in container.pairs
        service = Service(
            "kubernetes",
            known(template.text(name)) or known(owner) or getattr(template.chart, "name", owner),
            container.site if name is ABSENT else name.key,
            tuple(each for variables, _ in listings for each in variables),
            lists_environment=is_whole
            and not (is_open or self._is_patched or _is_injected(template)),
            workdir=Folder(template.text(workdir), workdir.key) if workdir.text else None,
            read_only=read_only.key if template.text(read_only).lower() == "true" else None,
            mounts=None if self._is_patched else _mounts(template, spec, container),
            is_dev=is_for_development(template.document.path),
        )
        return Workload(
            service,
            images=tuple(template.texts(container.get("image"))),
            aliases=(owner, getattr(template.chart, "name", "")),
            entrypoint=_command(template, container.get("command")),
            arguments=_command(template, container.get("args")),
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
    volumes = template.filled(spec.get("volumes")).items
    fixed, lasting = (
        {template.written(each.get("name")) for each in volumes if each.pairs.keys() & kinds}
        for kinds in (_READ_ONLY_VOLUMES, _LASTING_VOLUMES)
    )
    return tuple(
        Mount(
            normpath(template.text(each.get("mountPath"))),
            each.get("mountPath").site,
            not each.get("readOnly").is_true and template.written(each.get("name")) not in fixed,
            is_lasting=template.written(each.get("name")) in lasting,
        )
        for each in template.filled(node).items
        if each.get("mountPath").text
    )


def _command(template: Template, node: Node) -> Command | None:
    if node is ABSENT:
        return None
    words = (template.text(each) for each in template.filled(node).items)
    site = node.site if node.items else node.key
    return Command(
        tuple(re.sub(r"\$\(([A-Z_\d]+)\)", r"${\1}", w) for w in words if w != "*"), site
    )
