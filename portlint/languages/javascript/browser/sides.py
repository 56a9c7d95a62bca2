"""Finds the code that only a browser runs, so that its effects are not charged to the service.

Browser code is whatever a browser entry point imports, and a file counts as an entry point only on
evidence. Every other file, and all that it imports, is server code. So a file that both sides
import, or whose side is unclear, counts as server code.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from posixpath import dirname, join

from portlint.ir.outline import Outline
from portlint.languages.javascript.browser.evidence import Evidence
from portlint.languages.javascript.browser.pages import server_part
from portlint.languages.javascript.browser.rendering import Rendering
from portlint.languages.javascript.manifests import ManifestReader, strings, upwards
from portlint.languages.javascript.source import SyntaxTree
from portlint.model.records import Finding, Site
from portlint.model.servers import PUBLIC_VARIABLE

Edges = Mapping[str, Collection[str]]
Resolve = Callable[[str, str], str | None]

_RUNTIME_ARGUMENTS = re.compile(
    r"\b(?:node|nodemon|tsx|ts-node|vite-node|bun|deno|pm2\S*) ([^&|;]*)"
)


def without_browser_effects(
    findings: Sequence[Finding],
    outlines: Mapping[str, Outline],
    resolve: Resolve,
    read: Callable[[str], bytes],
    started: Collection[str],
) -> Iterator[Finding]:
    """Drops the clock, randomness and host findings of browser code, but keeps its URLs as links.

    `started` are the files that the deployment's start commands run.
    """
    sides = _Sides(findings, outlines, resolve, read, started)
    for finding in findings:
        site = finding.site
        if finding.kind == "env" and sides.is_bundled(site):
            yield finding._replace(traits=(*finding.traits, "browser"))
        elif finding.kind not in ("hosts", "clock", "random") or not sides.is_browser_only(finding):
            yield finding
        elif finding.rule in ("net.literal", "net.mention"):
            yield finding._replace(contact="link")
        elif any(n.first_line <= site.line <= n.last_line for n in outlines[site.file].notes):
            yield finding  # Keep it, or the directive on its line would be reported as unused.


class _Sides:
    def __init__(
        self,
        findings: Sequence[Finding],
        outlines: Mapping[str, Outline],
        resolve: Resolve,
        read: Callable[[str], bytes],
        started: Collection[str],
    ) -> None:
        manifests = ManifestReader(read)
        files = {path: Evidence(path, each, manifests, read) for path, each in outlines.items()}
        self._source = cache(lambda path: SyntaxTree(path, read(path)))

        def loaded(path: str, modules: Iterable[str]) -> set[str]:
            return {found for m in modules if (found := resolve(path, m)) and found in files}

        imports = {path: loaded(path, file.modules) for path, file in files.items()}
        # Node runs these as they are written, so no framework's convention holds in them.
        programs = {*started, *_run_by_scripts(files, manifests, resolve)}
        programs.update(path for path, file in files.items() if file.listens and not file.is_page)
        self._run_directly = _reached(programs, imports)

        components = {path for path, file in files.items() if file.is_client_component}
        clients = components | {path for path, file in files.items() if file.is_client_only}
        self._pages = {
            path: server_part(self._source(path), is_component=file.is_component)
            for path, file in files.items()
            if path not in clients and file.is_page
        }
        self._rendered = {*components, *self._pages}
        renderers = _reached(self._rendered, imports, clients - components)
        self._rendering = Rendering({p: files[p].imports for p in renderers}, read, self._source)
        servers = {path for path, file in files.items() if file.is_server}
        servers.update(each.site.file for each in findings if each.kind == "writes")
        servers -= self._pages.keys()
        clients -= servers
        apps = {path for path, file in files.items() if file.mounts_an_app} - servers
        entered = _reached({*clients, *self._pages, *apps}, imports, servers)
        unimported = (
            path
            for path in _unimported_ui_files(files, imports, servers, entered, findings)
            if files[path].is_page_script or any(map(files[path].may_belong_to, apps))
        )
        self._bundled = entered | _reached(unimported, imports, servers)
        for path, part in self._pages.items():
            used = (i.module for i in files[path].imports if part.words & {i.local, i.module})
            imports[path] = loaded(path, used)
        self._server_files = _reached(
            {*files.keys() - self._bundled, *self._pages}, imports, clients
        )

    def is_browser_only(self, finding: Finding) -> bool:
        """Whether the finding is in browser code, and no step of its trace is server-only."""
        file, sites = finding.site.file, (finding.site, *(step.site for step in finding.trace))
        if file in self._run_directly or (file in self._server_files and file not in self._pages):
            return False
        # Outside the pages themselves, a URL in an unknown call is far more often a link.
        in_calls = (s for s in sites if s.file in self._rendered or finding.contact == "connects")
        if finding.kind == "hosts" and any(map(self._rendering.calls, in_calls)):
            return False
        return not any(map(self._is_server_only, sites))

    def is_bundled(self, site: Site) -> bool:
        return site.file not in self._run_directly and not self._is_server_only(site)

    def _is_server_only(self, site: Site) -> bool:
        page = self._pages.get(site.file)
        return site.line in page.lines if page else site.file not in self._bundled


def _run_by_scripts(
    files: Iterable[str], manifests: ManifestReader, resolve: Resolve
) -> Iterator[str]:
    """The files that the scripts of any package.json give to Node or its like."""
    for folder in {folder for path in files for folder in upwards(dirname(path))}:
        manifest = join(folder, "package.json")
        scripts = ";".join(strings(manifests.table(manifest).get("scripts")))
        words = " ".join(_RUNTIME_ARGUMENTS.findall(scripts)).split()
        yield from filter(None, (resolve(manifest, f"./{word}") for word in words))


def _with_secrets(findings: Iterable[Finding]) -> set[str]:
    """The files that read a non-public environment variable, which no bundler puts in a page."""
    reads = (each for each in findings if each.rule == "env.static")
    return {each.site.file for each in reads if not re.fullmatch(PUBLIC_VARIABLE, each.value)}


def _unimported_ui_files(
    files: Mapping[str, Evidence],
    imports: Edges,
    servers: set[str],
    entered: set[str],
    findings: Sequence[Finding],
) -> set[str]:
    """The files that nothing imports, and whose imports reach UI code but no server code."""
    importers = defaultdict(list)
    for path, targets in imports.items():
        for target in targets:
            importers[target].append(path)
    leads_to_ui = _reached((path for path, file in files.items() if file.is_ui), importers)
    leads_to_server = _reached({*servers, *_with_secrets(findings)}, importers, entered)
    return leads_to_ui - leads_to_server - importers.keys()


def _reached(starts: Iterable[str], edges: Edges, excluded: Collection[str] = ()) -> set[str]:
    pending, reached = list(starts), set()
    for path in pending:
        if path not in reached and path not in excluded:
            reached.add(path)
            pending += edges.get(path, ())
    return reached
