"""What a run's report must also say, so that a clean one claims no more than was seen."""

from collections.abc import Iterable, Iterator, Sequence

from portlint.commands.run.effects import Effect
from portlint.commands.run.observation import Observation
from portlint.commands.run.peers import Peers
from portlint.commands.run.process import Ending, Job
from portlint.contract import DYNAMIC, GRAMMARS, Contract
from portlint.model.records import KINDS
from portlint.model.spelling import counted, first_few

_LONGEST_LIST = 40


def failure(job: Job, ending: Ending) -> str | None:
    if ending.timed_out:
        return f"the command timed out after {job.timeout:g} s"
    return f"the command exited with status {ending.status}" if ending.status else None


def is_anything_observed(observation: Observation) -> bool:
    return bool(observation.programs or observation.values("started"))


def is_incomplete(observation: Observation) -> bool:
    """On a machine that has no observer at all, a run of Python still counts for what it shows."""
    has_fault = observation.values("fault") or not all(each.is_total for each in observation.gaps)
    return bool(has_fault) or not is_anything_observed(observation)


def extent(observation: Observation, job: Job, peers: Peers) -> Iterator[str]:
    if observation.programs:
        yield f"observed the system calls of {listing(f'`{n}`' for n in observation.programs)}"
    if pythons := len(observation.values("started")):
        processes = counted(pythons, "Python process", "Python processes")
        ambient = "" if observation.records("ambient") else "; clock and random calls need 3.12"
        yield f"observed the lines and variables of {processes}{ambient}"
    if not job.writable:
        yield "nothing was refused: this is evidence, not a sandbox"
    elif not observation.programs:
        yield "the kernel limited writes, but not connections"
    elif site := peers.any_allowed_at:
        place = f"{site.file}:{site.line}"
        yield f"the kernel limited writes, but not connections, since {place} may reach any host"
    else:
        refused = len({each.names for each in observation.contacts if each.is_refused})
        outcome = f", and refused {counted(refused, 'host')}" if refused else ""
        yield f"the kernel limited writes and connections{outcome}"


def caveats(observation: Observation, files_run: Sequence[str]) -> Iterator[str]:
    """What part of the run was not seen."""
    for fault in sorted(observation.values("fault")):
        yield f"the probe failed, so effects may be missing: {fault}"
    for gap in observation.gaps:
        what = "system calls were not observed" if gap.is_total else "effects may be missing"
        yield f"{what}: {gap.reason}"
    if not is_anything_observed(observation):
        yield "nothing was observed"
    elif not observation.values("started"):
        ran_python = any(each.startswith("python") for each in observation.programs)
        where = "Python 3.9 or later, run without -I, -E, -S or a PYTHONPATH of its own"
        why = f"that needs {where}" if ran_python else "portlint sees those only in Python"
        yield f"variables, the clock and randomness were not observed: {why}"
    elif not files_run:
        yield "none of the project's own files ran; an installed copy counts as a dependency"


def missed(effects: Iterable[Effect]) -> Iterator[str]:
    unforeseen = list(effects)
    for kind in KINDS:
        places: dict[str, str] = {}
        for finding, _, dependency, *_ in unforeseen:
            if finding.kind == kind:
                place = f"{finding.site.file}:{finding.site.line}"
                places.setdefault(finding.value, f"in {dependency}" if dependency else place)
        if places:
            items = (f"`{value}` ({place})" for value, place in sorted(places.items()))
            yield f"{kind} that static analysis missed: {listing(items)}"


def unexercised(
    contract: Contract, effects: Sequence[Effect], observation: Observation
) -> Iterator[str]:
    for kind in GRAMMARS:
        if kind == "env" and not observation.values("started"):
            continue
        entries = contract.entries(kind)
        values = {v for each in effects if each.finding.kind == kind for v in each.spellings}
        used = {entry.value for value in values for entry in entries.covering(value)}
        used.add(DYNAMIC)  # It permits nothing, so no run could exercise it.
        if idle := [f"`{e.label}`" for e in entries if e.value not in used and not e.link]:
            what = "that no Python code read" if kind == "env" else "never exercised"
            yield f"{kind} {what}: {first_few(idle, 10)}"


def withheld_from_libraries(effects: Sequence[Effect]) -> Iterator[str]:
    family = (each for each in effects if each.finding.rule == "env.library")
    if names := sorted({f"`{each.finding.value}`" for each in family if each.is_withheld}):
        yield f"libraries read these shell variables, which were withheld: {listing(names)}"


def listing(items: Iterable[str]) -> str:
    return first_few(items, _LONGEST_LIST)
