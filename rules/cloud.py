"""The cloud services that the code uses."""

from collections.abc import Iterator

from portlint.api import Contract, Finding, Problem, rule


@rule("cloud.service", severity="off")
def service(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The code makes a client for one service of a cloud, such as `aws:firehose`.

    It needs no entry. A wildcard such as `*.amazonaws.com` covers the hosts of all the services,
    so `diff` names each service that is new. Turn this on to have `scan` list them all.
    """
    yield Problem(f"uses `{finding.value}`", "make sure that the deployment has access to it")
