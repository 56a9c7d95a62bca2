"""What the contract makes of reads of the environment."""

from collections.abc import Callable, Iterator

from portlint.api import Contract, Finding, Problem, Survey, comment_for, rule, undeclared


@rule("env.static", severity="error")
def undeclared_variable(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """An environment variable is read that the contract does not declare.

    The program works where that variable happens to be set, and nobody who deploys it is told
    to set it. Declare it in `"env"`, or stop reading it. Variables that every operating system
    sets, such as `PATH` and `HOME`, need no entry: the `ambient-env` setting lists them.
    """
    if not contract.allows_variable(finding.value):
        yield undeclared(finding, f"reads `{finding.value}`, which the contract does not declare")


@rule("env.dynamic", severity="warning")
def computed_name(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A variable is read by a name that is not fully known.

    The contract cannot be shown to list it. List the names in a `portlint: assume env` comment, or
    declare a pattern that covers every name it could be, such as `"*_KEY"`. `update` adds no such
    pattern by itself, since a new variable that fits it would pass.
    One comment at the cause, where the name stops being known, speaks for every read with it.
    With `"unresolved"` in the contract, one that is not accepted there is an error by default.
    """
    listing = f"list the names with {comment_for(finding, 'assume env NAME')}"
    if contract.env.is_vague(finding.value):
        advice = f"{listing}; if any name may come, say why with `allow env.dynamic` in its place"
        yield Problem("reads a variable whose name cannot be worked out", advice)
    elif not contract.allows_variable(finding.value):
        why = f"reads variables named `{finding.value}`, which no declared pattern covers"
        yield undeclared(finding, why, listing)


@rule("env.whole", severity="note")
def whole_environment(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The whole environment is copied or walked.

    Whatever receives it may depend on variables that the contract does not list. This is usual
    when starting a child process. A walk that keeps only one prefix counts as `PREFIX_*`.
    """
    yield Problem("uses the whole environment", "pick out the variables that are needed, by name")


@rule("env.dump", severity="warning")
def dumped_environment(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The whole environment is printed, logged, serialised or written.

    Every secret of the machine goes with it, and the output differs from one machine to the next.
    """
    yield Problem(
        "puts the whole environment, secrets included, into its output",
        "output only chosen variables, or only their names",
    )


@rule("env.fallback", severity="warning", judges=["env.static"])
def fallback_for_required(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A variable that the contract calls required is read with a fallback.

    Where it is missing, the program runs on the fallback instead of stopping, so the mistake
    shows later and somewhere else.
    """
    has_fallback = finding.default is not None and not finding.required
    if has_fallback and any(entry.required for entry in contract.env.covering(finding.value)):
        yield Problem(
            f"reads `{finding.value}` with a fallback, though the contract says it is required",
            'drop the fallback, or drop "required" from the entry',
        )


def _outside_readers(survey: Survey) -> Callable[[Finding], bool]:
    may_read, code = survey.may_read_env, set(survey.files)

    def is_outside(finding: Finding) -> bool:
        # The other steps say only where the name was written, which is no read.
        calls = (
            s.site for s in finding.trace if not s.note.endswith(("from here", "assumed here"))
        )
        files = [site.file for site in (finding.site, *calls)]
        return bool(may_read and files[0] in code and not any(map(may_read, files)))

    return is_outside


@rule(
    "env.scattered",
    severity="error",
    judges=["env.static", "env.dynamic"],
    context=_outside_readers,
)
def scattered_read(
    finding: Finding, contract: Contract, is_outside: Callable[[Finding], bool]
) -> Iterator[Problem]:
    """A variable is read outside the files that the `env-readers` setting lists.

    Without that setting it reports nothing. A read that goes through a function of a listed file
    is fine, and so is one that a listed file makes through a helper. It leaves out what a library
    reads by itself, deployment files, `dev` code and the variables in `ambient-env`.
    """
    # Django's entry points set this variable so that the settings can be found at all.
    is_exempt = (
        finding.dev or "implicit" in finding.traits or finding.value == "DJANGO_SETTINGS_MODULE"
    )
    if not is_exempt and is_outside(finding) and not contract.ambient_env.covers(finding.value):
        name = "a variable" if finding.value == "*" else f"`{finding.value}`"
        yield Problem(
            f"reads {name} outside the files that `env-readers` lists",
            "read it in one of those files and import the value, or add this file to `env-readers`",
        )
