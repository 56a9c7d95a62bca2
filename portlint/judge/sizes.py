"""Measures a contract against the code."""

from portlint.contract import POLICY_KINDS, Contract, uses
from portlint.judge.verdict import Verdict
from portlint.model.records import KINDS
from portlint.model.results import Size


def measure(verdict: Verdict, contract: Contract) -> dict[str, Size]:
    return {kind: _size(kind, verdict, contract) for kind in KINDS}


def _size(kind: str, verdict: Verdict, contract: Contract) -> Size:
    if kind in POLICY_KINDS:
        policy = contract.policy(kind)
        declared = len(policy.providers or ()) or int(policy.mode != "none")
    else:
        declared = len(contract.entries(kind))
    findings = uses(verdict.findings, kind)
    rules = {each.rule for each in verdict.silenced if each.kind == kind}
    return Size(
        entries=declared,
        values=len({each.value for each in findings}),
        sites=len({each.site for each in findings}),
        unused=sum(
            (each.rule, each.kind) == ("contract.unused", kind) for each in verdict.diagnostics
        ),
        suppressions=sum(each.subject in (kind, *rules) for each in verdict.directives),
        unresolved=sum(
            each.number for key, each in (contract.unresolved or {}).items() if key[0] == kind
        ),
    )
