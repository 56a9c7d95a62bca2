"""Reads what a run saw, from its JSON report, as entries for the contract."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from portlint.commands.confine.gather import deployed
from portlint.contract import GRAMMARS, Change, Contract, Entries
from portlint.contract.breadth import Breadth
from portlint.model.decoding import decode_text
from portlint.model.errors import PortlintError
from portlint.model.records import Finding
from portlint.model.results import Observed
from portlint.model.spelling import first_few
from portlint.project import ProjectFolder
from portlint.project.shipped import tracked_files


def read_observed(path: Path) -> list[Observed]:
    try:
        report = json.loads(decode_text(path.read_bytes(), str(path)))
        (project,) = report["projects"]
        return [_observed(**each) for each in project["observed"]]
    except OSError as error:
        raise PortlintError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        cause = f"it is not JSON: {error.msg} at line {error.lineno}"
    except (KeyError, TypeError, ValueError, RecursionError):
        cause = "it does not say what was observed"
    raise PortlintError(
        f"{path} is not the report of a run: {cause}\n"
        "Make one with `portlint run --format json -o run.json -- COMMAND`."
    )


def _observed(kind: str, value: str, by: list[str], persistent: bool, **more: object) -> Observed:
    is_text = isinstance(by, list) and all(isinstance(each, str) for each in (value, *by))
    if not is_text or GRAMMARS[kind].is_vague(GRAMMARS[kind].clean(value)):
        raise ValueError(value)
    return Observed(kind, value, tuple(by), persistent is True, more.get("file") is True)


def learn(
    observed: Iterable[Observed],
    contract: Contract,
    project: ProjectFolder,
    findings: Sequence[Finding],
) -> tuple[list[Change], list[str]]:
    """The entries to add, and a remark on each one that would allow too much."""
    sources = project.files.paths
    # Only git can tell what is shipped here: the disk also holds what the run left behind.
    breadth = Breadth(findings, sources, lambda: [*sources, *tracked_files(project)], ())
    narrow, remarks = [], []
    for each in observed:
        if excess := breadth.excess(each.kind, each.value):
            remarks.append(f"`{each.value}` was not added, since it would also allow {excess}")
        else:
            narrow.append(each)
    additions = list(_additions(narrow, deployed(contract, findings, dev=False)))
    if any(each.kind == "env" for each in additions):
        remarks.append("the run was not given the new variables; if you set any, learn once more")
    return additions, remarks


def _additions(observed: Iterable[Observed], contract: Contract) -> Iterator[Change]:
    """What the deployed service's entries lack. Of two runs' entries, the wider is kept."""
    wanted = {(each.kind, each.value): each for each in observed}.values()
    for each in wanted:
        grammar = GRAMMARS[each.kind]
        value = grammar.clean(each.value)
        others = {grammar.clean(other.value) for other in wanted if other.kind == each.kind}
        if not _is_declared(value, contract.entries(each.kind)) and not any(
            grammar.covers(other, value) for other in others - {value}
        ):
            names = (name for name in each.by if name != contract.document.file)
            reason = f"seen in a run of {first_few(names) or 'the service'}"
            of_path = (*["persistent"] * each.persistent, *["file"] * each.file)
            marks = ("external", *(of_path if each.kind == "writes" else ()))
            yield Change("add", each.kind, each.value, marks=marks, reason=reason)


def _is_declared(value: str, entries: Entries) -> bool:
    covering = entries.covering(value)
    return any(each.value not in (".", "./*") for each in covering)
