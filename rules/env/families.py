"""Families: the variables that a library may look at, and can do without."""

from collections.abc import Iterator

from portlint.api import Contract, Finding, Found, Problem, rule, undeclared


def looked_at(*patterns: str) -> Iterator[Found]:
    return (Found("env", "env.library", pattern) for pattern in patterns)


@rule("env.library", severity="off")
def library_variable(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A library may look at variables that the contract does not declare.

    These are the ones that it can do without, such as `AWS_*`, `PG*`, proxies and CA files. They
    need no entry, and keep a matching entry from being unused. `portlint run` passes them on from
    an env file, never from the shell, and the Deno export grants them. Turn this on to list them.
    """
    if not contract.allows_variable(finding.value):
        why = f"a library may read `{finding.value}`, which the contract does not declare"
        yield undeclared(finding, why)
