"""What the contract makes of the clock and of randomness."""

from collections.abc import Callable, Iterator

from portlint.api import Change, Contract, Finding, Problem, Survey, rule

from .providers import candidate

_ACTION = {"clock": "reads the clock", "random": "draws randomness"}
_INJECT = {"clock": "take the clock as a parameter", "random": "take a generator as a parameter"}


Advice = Callable[[Finding], str]


def _advice(kind: str) -> Callable[[Survey], Advice]:
    """Where a call should go. A provider's function is named only if it makes the same call."""

    def advise(survey: Survey) -> Advice:
        if providers := survey.contract.policy(kind).providers:
            wrapped = (each for each in survey.findings if each.kind == kind and each.default)
            same = {e.value: _named(e) for e in wrapped if _provides(kind, e, survey.contract)}
            files = " or ".join(f"`{each.label.removeprefix('./')}`" for each in providers)
            return lambda call: f"call {same.get(call.value, files)}"
        found = candidate(kind, survey.findings)
        listing = f'"{found.site.file}"' if found else "FILE"
        policy = f'set "{kind}": {{"mode": "injected", "providers": [{listing}]}}'
        step = f"call {_named(found)}" if found else "gather the calls in one file"
        return lambda call: f"{step} and {policy}"

    return advise


def _named(provider: Finding) -> str:
    function = f"`{provider.default}` in " if provider.default else ""
    return f"{function}`{provider.site.file}`"


@rule("clock.now", severity="error", context=_advice("clock"))
def refused_clock(finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    """The wall clock is used where the contract does not allow it.

    Code that reads the clock itself gives another result on each run, and tests cannot set the
    time. With no `"clock"` key every use is refused; with `"providers"`, every direct call outside
    those files is. `"system"` allows them all.
    """
    return _refused("clock", finding, contract, advice)


@rule("clock.direct", severity="warning", judges=["clock.now"], context=_advice("clock"))
def direct_clock(finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    """The clock is called directly, though the contract says that it is injected.

    Hand the function over instead, as in `def expire(now=time.time)`. Or list the files that may
    call it under `"providers"`, which makes a call anywhere else an error.
    """
    return _direct("clock", finding, contract, advice)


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


@rule("random.call", severity="error", context=_advice("random"))
def refused_randomness(finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    """Ambient randomness is used where the contract does not allow it.

    A run that draws from a global source cannot be repeated. With no `"random"` key every use is
    refused; with `"providers"`, every direct call outside those files is. `"system"` allows them
    all. A generator that is seeded or passed in is not ambient.
    """
    return _refused("random", finding, contract, advice)


@rule("random.direct", severity="warning", judges=["random.call"], context=_advice("random"))
def direct_randomness(finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    """Randomness is drawn directly, though the contract says that it is injected.

    Hand the function over instead, as in `def create(new_id=uuid.uuid4)`. Or list the files that
    may call it under `"providers"`, which makes a call anywhere else an error.
    """
    return _direct("random", finding, contract, advice)


def _refused(kind: str, finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    policy = contract.policy(kind)
    use = f"{_ACTION[kind]} with `{finding.value}`"
    if policy.mode == "none":
        mode = "injected" if finding.injected else "system"
        edit = f'set "{kind}": "{mode}"'
        if not finding.injected:
            edit = f'{_INJECT[kind]} and set "{kind}": "injected", or {edit}'
        yield Problem(f"{use}, which the contract does not allow", edit, Change("set", kind, mode))
    elif not (policy.providers is None or finding.injected or _provides(kind, finding, contract)):
        yield Problem(
            f"{use}, outside the contract's providers", f"{_INJECT[kind]}, or {advice(finding)}"
        )


def _direct(kind: str, finding: Finding, contract: Contract, advice: Advice) -> Iterator[Problem]:
    policy = contract.policy(kind)
    if policy.mode == "injected" and policy.providers is None and not finding.injected:
        yield Problem(
            f"{_ACTION[kind]} with `{finding.value}`, though the contract says it is injected",
            f"{_INJECT[kind]}, or {advice(finding)}; `portlint why {kind}` lists the calls by file",
        )


def _provides(kind: str, finding: Finding, contract: Contract) -> bool:
    providers = contract.policy(kind).providers
    return providers is not None and providers.covers(f"./{finding.site.file}")
