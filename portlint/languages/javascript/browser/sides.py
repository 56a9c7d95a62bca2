"""Finds the code that only a browser runs, and takes its effects away from the service.

The browser's code is what its entry points import. All that is left is the server's, and so is
whatever that imports. So a file that both sides import is the server's, as is any in doubt.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from portlint.ir.outline import Outline
from portlint.languages.javascript.browser.evidence import Evidence
from portlint.languages.javascript.browser.pages import server_part
from portlint.languages.javascript.manifests import Manifests
from portlint.languages.javascript.source import Source
from portlint.model.records import Finding, Site

Edges = Mapping[str, Collection[str]]

_INLINED = re.compile(
    r"(?:VITE|REACT_APP|VUE_APP|(?:\w+_)?PUBLIC)_.*|NODE_ENV|MODE|DEV|PROD|SSR|BASE_URL"
)


def as_served(
    findings: Sequence[Finding],
    outlines: Mapping[str, Outline],
    resolve: Callable[[str, str], str | None],
    read: Callable[[str], bytes],
) -> Iterator[Finding]:
    """In browser code a host is a link, and the clock and randomness are the visitor's."""
    sides = _Sides(findings, outlines, resolve, read)
    for finding in findings:
        site = finding.site
        if finding.kind not in ("hosts", "clock", "random") or not sides.is_the_browsers(finding):
            yield finding
        elif finding.rule in ("net.literal", "net.mention"):
            yield finding._replace(contact="link")
        elif any(n.first_line <= site.line <= n.last_line for n in outlines[site.file].notes):
            yield finding  # Or else the directive that speaks for it would be called unused.


class _Sides:
    def __init__(
        self,
        findings: Sequence[Finding],
        outlines: Mapping[str, Outline],
        resolve: Callable[[str, str], str | None],
        read: Callable[[str], bytes],
    ) -> None:
        manifests = Manifests(read)
        files = {path: Evidence(path, each, manifests, read) for path, each in outlines.items()}

        def loaded(path: str, modules: Iterable[str]) -> set[str]:
            return {found for m in modules if (found := resolve(path, m)) and found in files}

        imports = {path: loaded(path, file.modules) for path, file in files.items()}
        clients = {path for path, file in files.items() if file.is_client}
        self._pages = {
            path: server_part(Source(path, read(path)), is_component=file.is_component)
            for path, file in files.items()
            if path not in clients and file.is_page
        }
        servers = {path for path, file in files.items() if file.is_server}
        servers -= {*clients, *self._pages}
        entries = {*clients, *self._pages, *(p for p, file in files.items() if file.mounts_an_app)}
        entered = _reached(entries, imports, servers)
        loose = _loose_interfaces(files, imports, servers, entered, findings)
        self._bundled = entered | _reached(loose, imports, servers)
        for path, part in self._pages.items():
            used = (i.module for i in files[path].imports if part.words & {i.local, i.module})
            imports[path] = loaded(path, used)
        self._served = _reached({*files.keys() - self._bundled, *self._pages}, imports, clients)

    def is_the_browsers(self, finding: Finding) -> bool:
        """It stands in browser code, and its value is not passed on to the server's own."""
        site, steps = finding.site, (step.site for step in finding.trace)
        is_served = site.file in self._served and site.file not in self._pages
        return not is_served and not any(map(self._is_only_served, (site, *steps)))

    def _is_only_served(self, site: Site) -> bool:
        page = self._pages.get(site.file)
        return site.line in page.lines if page else site.file not in self._bundled


def _with_secrets(findings: Iterable[Finding]) -> set[str]:
    """The files that read a variable which no build would put in a page."""
    reads = (each for each in findings if each.rule == "env.static")
    return {each.site.file for each in reads if not _INLINED.fullmatch(each.value)}


def _loose_interfaces(
    files: Mapping[str, Evidence],
    imports: Edges,
    servers: set[str],
    entered: set[str],
    findings: Sequence[Finding],
) -> set[str]:
    """The files that nothing imports, and that lead to an interface and to nothing of a server."""
    importers = defaultdict(list)
    for path, targets in imports.items():
        for target in targets:
            importers[target].append(path)
    drawing = _reached((path for path, file in files.items() if file.is_interface), importers)
    candidates = drawing - _reached(servers, importers, entered) - importers.keys()
    trusted = _reached(_with_secrets(findings), importers, entered)
    return {
        path
        for path in candidates
        if files[path].may_be_bundled and (files[path].is_filed_as_client or path not in trusted)
    }


def _reached(starts: Iterable[str], edges: Edges, barred: Collection[str] = ()) -> set[str]:
    pending, reached = list(starts), set()
    for path in pending:
        if path not in reached and path not in barred:
            reached.add(path)
            pending += edges.get(path, ())
    return reached
