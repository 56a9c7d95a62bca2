"""What a run's report must also say, so that a clean one claims no more than was seen."""

from collections.abc import Iterable, Iterator, Sequence

from portlint.commands.run.effects import Effect
from portlint.commands.run.observation import Observation
from portlint.commands.run.process import Ending, Job
from portlint.contract import GRAMMARS, Contract
from portlint.model.records import KINDS
from portlint.model.spelling import counted, first_few

NOTHING_OBSERVED = (
    "nothing was observed: the command ran no Python 3.9 or later, "
    "or ran it with -I, -E, -S or a PYTHONPATH of its own"
)

_LONGEST_LIST = 40


def failure(job: Job, ending: Ending) -> str | None:
    if ending.timed_out:
        return f"the command timed out after {job.timeout:g} s"
    return f"the command exited with status {ending.status}" if ending.status else None


def extent(observation: Observation, job: Job) -> str:
    processes = counted(len(observation.values("started")), "Python process", "Python processes")
    ambient = "" if observation.records("ambient") else "; clock and random calls need Python 3.12"
    force = "the kernel limited writes" if job.writable else "this is evidence, not a sandbox"
    return f"observed {processes}{ambient}; {force}"


def caveats(observation: Observation, files_run: Sequence[str]) -> Iterator[str]:
    """What part of the run was not seen."""
    watched = observation.values("started")
    for fault in sorted(observation.values("fault")):
        yield f"the probe failed, so effects may be missing: {fault}"
    if not watched:
        yield NOTHING_OBSERVED
        return
    if not files_run:
        yield "none of the project's own files ran; an installed copy counts as a dependency"
    if others := {name for pid, name in observation.records("spawned") if pid not in watched}:
        yield f"started, but not observed: {listing(f'`{name}`' for name in sorted(others))}"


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


def unexercised(contract: Contract, effects: Sequence[Effect]) -> Iterator[str]:
    for kind in GRAMMARS:
        entries = contract.entries(kind)
        values = {v for each in effects if each.finding.kind == kind for v in each.spellings}
        used = {entry.value for value in values for entry in entries.covering(value)}
        if idle := [f"`{entry.label}`" for entry in entries if entry.value not in used]:
            yield f"{kind} never exercised: {listing(idle)}"


def withheld_from_libraries(effects: Sequence[Effect]) -> Iterator[str]:
    family = (each for each in effects if each.finding.rule == "env.library")
    if names := sorted({f"`{each.finding.value}`" for each in family if each.is_withheld}):
        yield f"a library looked for what only the shell sets, and was denied it: {listing(names)}"


def listing(items: Iterable[str]) -> str:
    return first_few(items, _LONGEST_LIST)
