"""Loads a project's rules, again only when its plug-ins change, and those only with trust."""

from collections.abc import Iterator

from portlint.commands.check.checker import Checker
from portlint.judge import Severities
from portlint.model.records import Site
from portlint.model.results import Diagnostic
from portlint.project import ProjectFolder, relative
from portlint.rulebook import Rulebook, load_rulebook
from portlint.server.result import unchecked
from portlint.server.tree import EditorTree, stamp_of


class Rules:
    def __init__(self, tree: EditorTree, is_trusted: bool) -> None:
        self._tree = tree
        self._is_trusted = is_trusted
        self._loaded: tuple[object, Rulebook] | None = None

    def checker_for(self, project: ProjectFolder) -> Checker:
        """Plug-ins are run as they are saved, never as they are being typed."""
        settings = project.settings
        plugins = settings.plugins if self._is_trusted else ()
        paths = [path for each in plugins for path in (each, *sorted(each.rglob("*")))]
        for path in paths:
            self._tree.watch(path.as_posix())
        state = [(path, stamp_of(path)) for path in paths]
        if self._loaded is None or self._loaded[0] != state:
            self._loaded = state, load_rulebook(plugins)
        rulebook, has_all = self._loaded[1], plugins == settings.plugins
        return Checker(project, rulebook, Severities(rulebook.infos, settings, strict=has_all))

    def left_out(self, project: ProjectFolder) -> Iterator[Diagnostic]:
        settings = project.settings
        if settings.file and settings.plugins and not self._is_trusted:
            yield unchecked(
                Site(relative(settings.file, project.folder), 1, 1, 1, 1),
                "the plug-ins were not run, so their problems and unused entries are not shown",
                "if you trust this workspace, give the server the option `trusted`",
                "warning",
            )
