"""A read-only file system for a container or a unit, and what must be said about it."""

import re
from collections.abc import Iterator, Sequence
from posixpath import dirname

from portlint.commands.confine.needs import Needs, Write
from portlint.commands.confine.paths import grant_for
from portlint.commands.confine.plan import Opening, Plan
from portlint.commands.confine.shipped import shipped_files
from portlint.commands.export.caveats import blind_spots, describe, some
from portlint.commands.export.target import Target, known_workdir, layout_of
from portlint.contract import Entries
from portlint.model.deployment import is_within
from portlint.model.spelling import first_few


def plan_folders(needs: Needs, target: Target, *, mounts: bool) -> tuple[Plan, list[str]]:
    """Without `mounts` nothing is hidden, and only the code must stay read-only."""
    writes = needs.contract.writes
    output = Entries(writes.grammar, (each for each in writes if each.external or each.persistent))
    shipped = shipped_files(needs.project, output) if mounts else needs.project.files.paths
    plan = Plan(needs, layout_of(needs, target), shipped, mounts=mounts)
    notes = [*_failures(plan, needs, target), *_choices(plan, needs, target)]
    return plan, [*notes, *(_losses(plan) if mounts else ()), *blind_spots(needs, "writes")]


def labels(openings: Sequence[Opening], prefix: str) -> dict[Opening, str]:
    """A DNS label for each, from its path, so that a volume keeps its name as the list changes."""
    found: dict[Opening, str] = {}
    for each in openings:
        words = "-".join(re.findall(r"[a-z0-9]+", each.path.lower())).removeprefix(f"{prefix}-")
        label = f"{prefix[:20].rstrip('-')}-{words[-38:].lstrip('-') or 'data'}"
        found[each] = f"{label}-{len(found)}" if label in found.values() else label
    return found


def _failures(plan: Plan, needs: Needs, target: Target) -> Iterator[str]:
    if plan.obstacles:
        yield f"NOT READ-ONLY: {'. Also, '.join(plan.obstacles.values())}."
    if plan.sealed:
        outermost = [
            p
            for p in plan.sealed
            if not any(is_within(dirname(p), o) for o in plan.sealed if o != ".")
        ]
        yield (
            f"NOT WRITABLE: {some(outermost, 6)}, to keep files that the repository ships, such as "
            f"`{plan.sealed[outermost[0]]}`. Move what the service writes to its own folder."
        )
    layout = layout_of(needs, target)
    refused = {}
    for each in target.service.adjustments if target.service else ():
        grant = grant_for(Write(each.value, True, False, is_from_workdir=True), layout.values)
        if not all(map(plan.allows, layout.locate(grant, needs.project))):
            refused[each.value] = f"`{each.value}` ({each.site.file}:{each.site.line})"
    if refused and not plan.obstacles:
        yield f"May fail: start-up can change {first_few(refused.values(), 5)}, which is read-only."
    for unknown in needs.unknown("writes"):
        yield f"Unknown: {describe(unknown)}. It fails outside the writable folders."
    if plan.unset:
        names = some(sorted(plan.unset), 6)
        yield f"Unknown: {names}, planned for at the default. If you set one, pass it to --set."


def _choices(plan: Plan, needs: Needs, target: Target) -> Iterator[str]:
    if plan.widened:
        pairs = (f"`{path}` to `{folder}`" for path, folder in plan.widened.items())
        yield f"Widened: {first_few(pairs, 5)}."
    if plan.foreign:
        yield f"Left out: {some(plan.foreign)}, not on a Linux root file system."
    is_relative = any(each.path.startswith(".") for each in needs.writes)
    if is_relative and not (target.workdir or known_workdir(target.service)):
        workdir = layout_of(needs, target).workdir
        yield f"Assumed: the project is at `{workdir}`. Change that with --workdir."


def _losses(plan: Plan) -> Iterator[str]:
    empty = (each.path for each in plan.openings if each.is_folder and not each.is_lasting)
    if lost := [*plan.fleeting, *(path for path in empty if not is_within(path, "/tmp"))]:
        yield f"Data: lost at each start, unless marked `persistent`: {some(lost, 10)}."
