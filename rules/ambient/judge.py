"""What the contract makes of the clock and of randomness."""

from collections.abc import Iterator

from portlint.api import Change, Contract, Finding, Problem, rule

_ACTION = {"clock": "reads the clock", "random": "draws randomness"}
_INJECT = {"clock": "take the clock as a parameter", "random": "take a generator as a parameter"}


@rule("clock.now", severity="error")
def refused_clock(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The wall clock is used where the contract does not allow it.

    Code that reads the clock itself gives another result on each run, and tests cannot set the
    time. With no `"clock"` key every use is refused; with `"providers"`, every direct call outside
    those files is. `"system"` allows them all.
    """
    return _refused("clock", finding, contract)


@rule("clock.direct", severity="warning", judges=["clock.now"])
def direct_clock(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """The clock is called directly, though the contract says that it is injected.

    Hand the function over instead, as in `def expire(now=time.time)`. Or list the files that may
    call it under `"providers"`, which makes a call anywhere else an error.
    """
    return _direct("clock", finding, contract)


@rule("clock.monotonic", severity="off")
def monotonic_timer(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """A monotonic timer is read directly.

    Such timers measure durations and do not depend on the date. Turn this on where timeouts
    must be testable without waiting. `"clock": "system"` and the clock's providers allow them.
    """
    if not (
        finding.injected or contract.clock.mode == "system" or _provides("clock", finding, contract)
    ):
        yield Problem(
            f"reads the timer `{finding.value}` directly", "take the timer as a parameter"
        )


@rule("random.call", severity="error")
def refused_randomness(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """Ambient randomness is used where the contract does not allow it.

    A run that draws from a global source cannot be repeated. With no `"random"` key every use is
    refused; with `"providers"`, every direct call outside those files is. `"system"` allows them
    all. A generator that is seeded or passed in is not ambient.
    """
    return _refused("random", finding, contract)


@rule("random.direct", severity="warning", judges=["random.call"])
def direct_randomness(finding: Finding, contract: Contract) -> Iterator[Problem]:
    """Randomness is drawn directly, though the contract says that it is injected.

    Hand the function over instead, as in `def create(new_id=uuid.uuid4)`. Or list the files that
    may call it under `"providers"`, which makes a call anywhere else an error.
    """
    return _direct("random", finding, contract)


def _refused(kind: str, finding: Finding, contract: Contract) -> Iterator[Problem]:
    policy = contract.policy(kind)
    use = f"{_ACTION[kind]} with `{finding.value}`"
    if policy.mode == "none":
        mode = "injected" if finding.injected else "system"
        advice = f'set "{kind}": "{mode}"'
        if not finding.injected:
            advice = f'{_INJECT[kind]} and set "{kind}": "injected", or {advice}'
        yield Problem(
            f"{use}, which the contract does not allow", advice, Change("set", kind, mode)
        )
    elif not (policy.providers is None or finding.injected or _provides(kind, finding, contract)):
        yield Problem(
            f"{use}, outside the contract's providers",
            f'{_INJECT[kind]}, or add "{finding.site.file}" to "providers"',
        )


def _direct(kind: str, finding: Finding, contract: Contract) -> Iterator[Problem]:
    policy = contract.policy(kind)
    if policy.mode == "injected" and policy.providers is None and not finding.injected:
        yield Problem(
            f"{_ACTION[kind]} with `{finding.value}`, though the contract says it is injected",
            f'{_INJECT[kind]}, or set "{kind}": '
            f'{{"mode": "injected", "providers": ["{finding.site.file}"]}}',
        )


def _provides(kind: str, finding: Finding, contract: Contract) -> bool:
    providers = contract.policy(kind).providers
    return providers is not None and providers.covers(f"./{finding.site.file}")
