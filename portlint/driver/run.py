"""One analysis, from files to an inventory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache, partial

from portlint.analysis.attribute import attribute
from portlint.analysis.discover.effects import Effects
from portlint.analysis.discover.hook_table import HookTable, hooks_in
from portlint.analysis.discover.search import Search
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.language import Language
from portlint.analysis.index.dependencies import Dependencies
from portlint.analysis.index.program import File, Program, UnitId
from portlint.api.bridge import Events, Models
from portlint.api.data_files import DataFile
from portlint.api.packages import cloud_service_of
from portlint.configuration import described
from portlint.driver import loading
from portlint.driver.contents import Contents, matching
from portlint.driver.interpreter import tuned_interpreter, with_room_to_recurse
from portlint.driver.ledger import Ledger
from portlint.driver.packages import package_uses
from portlint.driver.parsed_files import ParsedFiles
from portlint.driver.parsing import Parsing
from portlint.driver.request import Knowledge, Options, Preview
from portlint.driver.searches import Searches
from portlint.driver.store import Store
from portlint.driver.tasks import language_of
from portlint.ir import spans
from portlint.ir.outline import Outline
from portlint.model.records import Comment, Finding, Inventory, PackageUse, Unreadable
from portlint.reach import Reaching

_PACKAGE = "package"
WORTH_A_PREVIEW = 50
"""Files. A smaller project is soon analysed whole."""


class Analysis:
    def __init__(
        self,
        contents: Contents,
        knowledge: Knowledge,
        options: Options,
        store: Store,
        earlier: ParsedFiles | None = None,
    ) -> None:
        is_replayed = store.is_enabled and not (options.exhaustive or options.files_only)
        self._ledger = Ledger(store, contents, knowledge) if is_replayed else None
        self.hooks = HookTable(hooks_in(knowledge.modules, knowledge.rows, knowledge.rows_file))
        self._contents = contents
        self._options = options
        self._progress = options.progress or (lambda stage, done, total: None)
        self.files = ParsedFiles(store, contents.sources.folder_name, earlier)
        self._searches = Searches(store, contents)
        self.parsing = Parsing(contents, self.hooks.sought, self.files, options.jobs)

    def run(self) -> Inventory:
        contents, parsing = self._contents, self.parsing
        read = self._ledger.noting(contents.read) if self._ledger else contents.read
        self._data_files = _data_files(read)
        languages = _languages(contents, self.hooks, read)
        with tuned_interpreter(), closing(parsing):
            outline = partial(parsing.outline, progress=partial(self._progress, "Reading"))
            self._paths = tuple(sorted(_outline(outline, parsing, contents, languages)))
            if self._options.outlined:
                if parsing.unreadable:
                    self.files.save()  # The call may end the run.
                self._options.outlined(tuple(sorted(parsing.unreadable.values())))
            outlines = sorted(parsing.outlines.items())
            dependencies = self._ledger.dependencies if self._ledger else Dependencies()
            files = [File(path, outline, languages[path]) for path, outline in outlines]
            self.program = Program(files, parsing, dependencies)
            self._reaching = Reaching(
                self.program,
                contents.sources.starts,
                contents.read,
                contents.unscanned,
                self._searches.texts,
            )
            inventory = with_room_to_recurse(self._run)
            self.files.save()
            self._searches.save()
        return inventory

    def _evaluator(self) -> tuple[Evaluator, Events]:
        evaluator = Evaluator(self.program, partial(Models, self.hooks, self._data_files))
        return evaluator, Events(evaluator)

    def _run(self) -> Inventory:
        options, progress = self._options, partial(self._progress, "Analysing")
        files, preview = self.program.files, options.preview
        if preview and preview.path in files and len(files) >= WORTH_A_PREVIEW:
            self._preview(preview, progress)
        search = Search(self.program, self.hooks, self._evaluator, files)
        if self._ledger:
            effects = self._replayed(search, self._ledger, progress)
        else:
            effects = {} if options.files_only else search.run(options.exhaustive, progress)
        findings = attribute(self.program, effects.values())
        del search, effects  # They hold most of the run's memory.
        return self._inventory(findings)

    def _replayed(
        self, search: Search, ledger: Ledger, progress: Callable[[int, int], None]
    ) -> dict[UnitId, Effects]:
        program, work = self.program, self.program.work
        effects, history = search.replay(ledger.history, ledger.changes(program), progress)
        program.dependencies.is_on = False
        # A replay would not come upon a unit that fails to parse, nor count its way to the limit.
        is_whole = self.parsing.unreadable.keys().isdisjoint(program.files.keys())
        if is_whole and work.left > work.limit // 2:
            with suppress(KeyError):
                ledger.save(program, history())
        return effects

    def _preview(self, preview: Preview, progress: Callable[[int, int], None]) -> None:
        """From the file and those that it imports: the findings that no caller can take back."""
        path, files = preview.path, self.program.files
        near = {each: files[each] for each in (path, *_imported(files[path])) if each in files}
        effects = Search(self.program, self.hooks, self._evaluator, near).run(False, progress)
        for each in effects.values():
            each.found.difference_update([e for e in each.found if e.waits_for or e.reason])
        findings = attribute(self.program, effects.values())
        findings = _as_served(findings, list(files.values()), self._contents)
        own = self._reaching.marked(each for each in findings if each.site.file == path)
        preview.show(
            Inventory((path,), tuple(own), tuple(_comments_in(path, files[path].outline)), ())
        )

    def _inventory(self, findings: list[Finding]) -> Inventory:
        files = list(self.program.files.values())
        findings, packages = self._with_packages(findings, files)
        resolver = self._evaluator()[0].aliasing.flows().resolver
        findings, reach = self._reaching.of(findings, resolver)
        findings = list(described(findings, reach.conditional, resolver, self._contents.read))
        comments = (each for file in files for each in _comments_in(file.path, file.outline))
        too_costly = [Unreadable(*each) for each in [self.program.work.complaint()] if each]
        unreadable = tuple(sorted([*self.parsing.unreadable.values(), *too_costly]))
        return Inventory(
            self._paths,
            tuple(findings),
            tuple(sorted(comments)),
            unreadable,
            packages,
            reach,
        )

    def _with_packages(
        self, findings: list[Finding], files: list[File]
    ) -> tuple[list[Finding], tuple[PackageUse, ...]]:
        """A use of a package is left out wherever a connection would be: in a browser or `dev`."""
        uses = {
            Finding(each.site, "hosts", _PACKAGE, each.part, contact="connects"): each
            for each in package_uses(files, self.hooks.knows, self._contents.read)
        }
        served = _as_served([*findings, *uses], files, self._contents)
        marked = self._reaching.marked(each for each in served if each.rule == _PACKAGE)
        deployed = sorted((uses[each] for each in marked if not each.dev), reverse=True)
        first = {(each.language, each.part): each for each in deployed}
        findings = [each for each in served if each.rule != _PACKAGE]
        for use in {each.package: each for each in deployed}.values():
            if service := cloud_service_of(use.package):
                findings.append(Finding(use.site, "cloud", "cloud.service", service))
        findings.sort(key=lambda each: each[:4])
        return findings, tuple(sorted(first.values()))


def _data_files(read: Callable[[str], bytes]) -> Callable[[str], list[DataFile]]:
    @cache
    def opened(path: str) -> DataFile:
        with suppress(OSError):
            return DataFile(path, read(path))
        return DataFile(path, b"")

    return cache(lambda pattern: list(map(opened, matching(read, pattern))))


def _comments_in(path: str, outline: Outline) -> list[Comment]:
    return [Comment(spans.site(path, note.span), *note[1:]) for note in outline.notes]


def _as_served(findings: list[Finding], files: list[File], contents: Contents) -> list[Finding]:
    """Less what only a browser does."""
    scripts = [file for file in files if language_of(file.path, contents.read) == "javascript"]
    if not (findings and scripts):
        return findings
    from portlint.languages.javascript.browser.sides import without_browser_effects

    outlines = {file.path: file.outline for file in scripts}
    resolve, started = scripts[0].language.resolve, contents.sources.starts.entries
    return list(without_browser_effects(findings, outlines, resolve, contents.read, started))


def _languages(
    contents: Contents, hooks: HookTable, read: Callable[[str], bytes]
) -> dict[str, Language]:
    """The language of each file that may be scanned."""
    sources, languages = contents.sources, dict[str, Language]()
    names = {path: language_of(path, contents.read) for path in (*sources.paths, *sources.reserve)}
    for name in {names[path] for path in sources.paths}:
        paths = [path for path in names if names[path] == name]
        if name == "python":
            from portlint.languages.python.semantics.language import Python

            languages[name] = Python(paths, sources.folder_name, hooks.knows)
        else:
            from portlint.languages.javascript.semantics.language import JavaScript

            languages[name] = JavaScript(paths, read)
    return {path: languages[name] for path, name in names.items() if name in languages}


def _outline(
    outline: Callable[[Sequence[str]], None],
    parsing: Parsing,
    contents: Contents,
    languages: dict[str, Language],
) -> list[str]:
    """Outlines the scanned files, and those in reserve that they import."""
    reserve, paths = set(contents.sources.reserve), []
    fresh = list(contents.sources.paths)
    while fresh:
        outline(fresh)
        paths += fresh
        files = (File(p, parsing.outlines[p], languages[p]) for p in fresh if p in parsing.outlines)
        loaded = {path for file in files for path in _imported(file)} if reserve else set()
        fresh = sorted(loaded & reserve | loading.loaded_by_name(fresh, reserve, contents.read))
        reserve.difference_update(fresh)
    return paths


def _imported(file: File) -> Iterator[str]:
    for unit in file.units:
        for imported in unit.imports:
            yield from file.language.loaded_files(file.path, imported)
