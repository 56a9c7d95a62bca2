"""The earlier commits of a project, as far as they tell why an entry is in its contract."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from portlint.commands.check.checker import Checker
from portlint.commands.check.fates import Fates
from portlint.commands.check.since import past_contract
from portlint.contract import Contract
from portlint.driver.request import Options
from portlint.model.records import Finding, Inventory
from portlint.project.git import GitError, find_commit, git
from portlint.project.revision import RevisionTree

# Each sample costs an analysis, so they thin out with age. The last is where the search ends.
_SAMPLED_AGES = (0, 1, 4, 16, 64, 256)
_MOST_COMMITS = 1024


class Sample(NamedTuple):
    commit: str
    findings: tuple[Finding, ...]
    fates: Fates
    """What became of them in the work tree."""


class History:
    """A commit's age is its distance from HEAD along first parents."""

    def __init__(self, checker: Checker, today: Inventory, options: Options) -> None:
        self._checker, self._today, self._options = checker, today, options
        self._repository = checker.project.tree.repository or Path()
        self._commits = _commits(self._repository) if checker.project.tree.repository else []
        self._tree = cache(self._open)
        self._sample = cache(self._analyse)
        self._contract = cache(self._read_contract)

    def samples(self, declares: Callable[[Contract], bool]) -> list[Sample]:
        """HEAD, and commits spread over an entry's life, back to the one that added it."""
        ages = range(len(self._commits))
        life = bisect_left(ages, True, key=lambda age: not declares(self._contract(age)))
        chosen = {0, max(life - 1, 0), *(age for age in _SAMPLED_AGES if age < life)}
        return [self._sample(age) for age in sorted(chosen) if age in ages]

    def _open(self, age: int) -> RevisionTree:
        return RevisionTree(self._repository, self._commits[age], [self._checker.project.folder])

    def _read_contract(self, age: int) -> Contract:
        return past_contract(self._checker.project._replace(tree=self._tree(age)))

    def _analyse(self, age: int) -> Sample:
        """Under today's rules and settings, so none of the commit's code is run."""
        now, today = self._checker.project, self._today
        then = now.seen_in(self._tree(age))
        found = self._checker._replace(project=then).inventory(self._options).findings
        return Sample(
            self._commits[age], found, Fates(then, found, now, today.findings, today.files)
        )


def _commits(repository: Path) -> list[str]:
    """Raises if git refuses: there is a history then, and pruning without it could lose entries."""
    try:
        head = find_commit(repository, "HEAD")
    except GitError as error:
        if error.status is None:  # git is not installed
            return []
        raise
    options = ("--first-parent", f"--max-count={_MOST_COMMITS}")
    return git(repository, "rev-list", *options, head).decode().split() if head else []
