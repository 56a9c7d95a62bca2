"""Works out the new content of each file. Nothing is written here.

Each call is checked in turn, and one that fails any check is left, with the reason.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from posixpath import basename, dirname
from typing import NamedTuple

from portlint.commands.fix.javascript import JavaScript
from portlint.commands.fix.language import Language, free_name
from portlint.commands.fix.python import Python
from portlint.commands.fix.wrappers import Replacement, Template, replacement, template_for
from portlint.contract import POLICY_KINDS, Contract
from portlint.driver.tasks import language_of
from portlint.ir.outline import SourceError
from portlint.languages.editing import CallSite, Source, Unsafe, holds
from portlint.model.deployment import Service
from portlint.model.records import Finding, Site
from portlint.model.results import Diagnostic, Edit
from portlint.project import ProjectFolder, TrackedTree

RULES = ("clock.now", "clock.direct", "random.call", "random.direct")
_COMMENT = re.compile(r"#|/[/*]")
_GENERATED = re.compile(r"@generated|DO NOT EDIT")


class FileChange(NamedTuple):
    path: str
    before: bytes | None
    """None for a file that is created."""
    after: Source


class Plan(NamedTuple):
    changes: list[FileChange]
    """Providers come first, so that a write that fails leaves no call without its function."""
    moved: list[Site]
    left: dict[Site, str]
    """With the reason for each."""


class Planner:
    def __init__(self, project: ProjectFolder, contract: Contract, services: Sequence[Service]):
        self._project, self._contract, self._services = project, contract, services
        self._providers = {kind: self._provider_files(kind) for kind in POLICY_KINDS}
        self._opened: dict[str, Source] = {}
        self._edited: dict[str, Source] = {}
        self._added: list[tuple[str, Template, Source]] = []
        """Each function that a provider has gained, with the file that needed it."""
        self._left: dict[Site, str] = {}

    def plan(self, diagnostics: Sequence[Diagnostic], findings: Iterable[Finding]) -> Plan:
        """For those of the diagnostics that are about direct calls."""
        sites = {each.site for each in diagnostics if each.rule in RULES}
        frozen = {each.site for each in diagnostics if each.rule == "clock.frozen"}
        by_file: dict[str, dict[Site, Finding]] = defaultdict(dict)
        for each in (each for each in findings if each.rule in RULES and each.site in sites):
            if self._contract.policy(each.kind).providers is None:
                self._left[each.site] = f'the contract lists no "providers" for "{each.kind}"'
            elif each.site in frozen:
                self._left[each.site] = "it is a frozen default, which needs another change"
            else:
                by_file[each.site.file][each.site] = each
        for path, calls in by_file.items():
            with self._attempt(calls):
                self._fix_file(path, calls.values())
        grown = {path for path, _, _ in self._added}
        changes = [
            FileChange(
                path, self._opened[path].data if path in self._opened else None, self._edited[path]
            )
            for path in sorted(self._edited, key=lambda path: (path not in grown, path))
        ]
        return Plan(changes, sorted(sites - self._left.keys()), dict(sorted(self._left.items())))

    @contextmanager
    def _attempt(self, sites: Iterable[Site]) -> Iterator[None]:
        """If the block finds an edit unsafe, what it did is undone, and these calls are left."""
        edited, added = dict(self._edited), list(self._added)
        try:
            yield
        except Unsafe as reason:
            self._left = dict.fromkeys(sites, str(reason)) | self._left
            self._added = added
            self._edited.clear()  # The languages hold this very dictionary.
            self._edited.update(edited)

    def _fix_file(self, path: str, findings: Iterable[Finding]) -> None:
        language, source = self._language(path), self._open(path)
        self._require_editable(source)
        edits: list[Edit] = []
        locals_: dict[str, str] = {}
        """For each module that is to be imported, its name in this file."""
        for finding in findings:
            with self._attempt([finding.site]):
                call = source.call_at(finding.site)
                provider, module, (function, keeps_arguments) = self._route(source, call, finding)
                names = language.qualified(source, module, function)
                known = next(filter(None, (source.spelling(n, call.site.line) for n in names)), "")
                local = locals_.get(module) or _local_name(source, provider, locals_.values())
                callee = known or f"{local}.{function}"
                edit = (
                    Edit(call.callee, callee) if keeps_arguments else Edit(call.site, f"{callee}()")
                )
                _require_room(source, [*edits, edit], language.longest_line)
                edits.append(edit)
                locals_ |= {} if known else {module: local}
        if not edits:
            return
        result = source.edited(edits)
        lines_below = len(result.lines) - min(edits).site.line
        for module, local in locals_.items():
            result = language.with_import(result, module, local, len(result.lines) - lines_below)
        for local, index in reversed(_unused_imports(source, [each.site for each in edits])):
            same = [(s, n) for s in result.imports for n in s.names if n.local == local]
            result = language.without_import(result, *same[index])
        for provider, template, user in self._added:
            if provider == path:  # It provides the other kind, and has already gained functions.
                result = language.with_function(result, template, user)
        self._edited[path] = result

    def _route(
        self, source: Source, call: CallSite, finding: Finding
    ) -> tuple[str, str, Replacement]:
        """The provider, its name in an import, and the function. One that exists is preferred."""
        language, kind = self._language(source.path), finding.kind
        template = template_for(language.name, call)
        if _COMMENT.search(source.text_at(call.callee)):
            raise Unsafe("there is a comment inside the callee")
        reasons, usable = [], []
        for path in (each for each in self._providers[kind] if each.endswith(language.suffixes)):
            try:
                provider = self._provider(path, kind)
                module = language.module_name(source, call, provider)
                self._require_importable(source.path, path)
            except Unsafe as reason:
                reasons.append(reason)
                continue
            if found := _existing(provider, source, call, template):
                return path, module, found
            usable.append(provider)
        if not usable:
            raise [*reasons, Unsafe(f'no provider of "{kind}" is a file in this language')][0]
        if not (template and replacement(template.wrapper, call, template)):
            name = call.name.replace("#", ".")
            raise Unsafe(f"no function is known for `{name}` with these arguments")
        if finding.dev and not language.is_standard(call):
            raise Unsafe("it is `dev` code, and the service may lack the package that it calls")
        self._require_editable(usable[0])
        grown = self._edited[usable[0].path] = language.with_function(usable[0], template, source)
        self._added.append((grown.path, template, source))
        if not (found := _existing(grown, source, call, template)):
            raise Unsafe(f"`{grown.path}` has its own meaning for a name in the call")
        # Asked again, since the provider may now import what only a server has.
        return grown.path, language.module_name(source, call, grown), found

    def _provider(self, path: str, kind: str) -> Source:
        project = self._project
        if path in self._edited:
            return self._edited[path]
        if isinstance(project.tree, TrackedTree) and not project.tree.is_tracked(
            project.folder, path
        ):
            raise Unsafe(f"git does not track `{path}`; create and add it, or leave out --tracked")
        if project.tree.exists((project.folder / path).as_posix()):
            return self._open(path)
        if not (project.folder / dirname(path)).is_dir():
            raise Unsafe(f"the folder of `{path}` does not exist")
        return self._language(path).new_provider(path, kind)

    def _require_importable(self, path: str, provider: str) -> None:
        if any(each.lacks(provider) and not each.lacks(path) for each in self._services):
            raise Unsafe(f"an image has the file, and would not have `{provider}`")
        if path in self._language(path).closure(provider, path):
            raise Unsafe(f"`{provider}` imports the file, so the import would be circular")

    def _require_editable(self, source: Source) -> None:
        path = self._project.folder / source.path
        if source.path.startswith("../") or os.path.realpath(path) != os.path.normpath(path):
            raise Unsafe(f"`{source.path}` is a link, or lies outside the project")
        if not all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists()):
            raise Unsafe(f"`{source.path}` is read-only")
        if _GENERATED.search("".join(source.lines[:5])):
            raise Unsafe(f"`{source.path}` is generated")

    def _provider_files(self, kind: str) -> list[str]:
        """Those that the contract names, and then those in the folders that it names."""
        entries = self._contract.policy(kind).providers
        named = [e.value.removeprefix("./") for e in entries or () if "*" not in e.value]
        covered = (p for p in self._project.files.paths if entries and entries.covers(f"./{p}"))
        return list(dict.fromkeys([*named, *covered]))

    def _open(self, path: str) -> Source:
        try:
            if path not in self._opened:
                self._opened[path] = self._language(path).parse(path, self._project.read(path))
        except (OSError, SourceError, RecursionError):
            raise Unsafe(f"`{path}` cannot be parsed") from None
        return self._opened[path]

    def _language(self, path: str) -> Language:
        is_python = language_of(path, self._project.read) == "python"
        return self._python if is_python else self._javascript

    @cached_property
    def _python(self) -> Language:
        return Python(self._project, self._edited, self._all_providers)

    @cached_property
    def _javascript(self) -> Language:
        return JavaScript(self._project, self._edited, self._all_providers)

    @property
    def _all_providers(self) -> list[str]:
        return [path for paths in self._providers.values() for path in paths]


def _existing(
    provider: Source, source: Source, call: CallSite, template: Template | None
) -> Replacement | None:
    for found in filter(None, (replacement(each, call, template) for each in provider.wrappers())):
        dropped = source.text_at(call.callee if found.keeps_arguments else call.site)
        if not _COMMENT.search(dropped):
            return found
    return None


def _local_name(source: Source, provider: str, taken: Collection[str]) -> str:
    """`clock` for `app/clock.py` or `clock/index.ts`, unless the file has another use for it."""
    stem = basename(re.sub(r"(?:/__init__|/index)?\.[^/]*$", "", provider))
    suffix = "_provider" if provider.endswith(".py") else "Provider"
    return free_name(source, stem + suffix * (stem in taken), suffix)


def _require_room(source: Source, edits: Sequence[Edit], longest: int) -> None:
    """The last edit must not be what makes its line too long."""
    line = edits[-1].site.line
    growth = sum(len(new) - len(source.text_at(site)) for site, new in edits if site.line == line)
    if len(source.line(line)) <= longest < len(source.line(line)) + growth:
        raise Unsafe("the line would be too long for the project's linter; break it first")


def _unused_imports(source: Source, replaced: list[Site]) -> list[tuple[str, int]]:
    """Each import that only the replaced text used: its name, and which of that name it is."""
    names = [name for statement in source.imports for name in statement.names]
    words = {word for site in replaced for word in re.findall(r"[\w$]+", source.text_at(site))}
    return [
        (local, index)
        for local in sorted(words)
        for index, name in enumerate(each for each in names if each.local == local)
        if (uses := source.references(name))
        if all(any(holds(site, use) for site in replaced) for use in uses)
    ]
