"""Decides which of a project's files are first-party source."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from portlint.model.errors import PortlintError
from portlint.model.records import Site, Unreadable
from portlint.model.spelling import counted, first_few
from portlint.model.suffixes import is_node_script
from portlint.project import names
from portlint.project.front_ends import browser_files
from portlint.project.packages import Packages
from portlint.project.partial import REFUSED, SPARSE
from portlint.project.settings import Settings
from portlint.project.tree import Tree, join, relative
from portlint.project.walk import Candidate, Walk


class Files(NamedTuple):
    """Sorted paths, relative to the project's folder."""

    paths: tuple[str, ...]
    reserve: tuple[str, ...]
    """Scanned only if imported, or run by a start command: tests, workspace packages and such."""
    nested: tuple[str, ...]
    """Folders with a contract of their own."""
    unlistable: tuple[Unreadable, ...]
    """Folders that could not be listed, and source that git left out."""
    remarks: tuple[str, ...]
    """What was left out that the user might expect to be scanned."""
    absent_projects: tuple[str, ...] = ()
    """Folders with a contract of their own that a sparse checkout leaves out."""
    is_guessed: bool = False
    """Whether .gitignore files left something out, with no git to say if it is tracked."""
    others: tuple[str, ...] = ()
    """Deployment files, configuration, scripts and code, scanned or not."""
    browser: tuple[str, ...] = ()
    """The part of `reserve` that is JavaScript beside Python, and is taken for a browser's."""
    skipped: tuple[str, ...] = ()
    """The files that `remarks` are about."""

    @property
    def has_projects(self) -> bool:
        return bool(self.nested or self.absent_projects)


def find_files(tree: Tree, folder: Path, settings: Settings, split_nested: bool = True) -> Files:
    """Unless `split_nested`, the files under nested contracts count as this project's."""
    walk = Walk(tree, settings, split_nested)
    for root in _roots(folder, settings):
        if tree.exists(root.as_posix()):
            walk.add_root(root.as_posix(), relative(root, folder))
    for root in _linked_roots(tree, folder, walk.linked):
        walk.add_root(root.as_posix(), relative(root, folder))
    base = folder.as_posix()
    packages = Packages(tree, folder, settings, walk)
    walk.unlistable |= packages.unreadable
    sources = _once_each(
        tree, base, _with_scripts(tree, base, walk.candidates + packages.candidates)
    )
    chosen = [each for each in sources if each.language in (settings.languages or [each.language])]
    browser = set() if settings.languages else _browser_code(tree, base, chosen)
    bundles = _bundles(tree, base, [each for each in chosen if each.path not in browser], settings)
    aside = browser | bundles
    chosen = [each._replace(reserve=True) if each.path in aside else each for each in chosen]
    reserve = tuple(sorted(each.path for each in chosen if each.reserve))
    vendored = sorted(name for name in walk.vendored if any(p.startswith(name) for p in reserve))
    paths = {each.path for each in chosen if not each.reserve}
    other_language = {each.path for each in sources if not each.reserve} - paths - aside
    copied = (path for path in reserve if path.startswith(tuple(vendored)))
    absent = {path for path in paths if tree.is_left_out(join(base, path))}
    return Files(
        paths=tuple(sorted(paths - absent)),
        reserve=reserve,
        nested=tuple(sorted(walk.nested)),
        unlistable=tuple(sorted({*walk.unlistable, *(_gap(tree, base, each) for each in absent)})),
        remarks=(
            *_remarks(tree, walk, settings, len(other_language), vendored, sorted(bundles)),
            *dict.fromkeys(packages.remarks),
        ),
        absent_projects=tuple(sorted(walk.absent_projects)),
        is_guessed=walk.guessed_ignores,
        others=tuple(sorted({*walk.others, *(each.path for each in walk.candidates)})),
        browser=tuple(sorted(browser)),
        skipped=tuple(sorted({*bundles, *other_language, *copied, *walk.notebooks})),
    )


def require_roots(tree: Tree, folder: Path, settings: Settings) -> None:
    """A mistyped root must not pass for code with nothing to declare."""
    for name in settings.roots:
        if not tree.exists(_absolute(folder, name).as_posix()):
            file = relative(settings.file or folder, ".")
            raise PortlintError(f"{file}: `roots` names `{name}`, which does not exist")


def absent_remarks(projects: Sequence[str]) -> Iterator[str]:
    if projects:
        listed = first_few(f"`{name}`" for name in projects)
        yield f"projects outside the sparse checkout were not checked: {listed}"


def _gap(tree: Tree, base: str, path: str) -> Unreadable:
    """The widest missing folder above a file, so that a thousand files are one problem."""
    while (folder := path.rpartition("/")[0]) and tree.is_left_out(join(base, folder)):
        path = folder
    return Unreadable(Site(path, 1, 1, 1, 1), SPARSE)


def _absolute(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name.replace("\\", "/")))


def _roots(folder: Path, settings: Settings) -> list[Path]:
    """Roots inside the folder narrow it; roots outside only add to it."""
    roots = [_absolute(folder, name) for name in settings.roots]
    return roots if any(root.is_relative_to(folder) for root in roots) else [folder, *roots]


def _linked_roots(tree: Tree, folder: Path, targets: set[str]) -> list[Path]:
    """Those elsewhere in the repository: the project imports their code as if it were its own."""
    return [
        root
        for root in map(Path, sorted(targets))
        if tree.repository and root.is_relative_to(tree.repository)
        if not (root.is_relative_to(folder) or folder.is_relative_to(root))
        if not any(tree.exists((root / name).as_posix()) for name in names.ENVIRONMENT_MARKERS)
    ]


def _with_scripts(tree: Tree, base: str, candidates: list[Candidate]) -> Iterator[Candidate]:
    tree.preload(join(base, each.path) for each in candidates if each.language is None)
    for each in candidates:
        if each.language:
            yield each
            continue
        try:
            head = tree.head(join(base, each.path))
        except OSError:
            continue  # sockets, FIFOs and private keys have no extension either
        if names.is_python_script(head):
            yield each._replace(language="python")
        elif is_node_script(head):
            yield each._replace(language="javascript")


def _bundles(tree: Tree, base: str, sources: list[Candidate], settings: Settings) -> set[str]:
    paths = [
        each.path
        for each in (sources if settings.default_excludes else ())
        if each.path.endswith((".js", ".mjs", ".cjs"))
        and not each.reserve
        and settings.excludes.verdict(each.path) is None
    ]
    tree.preload(join(base, path) for path in paths)
    bundles = set()
    for path in paths:
        with suppress(OSError):  # the analysis will report it
            if names.is_bundle(path, tree.read(join(base, path))):
                bundles.add(path)
    return bundles


def _once_each(tree: Tree, base: str, candidates: Iterator[Candidate]) -> list[Candidate]:
    """One name for each file: scanned before reserve, and the file itself before a link."""
    real_base = tree.resolve(base)
    by_identity: dict[str, Candidate] = {}
    for each in sorted(candidates, key=lambda each: (each.reserve, each.is_link, each.path)):
        path = join(real_base, each.path)
        may_alias = each.is_link or each.path.startswith("../")
        by_identity.setdefault(tree.resolve(path) if may_alias else path, each)
    return list(by_identity.values())


def _browser_code(tree: Tree, base: str, sources: list[Candidate]) -> set[str]:
    """With no Python, a front end is the project, and its variables are what there is to check."""
    scripts = [each.path for each in sources if each.language == "javascript" and not each.reserve]
    has_python = any(each.language == "python" and not each.reserve for each in sources)
    return browser_files(tree, base, scripts) if has_python else set()


def _remarks(
    tree: Tree,
    walk: Walk,
    settings: Settings,
    left_out: int,
    vendored: list[str],
    bundles: list[str],
) -> Iterator[str]:
    if bundles:
        yield (
            f"{counted(len(bundles), 'minified or bundled file')} scanned only where imported; "
            f'to scan one, set `extend-exclude = ["!{bundles[0]}"]`'
        )
    if left_out:
        yield f"{counted(left_out, 'file')} left out by the `languages` setting"
    if vendored:
        names = first_few((f"`{name}`" for name in vendored), 1)
        yield (
            f"{names} taken for vendored code, and scanned only where imported; "
            f'to scan it all, set `extend-exclude = ["!{vendored[0]}"]`'
        )
    yield from absent_remarks(sorted(walk.absent_projects))
    if walk.notebooks:
        yield f"{counted(len(walk.notebooks), 'notebook')} not scanned"
    if tree.refusal:
        yield f"{REFUSED}: {' '.join(str(tree.refusal).split())}"
    elif walk.guessed_ignores and tree.repository:
        yield "files matched by .gitignore were left out, though git could not confirm it"
