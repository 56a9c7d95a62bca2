"""What the analysis learns about a project. Paths are POSIX, relative to the project's folder."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from portlint.model.switches import may_mean_false

if TYPE_CHECKING:
    from portlint.model.deployment import Deployment, Reach

KINDS = ("env", "hosts", "writes", "clock", "random")

ValueType = Literal["bool", "int", "float", "list", "json", "url", "path", "text"]
Trait = Literal[
    "parsed", "not-empty", "examined", "tested", "cast", "text-default",
    "branch", "member", "browser", "made", "renamed", "moved", "implicit", "fallback",
]  # fmt: skip
"""Of a variable's text:

- `parsed`: text that is not of its type raises an error. `not-empty`: an empty one fails too.
- `examined`: the code looks into it with a method, and so may mend it.
- `tested`: it is only ever tested for being empty. `cast`: that result is kept as a boolean.
- `text-default`: its default is a text.

Of a read: it stands in a `branch`, is a class's `member`, or is bundled for a `browser`.
It is `implicit` if a library makes it, by a name that the project does not spell.
Of a write: a folder is only `made`, or a file is `renamed`, as a log is when it is rotated.
It is also `moved` if the same call names its other path.
Of a port: it is only the `fallback` for a variable.
"""


class Site(NamedTuple):
    """A stretch of a file. Lines and columns (code points) count from 1; the end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Step(NamedTuple):
    """One stop on a value's way to the place where it is used."""

    site: Site
    note: str


class Cause(NamedTuple):
    """The one place where a value stops being known.

    It is `input` if the value is shown to come from outside the program, `lost` if it was known
    and then went through something that cannot be followed, and otherwise `unknown`.
    """

    kind: Literal["input", "unknown", "lost"]
    site: Site


class Condition(NamedTuple):
    """A test of one variable, and the truth that leads to a branch."""

    variable: str
    equals: str | None
    """The text that it is compared with. None if it is only asked whether it is set."""
    by_default: bool
    """The test's result while the variable is not set."""
    truth: bool

    def rules_out(self, value: str | None) -> bool:
        """Whether the branch is not taken while the variable has this value, or is not set."""
        if value is None:
            return self.by_default != self.truth
        if self.equals is not None:
            return (value == self.equals) != self.truth
        return not (self.truth or value == "" or may_mean_false(value))


class Finding(NamedTuple):
    """A fact about the code: this line reads `PORT`. Unknown parts of `value` are `*`."""

    site: Site
    kind: str
    rule: str
    value: str
    trace: tuple[Step, ...] = ()
    required: bool = False
    """env: the read fails without the variable, and is sure to run, unguarded and uncaught."""
    default: str | None = None
    """env: the fallback, if there is one; `*` when it is unknown or has been masked.

    clock, random: the function that is there to return the call's result, if there is one.
    """
    injected: bool = False
    """clock, random: an injection point rather than a direct call."""
    shape: Literal["file", "folder", "database"] = "file"
    """writes: what the path names. A database also writes journals beside itself."""
    cause: Cause | None = None
    """Why the value, or a path's root, is not known."""
    contact: Literal["connects", "link", "unknown"] | None = None
    """hosts: it reaches a connecting call or setting, or is shown only to be a link."""
    dev: bool = False
    """Only code that the deployed service never runs can reach it."""
    type: ValueType | None = None
    """env: what the code takes the text for. None if that cannot be told."""
    choices: tuple[str, ...] = ()
    """env: the only values that it accepts."""
    description: str | None = None
    required_if: tuple[str, ...] = ()
    """env: the variables whose presence makes it required."""
    traits: tuple[Trait, ...] = ()
    """env: what its text meets on the way. writes: how it writes."""
    port: int = 0
    """hosts: the port that its URL gives, or 0."""
    conditions: tuple[Condition, ...] = ()
    """writes: those tests before it that ask about one variable."""


class Comment(NamedTuple):
    """A `portlint:` comment, not yet parsed, and the lines of the statement it speaks for."""

    site: Site
    text: str
    """What follows `portlint:`."""
    first_line: int
    last_line: int


class Unreadable(NamedTuple):
    """A file that was not analysed, and why."""

    site: Site
    reason: str


class PackageUse(NamedTuple):
    """The service's first use of one part of a third-party package that has no catalogue row."""

    site: Site
    language: Literal["python", "node"]
    package: str
    part: str
    """A module, or a name in one: `geopy.geocoders.Nominatim`. For Node, `module#name`."""
    reason: str = ""
    """Why `portlint inspect` has not settled it, if it has tried."""


class Inventory(NamedTuple):
    """Everything that one analysis found, sorted. It knows no contract and no severity."""

    files: tuple[str, ...]
    findings: tuple[Finding, ...]
    comments: tuple[Comment, ...]
    unreadable: tuple[Unreadable, ...]
    packages: tuple[PackageUse, ...] = ()
    reach: "Reach | None" = None
    deployment: "Deployment | None" = None
    outdated: tuple[Step, ...] = ()
    """The inspected packages of which the project now pins another version."""
