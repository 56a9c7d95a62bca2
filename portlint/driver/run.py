"""One analysis, from files to an inventory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import filterfalse, islice

from portlint.analysis.attribute import attribute
from portlint.analysis.discover.hook_table import HookTable, hooks_in
from portlint.analysis.discover.search import discover
from portlint.analysis.evaluate.evaluator import Evaluator
from portlint.analysis.evaluate.language import Language
from portlint.analysis.index.program import File, Program
from portlint.api.bridge import Events, Models
from portlint.driver.contents import Contents
from portlint.driver.interpreter import tuned_interpreter, with_room_to_recurse
from portlint.driver.parsing import Parsing
from portlint.driver.request import Knowledge, Options
from portlint.driver.store import Store
from portlint.driver.tasks import language_of
from portlint.ir import spans
from portlint.model.records import Comment, Finding, Inventory
from portlint.reach import with_reach


def run(
    contents: Contents, knowledge: Knowledge, options: Options, store: Store
) -> tuple[Inventory, bool]:
    """The inventory, and whether the same input would surely give it again."""
    hooks = HookTable(hooks_in(knowledge.modules, knowledge.rows, knowledge.rows_file))
    progress = options.progress or (lambda stage, done, total: None)
    languages = _languages(contents, hooks)
    parsing = Parsing(contents, hooks.sought, store, options.jobs, progress)
    with tuned_interpreter(), closing(parsing):
        paths = _outline(parsing, contents, languages)
        files = [
            File(path, outline, languages[path])
            for path, outline in sorted(parsing.outlines.items())
        ]
        program = Program(files, parsing)
        work = partial(
            _findings, program, hooks, options.exhaustive, partial(progress, "Analysing")
        )
        findings = [] if options.files_only else with_room_to_recurse(work)
        findings = _as_served(findings, files, contents)
        place = partial(with_reach, program, findings, contents.sources.starts, contents.read)
        findings, reach = with_room_to_recurse(place)
        parsing.save()
    comments = (
        Comment(spans.site(file.path, note.span), *note[1:])
        for file in files
        for note in file.outline.notes
    )
    unreadable = sorted(parsing.unreadable.values())
    inventory = Inventory(
        tuple(sorted(paths)),
        tuple(findings),
        tuple(sorted(comments)),
        tuple(unreadable),
        tuple(sorted(set(_unwatched(program, hooks)))),
        reach,
    )
    return inventory, parsing.is_repeatable


def _findings(
    program: Program, hooks: HookTable, exhaustive: bool, progress: Callable[[int, int], None]
) -> list[Finding]:
    evaluator = Evaluator(program, partial(Models, hooks))
    return attribute(program, discover(evaluator, hooks, Events(evaluator), exhaustive, progress))


def _unwatched(program: Program, hooks: HookTable) -> Iterator[str]:
    for file, _, imported in program.imports:
        is_absolute = file.path.endswith(".py") and not imported.loads.startswith(".")
        if is_absolute and file.language.resolve(file.path, imported.loads.split(".")[0]) is None:
            parts = [*imported.loads.split("."), *filter(None, [imported.member])]
            stems = (".".join(parts[: end + 1]) for end in range(len(parts)))
            yield from islice(filterfalse(hooks.knows, stems), 1)


def _as_served(findings: list[Finding], files: list[File], contents: Contents) -> list[Finding]:
    """Less what only a browser does."""
    scripts = [file for file in files if language_of(file.path, contents.read) == "javascript"]
    if not (findings and scripts):
        return findings
    from portlint.languages.javascript.browser.sides import as_served

    outlines = {file.path: file.outline for file in scripts}
    return list(as_served(findings, outlines, scripts[0].language.resolve, contents.read))


def _languages(contents: Contents, hooks: HookTable) -> dict[str, Language]:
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

            languages[name] = JavaScript(paths, contents.read)
    return {path: languages[name] for path, name in names.items() if name in languages}


def _outline(parsing: Parsing, contents: Contents, languages: dict[str, Language]) -> list[str]:
    """Outlines the scanned files, and those in reserve that they import."""
    reserve, paths = set(contents.sources.reserve), []
    fresh = list(contents.sources.paths)
    while fresh:
        parsing.outline(fresh)
        paths += fresh
        fresh = (
            sorted(reserve.intersection(_imported(fresh, parsing, languages))) if reserve else []
        )
        reserve.difference_update(fresh)
    return paths


def _imported(
    paths: Sequence[str], parsing: Parsing, languages: dict[str, Language]
) -> Iterator[str]:
    for path in filter(parsing.outlines.__contains__, paths):
        language = languages[path]
        for unit in parsing.outlines[path].units:
            for imported in unit.imports:
                yield from language.loaded_files(path, imported)
