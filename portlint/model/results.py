"""What a check concludes: the one record that every output format renders."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from portlint.model.records import Cause, Finding, Site, Step

Severity = Literal["error", "warning", "note", "off"]


class RuleInfo(NamedTuple):
    """A rule as its documentation presents it."""

    id: str
    severity: Severity
    """The default."""
    summary: str
    explanation: str


class Edit(NamedTuple):
    """Replace the text at `site` (an empty stretch inserts)."""

    site: Site
    text: str


class Fix(NamedTuple):
    """A change to the contract that settles a diagnostic."""

    title: str
    edits: tuple[Edit, ...]


class Diagnostic(NamedTuple):
    """A finding, contract entry, comment or file that a rule objects to."""

    site: Site
    rule: str
    severity: Severity
    kind: str
    value: str
    why: str
    """The problem, in one line that stands alone. Values are in backticks."""
    help: str
    trace: tuple[Step, ...] = ()
    fix: Fix | None = None
    cause: Cause | None = None
    accepted: bool = False
    """It is a blind spot that the contract accepts."""


class Size(NamedTuple):
    """The contract's size against the code's, for one kind."""

    entries: int
    values: int
    sites: int
    unused: int
    suppressions: int
    unresolved: int = 0
    """The blind spots that the contract accepts."""


class Observed(NamedTuple):
    """An entry that a run needed, and that the contract lacks."""

    kind: str
    value: str
    by: tuple[str, ...]
    """The dependencies, or else the project's files, that needed it."""
    persistent: bool
    file: bool = False
    """It is a file, and its name does not show that."""


class ProjectReport(NamedTuple):
    """One project's results. Every `Site.file` in it is relative to `folder`."""

    folder: Path
    """Absolute."""
    contract: str | None
    """The contract's path, relative to `folder`."""
    files: tuple[str, ...]
    findings: tuple[Finding, ...]
    diagnostics: tuple[Diagnostic, ...]
    sizes: Mapping[str, Size]
    remarks: tuple[str, ...]
    """What the summary must also say: files left out, directives counted, a pass withheld."""
    source: Callable[[str], str | None]
    """A file's decoded text with no BOM and its own line ends, or None if it cannot be read.

    Where the contract marks a variable `secret`, credentials are masked in it.
    """
    fail_on: Severity = "error"
    """The lowest severity that fails its check."""
    observed: tuple[Observed, ...] | None = None
    """Under `portlint run`, what `update --from` would add."""


class Report(NamedTuple):
    """The result of `check` or `scan`, over one project or a monorepo's many."""

    projects: tuple[ProjectReport, ...]
    rules: Mapping[str, RuleInfo]
    status: int
    """The exit status: 0 clean, 1 a diagnostic at or above `fail-on`, 2 incomplete."""
    repository: Path | None
    """The git root, if there is one."""
    since: str | None = None
    """The revision whose own problems were left out."""
    command_status: int | None = None
    """Under `portlint run`, how the command itself ended."""
    tracked: bool = False
    """Whether files that git does not know were left out."""
    is_partly_observed: bool = False
    """Under `portlint run`, some system calls could not be watched."""
