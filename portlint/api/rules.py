"""Declares rules: functions that say what a contract makes of the findings."""

from collections.abc import Callable, Iterable, Mapping
from textwrap import dedent
from typing import NamedTuple

from portlint.contract import Change, Contract, Entry, entry_for
from portlint.contract.edit import quote
from portlint.model.deployment import Deployment, Reach
from portlint.model.records import Finding, PackageUse, Site, Step, Unreadable
from portlint.model.results import RuleInfo, Severity
from portlint.model.suffixes import JAVASCRIPT_SUFFIXES


class Problem(NamedTuple):
    """A rule's objection. The site, kind and value default to those of the finding judged."""

    why: str
    """One line that stands alone, with values in backticks and no advice."""
    help: str
    change: Change | None = None
    """The edit to the contract that settles it, which `init` and `update` make."""
    site: Site | None = None
    kind: str | None = None
    value: str | None = None
    doubtful: bool = False
    """The rule cannot be sure, so this is reported as a note at most."""
    severity: Severity | None = None
    """This case's default, in place of the rule's. A severity that the user set still wins."""
    trace: tuple[Step, ...] = ()
    """For a project rule, the other lines that it rests on. An `allow` may stand on any."""
    accepted: bool = False
    """It is a blind spot that the contract accepts."""


class Directive(NamedTuple):
    """A `portlint:` comment, and what came of it."""

    site: Site
    text: str
    """Its verb and subject, without the reason."""
    fault: str | None
    """Why it could not be understood."""
    used: bool


class Survey(NamedTuple):
    """A whole project, for the rules that need more than one finding."""

    contract: Contract
    findings: tuple[Finding, ...]
    directives: tuple[Directive, ...]
    unreadable: tuple[Unreadable, ...]
    uncovered: tuple[tuple[str, tuple[str, ...]], ...]
    """In a monorepo, each folder that no contract covers, with its source files."""
    files: tuple[str, ...] = ()
    """The source files that were analysed."""
    deployment: Deployment = Deployment()
    reach: Reach = Reach()
    unread: tuple[str, ...] = ()
    """The source and deployment files whose needs are not all known."""
    may_be_needed: Callable[[str, Entry], bool] = lambda kind, entry: False
    """Whether a file that was not analysed spells an entry of this kind."""
    packages: tuple[PackageUse, ...] = ()
    """The service's uses of packages that nothing is known about."""
    outdated: tuple[Step, ...] = ()
    """The inspected packages of which the project now pins another version."""
    spare: Mapping[tuple[str, str], int] = {}
    """By kind and file, how many more blind spots the contract accepts than there are."""
    may_read_env: Callable[[str], object] | None = None
    """Whether the `env-readers` setting lists a file. None without that setting."""


FindingCheck = Callable[..., Iterable[Problem]]
"""Takes a `Finding`, the `Contract` and, if its rule has a `context`, what that gave."""
ProjectCheck = Callable[[Survey], Iterable[Problem]]


class FindingRule(NamedTuple):
    info: RuleInfo
    check: FindingCheck
    judges: tuple[str, ...]
    context: Callable[[Survey], object] | None = None


class ProjectRule(NamedTuple):
    info: RuleInfo
    check: ProjectCheck


def rule(
    id: str,
    *,
    severity: Severity,
    judges: Iterable[str] = (),
    context: Callable[[Survey], object] | None = None,
) -> Callable[[FindingCheck], FindingRule]:
    """Declare a rule over the findings that carry its id, or else those named in `judges`.

    The function's docstring is the rule's documentation: a summary line, then the explanation.
    `context` is given the `Survey` once, and its answer is the function's third argument.
    """
    judged = (judges,) if isinstance(judges, str) else tuple(judges)
    return lambda check: FindingRule(
        _info(id, severity, check.__doc__), check, judged or (id,), context
    )


def project_rule(id: str, *, severity: Severity) -> Callable[[ProjectCheck], ProjectRule]:
    """Declare a rule that sees the whole project once. The default site is the contract's top."""
    return lambda check: ProjectRule(_info(id, severity, check.__doc__), check)


def undeclared(finding: Finding, why: str, otherwise: str = "") -> Problem:
    """A problem that one more entry settles. `otherwise` is the advice that avoids the entry."""
    entry = entry_for(finding)
    advice = f'add {quote(entry)} to "{finding.kind}"' + (f", or {otherwise}" if otherwise else "")
    return Problem(why, advice, Change("add", finding.kind, entry))


def about_entry(kind: str, entry: Entry, why: str, help: str, *, remove: bool = False) -> Problem:
    """A problem on the contract's own line."""
    change = Change("remove", kind, entry.label, entry.site) if remove else None
    return Problem(why, help, change, entry.site, kind, entry.label)


def comment_for(finding: Finding, directive: str) -> str:
    """The directive as the finding's language writes it, and where it goes, for advice."""
    site = (finding.cause or finding).site
    marker = "//" if site.file.endswith(JAVASCRIPT_SUFFIXES) else "#"
    place = "" if site[:2] == finding.site[:2] else " at the cause"
    return f"`{marker} portlint: {directive} -- reason`{place}"


def _info(id: str, severity: Severity, docstring: str | None) -> RuleInfo:
    summary, _, explanation = (docstring or id).strip().partition("\n")
    return RuleInfo(id, severity, summary, dedent(explanation).strip())
