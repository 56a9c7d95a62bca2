"""The ratchet: tells the diagnostics that a change brought from those that were there before."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache

from portlint.contract import Contract
from portlint.engine.request import Options
from portlint.errors import PortlintError
from portlint.library.examine import Examiner, empty_contract, read_contract
from portlint.project import Project, Tree
from portlint.project.git import merge_base
from portlint.project.revision import RevisionTree
from portlint.results import Diagnostic

_Key = Callable[[Diagnostic, str], Hashable]

# Rule, value and count decide how many are new. The closer matches only decide which ones.
_CLOSEST_FIRST: tuple[_Key, ...] = (
    lambda item, line: (item.rule, item.kind, item.value, item.site.file, line),
    lambda item, line: (item.rule, item.kind, item.value, line),
    lambda item, line: (item.rule, item.kind, item.value, item.site.file),
    lambda item, line: (item.rule, item.kind, item.value),
)


def base_tree(tree: Tree, ref: str) -> Tree | None:
    """The merge base of HEAD and `ref`; None while the repository has no commit."""
    if tree.repository is None:
        raise PortlintError("--since needs a git repository, and this folder is not in one")
    commit = merge_base(tree.repository, ref)
    return None if commit is None else RevisionTree(tree.repository, commit)


def new_since(
    base: Tree,
    diagnostics: Sequence[Diagnostic],
    examiner: Examiner,
    contract: Contract,
    options: Options,
) -> list[Diagnostic]:
    """The base is judged under today's rules and settings, so none of its code is run."""
    if not diagnostics:
        return []
    before = examiner._replace(project=examiner.project.seen_in(base))
    old = _with_lines(before.project, _old_diagnostics(before, contract, options))
    new = _with_lines(examiner.project, diagnostics)
    for key in _CLOSEST_FIRST:
        old, new = _without(old, new, key), _without(new, old, key)
    return [item for item, _ in new]


def _old_diagnostics(before: Examiner, today: Contract, options: Options) -> list[Diagnostic]:
    try:
        contract = read_contract(before.project)
    except PortlintError:
        contract = empty_contract(before.project)  # the change may be what repairs it
    inventory = before.inventory(options)
    found = before.judge(inventory, contract).diagnostics
    # Tightening "clock" is how a ratchet starts, and does not make the old calls new.
    tightened = contract._replace(clock=today.clock, random=today.random)
    of_calls = before.judge(inventory, tightened).diagnostics
    families = ("clock.", "random.")
    return [
        *(item for item in of_calls if item.rule.startswith(families)),
        # An unread file may hold anything new, however long it has been unreadable.
        *(item for item in found if not item.rule.startswith((*families, "source.unreadable"))),
    ]


def _with_lines(project: Project, items: Iterable[Diagnostic]) -> list[tuple[Diagnostic, str]]:
    @cache
    def lines(file: str) -> list[str]:
        return (project.text(file) or "").replace("\r\n", "\n").replace("\r", "\n").split("\n")

    return [
        (item, "".join(lines(item.site.file)[item.site.line - 1 : item.site.line]).strip())
        for item in items
    ]


def _without(
    items: list[tuple[Diagnostic, str]], others: list[tuple[Diagnostic, str]], key: _Key
) -> list[tuple[Diagnostic, str]]:
    """`items`, less one for each of `others` with the same key."""
    available = Counter(key(*each) for each in others)
    left = []
    for each in items:
        available[key(*each)] -= 1
        if available[key(*each)] < 0:
            left.append(each)
    return left
