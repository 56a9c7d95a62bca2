"""Words the outcome of a swap."""

import json
from collections.abc import Iterator

from portlint.commands.run.summary import listing
from portlint.commands.swap.leaks import is_quotable
from portlint.commands.swap.shapes import ABSENT, Difference, Pointer, type_name
from portlint.commands.swap.trials import Outcome, Run
from portlint.model.spelling import counted
from portlint.report.paths import position

_LONGEST_VALUE = 100
_CAUSES = {
    "swapped": "a swapped value",
    "may differ": "allowed by --may-differ",
    "key": "only one result has this key",
    "length": "the lengths differ",
    "type": "the types differ",
    "value": "the values differ, and the swap does not explain it",
}


def lines(outcome: Outcome) -> Iterator[str]:
    first, second = outcome.runs
    yield f"swapped: {listing(outcome.swapped) or 'nothing but HOME, TMPDIR and the folder'}"
    for run in outcome.runs:
        yield from _run(run, outcome)
    if first.result is not ABSENT and second.result is not ABSENT:
        yield from ("", f"--- {first.profile}", f"+++ {second.profile}")
        for difference in outcome.differences:
            yield from _difference(difference, outcome)
        if not outcome.differences:
            yield "the results are identical"
    yield from ("", _verdict(outcome))


def _run(run: Run, outcome: Outcome) -> Iterator[str]:
    yield f"{run.profile}: {'succeeded' if run.succeeded else 'failed'}"
    yield from (f"  error: {fault}" for fault in run.faults)
    for pointer, what in run.leaks:
        yield f"  error: {_place(pointer, outcome)} holds {what}"
    (project,) = run.trial.report.projects
    for item in project.diagnostics:
        if item.severity != "note":
            yield f"  {item.severity}[{item.rule}]: {position(project, item.site)}: {item.why}"
    yield from (f"  - {remark}" for remark in run.trial.caveats)


def _difference(difference: Difference, outcome: Outcome) -> Iterator[str]:
    mark = "!" if difference.is_fault else " "
    yield f"{mark} {_place(difference.pointer, outcome)}: {_CAUSES[difference.cause]}"
    leaks = [pointer for run in outcome.runs for pointer, _ in run.leaks]
    for sign, value in (("-", difference.first), ("+", difference.second)):
        if isinstance(value, dict | list):
            yield f"{sign}   an {type_name(value)} of {counted(len(value), 'item')}"
        elif value is not ABSENT and not is_quotable(difference.pointer, leaks):
            yield f"{sign}   a {type_name(value)}, not shown"
        elif value is not ABSENT:
            masked = outcome.secrets.mask(value) if isinstance(value, str) else value
            text = json.dumps(masked, ensure_ascii=False)
            yield f"{sign}   {text[:_LONGEST_VALUE]}{'...' * (len(text) > _LONGEST_VALUE)}"


def _place(pointer: Pointer, outcome: Outcome) -> str:
    return f"`{'.'.join(map(outcome.secrets.mask, pointer))}`" if pointer else "the result"


def _verdict(outcome: Outcome) -> str:
    blame = outcome.blame
    if outcome.passed and any(run.trial.report.is_partly_observed for run in outcome.runs):
        return "Partly observed: the result keeps its shape, but only Python code was watched."
    if outcome.passed:
        return "Passed: the result keeps its shape."
    if blame is None:
        return "Failed: neither run succeeded."
    if not blame.steady:
        return (
            "Failed: two runs of one profile differ too, so look to the clock, randomness, "
            "HOME, TMPDIR or the folder. Use --may-differ for values that are meant to vary."
        )
    if not blame.variables:
        return "Failed: no variable bends the result alone; it takes several together."
    names = listing(f"`{name}`" for name in blame.variables)
    return f"Failed: {names} {'each bend' if blame.variables[1:] else 'bends'} the result."
