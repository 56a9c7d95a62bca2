"""What the contract makes of start-up scripts, and the files that could not be read."""

from collections.abc import Iterator

from portlint.api import Contract, Finding, Problem, Survey, project_rule, rule, undeclared

_VERBS = {"env": "reads", "hosts": "connects to", "writes": "writes"}


@rule("deploy.undeclared", severity="warning")
def undeclared_at_start(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A start command, start-up script or server configuration needs what the contract lacks.

    It runs before the code, on the same machine, so an export or a `portlint run` that leaves out
    its variables, hosts and writes breaks the service. `portlint update` adds the entry.
    """
    kind, value = finding.kind, finding.value
    if not (contract.allows_variable if kind == "env" else contract.entries(kind).covers)(value):
        why = f"start-up {_VERBS[kind]} `{value}`, which the contract does not declare"
        yield undeclared(finding, why)


@project_rule("deploy.unreadable", severity="warning")
def unreadable(survey: Survey) -> Iterator[Problem]:
    """A deployment file could not be read or parsed.

    What it sets went unchecked, and nothing is called missing on its account. The check of the
    code is still complete. Correct the file, or list it under `extend-exclude` if it is right or
    deploys nothing.
    """
    for each in survey.deployment.unreadable:
        yield Problem(
            f"this deployment file was not checked in full: {each.reason}",
            "correct it if it is wrong, or else list it under `extend-exclude` in the settings",
            site=each.site,
            value=each.site.file,
        )
