"""Asks git which blind spot is the new one, and whether one has only moved."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property

from portlint.model.records import Site
from portlint.project import ProjectFolder
from portlint.project.git import GitError, git


class GitPast:
    """It compares with HEAD, and with the commits at which the contract last spoke of a file.

    git is run only when a file has more blind spots than the contract accepts.
    """

    def __init__(self, project: ProjectFolder) -> None:
        self._project = project
        self._now = cache(lambda file: _lines(project.text(file) or ""))
        self._then = cache(self._lines_at)
        self._kept = cache(self._kept_since)
        self._first_listed = cache(lambda file: self._last_change(f'-S"{file}"'))

    def novelty(self, sites: Sequence[Site]) -> int:
        cause = sites[0]
        return sum(
            weight * (site.line not in self._kept(commit, site.file))
            for commit in self._commits
            for site, weight in ((cause, 2), (sites[-1], 1))
        )

    def may_have_left(self, sites: Sequence[Site], file: str) -> bool:
        commits = [*self._commits, *self._first_listed(file)] if self._commits else []
        versions = [lines for commit in commits if (lines := self._then(commit, file))]
        texts = {"".join(self._now(site.file)[site.line - 1 : site.line]) for site in sites}
        return not versions or any(
            old.count(text) > self._now(file).count(text) for old in versions for text in texts
        )

    @cached_property
    def _commits(self) -> list[str]:
        """None in a shallow clone, where the commit that moved the code may be cut off."""
        from portlint.project.revision import RevisionTree

        tree = self._project.tree
        if tree.repository is None or isinstance(tree, RevisionTree):
            return []
        if self._git("rev-parse", "--is-shallow-repository").strip() != "false":
            return []
        return self._git("rev-parse", "--verify", "-q", "HEAD").split() + self._last_change()

    def _last_change(self, *options: str) -> list[str]:
        contract = self._project.contract or "."
        return self._git("log", "-1", "--format=%H", *options, "--", contract).split()

    def _lines_at(self, commit: str, file: str) -> list[str]:
        return _lines(self._git("cat-file", "blob", f"{commit}:./{file}"))

    def _kept_since(self, commit: str, file: str) -> set[int]:
        blocks = SequenceMatcher(None, self._then(commit, file), self._now(file), autojunk=False)
        return {b + n + 1 for _, b, size in blocks.get_matching_blocks() for n in range(size)}

    def _git(self, *arguments: str) -> str:
        with suppress(GitError):
            return git(self._project.folder, *arguments).decode(errors="replace")
        return ""


def _lines(text: str) -> list[str]:
    return [line.strip() for line in re.split(r"\r\n?|\n", text)] if text else []
