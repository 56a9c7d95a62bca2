"""The fixtures gate: a log must show real attempts to break a specification."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from portlint.commands.gate.documents import BadJson, parse_object
from portlint.commands.gate.faults import WHOLE_FILE, Fault, quoted
from portlint.commands.gate.files import filled_lines
from portlint.model.spelling import counted

FAMILIES = ("contradiction", "omission", "boundary")
_REFUSED = ("summary", "praise", "rewrite")
_EXPECTED = f"expected {' or '.join(FAMILIES)}"
_FEWEST_ROWS = 3


class Attempt(NamedTuple):
    """One row. A field is empty if the row lacks it."""

    line: int
    claim: str
    family: str
    survived: str


class Log(NamedTuple):
    faults: list[Fault]
    rows: int
    counts: dict[str, int]
    """The rows of each family."""
    broken: list[Attempt]
    """The attempts that their claim did not survive. They are results, not faults."""


def check_fixtures(text: str) -> Log:
    lines = list(filled_lines(text))
    if lines and lines[0][1].startswith("[") and lines[-1][1].endswith("]"):
        fault = Fault(lines[0][0], "this is one JSON list; write one object a line, with no commas")
        return Log([fault], 0, dict.fromkeys(FAMILIES, 0), [])
    attempts, faults = [], []
    for number, line in lines:
        try:
            row = parse_object(line)
        except BadJson as error:
            faults.append(Fault(number, f"{error}; each line holds one object"))
            continue
        attempts.append(attempt := _attempt(number, row))
        faults += (Fault(number, message) for message in _objections(attempt, row))

    counts = {family: sum(each.family == family for each in attempts) for family in FAMILIES}
    if len(lines) < _FEWEST_ROWS:
        found = counted(len(lines), "row")
        faults.append(Fault(WHOLE_FILE, f"the log has {found}; it needs {_FEWEST_ROWS}"))
    faults += (
        Fault(WHOLE_FILE, f"no row has the fixture `{family}`")
        for family, count in counts.items()
        if not count
    )
    return Log(faults, len(lines), counts, [each for each in attempts if each.survived == "false"])


def _attempt(line: int, row: Mapping[str, object]) -> Attempt:
    claim, family, survived = row.get("claim_id"), row.get("fixture"), row.get("survived")
    return Attempt(
        line,
        str(claim).strip() if type(claim) in (str, int, float) else "",
        family.strip().lower() if isinstance(family, str) else "",
        "" if survived is None else str(survived).strip().lower(),
    )


def _objections(attempt: Attempt, row: Mapping[str, object]) -> Iterator[str]:
    if not attempt.claim:
        yield "`claim_id` " + ("must name a claim" if "claim_id" in row else "is missing")
    if attempt.family in _REFUSED:
        yield f"`{attempt.family}` is refused: it does not try to break the claim; {_EXPECTED}"
    elif "fixture" not in row:
        yield f"`fixture` is missing; {_EXPECTED}"
    elif attempt.family not in FAMILIES:
        yield f"`fixture` is {quoted(attempt.family) if attempt.family else 'no word'}; {_EXPECTED}"
    # Passed over, either slip would hide a broken claim.
    if attempt.survived not in ("", "true", "false"):
        yield f"`survived` is {quoted(attempt.survived)}; expected true or false"
    for key in row:
        if key != "survived" and key.strip().lower() == "survived":
            yield f"unknown key {quoted(key)}; did you mean `survived`?"
