"""A read-only file system for a container or a unit, and what must be said about it."""

import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from posixpath import dirname

from portlint.commands.confine.needs import Needs, Write, ruled_out_by
from portlint.commands.confine.paths import grant_for
from portlint.commands.confine.plan import Opening, Plan
from portlint.commands.export.caveats import Alarm, Caveat, blind_spots, describe, some
from portlint.commands.export.single_files import close_unconfirmed
from portlint.commands.export.target import Target, is_export, known_workdir, layout_of
from portlint.contract import Entries
from portlint.deployment.document import Document, ParseError
from portlint.deployment.names import is_for_development
from portlint.deployment.syntax import yaml
from portlint.model.deployment import Mount, is_within
from portlint.model.errors import PortlintError
from portlint.model.spelling import first_few
from portlint.project.shipped import shipped_files


def plan_folders(needs: Needs, target: Target, *, mounts: bool) -> tuple[Plan, list[Caveat]]:
    """Without `mounts` nothing is hidden, and only the code must stay read-only."""
    writes = needs.contract.writes
    output = Entries(writes.grammar, (each for each in writes if each.external or each.persistent))
    shipped = shipped_files(needs.project, output) if mounts else needs.project.files.paths
    if mounts and target.service and not target.workdir:
        shipped = [each for each in shipped if not target.service.lacks(each)]
    plan = Plan(needs, layout_of(needs, target), shipped, mounts=mounts)
    closed = close_unconfirmed(plan, needs) if mounts else []
    notes = [*_failures(plan, needs, target), *closed, *_choices(plan, needs, target)]
    if mounts:
        notes += [*_present_mounts(plan, needs, target), *_lifetimes(plan)]
    return plan, [*notes, *target.assumptions, *blind_spots(needs, "writes")]


def is_locked(plan: Plan, target: Target) -> bool:
    """A root that is read-only today stays so, even if a declared write then fails."""
    return not plan.obstacles or bool(target.service and target.service.read_only)


def labels(openings: Sequence[Opening], prefix: str, taken: Collection[str]) -> dict[Opening, str]:
    """A DNS label for each, from its path, so that a volume keeps its name as the list changes."""
    found: dict[Opening, str] = {}
    for each in openings:
        words = "-".join(re.findall(r"[a-z0-9]+", each.path.lower())).removeprefix(f"{prefix}-")
        label = f"{prefix[:20].rstrip('-')}-{words[-38:].lstrip('-') or 'data'}"
        while label in (*taken, *found.values()):
            label += f"-{len(found)}"
        found[each] = label
    return found


def _present_mounts(plan: Plan, needs: Needs, target: Target) -> Iterator[Caveat]:
    """A new volume would replace or hide any mount that is not known, and the data on it."""
    service, own = target.service, target.own
    gaps = [f"`{each.site.file}` could not be read" for each in needs.deployment.unreadable]
    if service and service.platform == target.platform:
        if service.is_template:
            gaps.append(f"`{service.site.file}` is a template")
        elif not own:
            yield Alarm("NOT KEPT", f"this is a new service, with no mount of `{service.name}`.")
        elif own.mounts is None or any("*" in each.path for each in own.mounts):
            gaps.append(f"not every mount of `{own.name}` is spelled out in `{own.site.file}`")
    gaps += [f"`{file}` also defines `{target.name}`" for file in _unjudged(needs, target)]
    if gaps and not target.allow_unknown:
        problem = "the export could replace a mount or a protection that the service has"
        raise PortlintError("\n".join([problem, *gaps, "To go on regardless: --allow-unknown"]))
    for gap in gaps:
        yield Alarm("NOT KEPT", f"{gap}, so compare this with the mounts that the service has.")
    yield from (f"Unknown: {remark}." for remark in needs.deployment.remarks)
    mounts = (service and service.mounts) or ()
    for each in sorted(plan.relied_on - {*mounts}):
        yield Alarm("NOT WRITABLE", f"`{each.path}`, unless `{each.site.file}` is used too.")
    code = {each.target for each in layout_of(needs, target).code_mounts}
    for each in (each for each in mounts if own and each.is_writable and each.path in code):
        where = f"{each.site.file}:{each.site.line} mounts the source writable at `{each.path}`"
        yield Alarm("NOT READ-ONLY", f"{where}. Drop that mount, or add `:ro`, and export again.")
    unused = [each for each in mounts if each.is_lasting and not (own or plan.allows(each.path))]
    if volumes := [each.path for each in unused if each.is_writable and not _is_bind(each)]:
        advice = "If the service writes there, `portlint run` and `update --from` declare it."
        yield Alarm("NOT KEPT", f"{some(volumes, 10)}, where no declared write lands. {advice}")
    if binds := [each.path for each in unused if each.path not in volumes]:
        yield f"Left out: the mounts at {some(binds, 10)}, where no declared write lands."
    beside = (e for e in needs.deployment.services if own and e.site.file == own.site.file)
    if others := sorted({each.name for each in beside if own and each.name != own.name}):
        yield f"Left out: {some(others, 10)}, which also run this code. Export each with --name."


def _is_bind(mount: Mount) -> bool:
    """Its source looks like a path on the host, and not like a volume's name."""
    return "/" in mount.source or "." in mount.source


def _unjudged(needs: Needs, target: Target) -> Iterator[str]:
    """Files with a service of this name, which was not taken for the project."""

    def is_at_risk(root: yaml.Node) -> bool:
        if target.platform == "compose":
            return bool(root.get("services", target.name, "volumes").items)
        # A new Deployment replaces all of one with the same name.
        named = root.get("kind").text, root.get("metadata", "name").text
        is_new = target.platform == "kubernetes" and not target.own
        is_namesake = is_new and named == ("Deployment", target.name)
        return is_namesake and not is_export(root.site.file, needs)

    services = needs.deployment.services
    known = {each.site.file for each in services}
    known |= {mount.site.file for each in services for mount in each.mounts or ()}
    for file in needs.deployment.files:
        if file.endswith((".yaml", ".yml")) and file not in known and not is_for_development(file):
            with suppress(ParseError):  # such a file is among the unreadable
                if any(map(is_at_risk, yaml.parse(Document(file, needs.project.text(file) or "")))):
                    yield file


def _failures(plan: Plan, needs: Needs, target: Target) -> Iterator[Caveat]:
    if reasons := ". Also, ".join(plan.obstacles.values()):
        if is_locked(plan, target):
            yield Alarm("NOT WRITABLE", f"the root stays read-only, though {reasons}.")
        else:
            yield Alarm("NOT READ-ONLY", f"{reasons}.")
    blocked = {}
    for path, (write, cause) in plan.sealed.items():
        if tested := ruled_out_by(write, target.environment):
            yield f"Assumed: `{path}` is not written, going by {some(tested)}. It stays read-only."
        else:
            blocked[path] = cause
    for path, mount in blocked.items():
        if isinstance(mount, Mount):
            where = f"`{mount.path}` ({mount.site.file}:{mount.site.line})"
            yield Alarm("NOT WRITABLE", f"`{path}`, to keep {where} read-only.")
    if sealed := {path: file for path, file in blocked.items() if isinstance(file, str)}:
        outermost = [
            p for p in sealed if not any(is_within(dirname(p), o) for o in sealed if o != ".")
        ]
        places = {path: plan.sealed[path][0].places for path in outermost}
        listed = (f"`{path}` ({at[0]})" if at else f"`{path}`" for path, at in places.items())
        yield Alarm(
            "NOT WRITABLE",
            f"{first_few(listed, 6)}, to keep files that the repository ships, such as "
            f"`{sealed[outermost[0]]}`. Move what the service writes to its own folder.",
        )
    for path, place in plan.fixed_files.items():
        why = f"`{place}` renames or rotates `{path}`, which is mounted alone, beside the code"
        yield Alarm("NOT WRITABLE", f"{why}. Give it a folder of its own.")
    for place, ends in plan.crossings.items():
        why = f"`{place}` renames a file between {some(ends)}, which are mounted apart"
        yield Alarm("NOT MOVABLE", f"{why}, and fails with EXDEV. Put them in one folder.")
    layout = layout_of(needs, target)
    refused = {}
    for each in target.service.adjustments if target.service else ():
        grant = grant_for(Write(each.value, True, False, is_from_workdir=True), layout.values)
        if not all(map(plan.allows, layout.locate(grant, needs.project))):
            refused[each.value] = f"`{each.value}` ({each.site.file}:{each.site.line})"
    if refused and is_locked(plan, target):
        change = f"start-up can change {first_few(refused.values(), 5)}, which is read-only"
        yield f"May fail: {change}. If that step runs here, move it to the image's build."
    for unknown in needs.unknown("writes"):
        mounts = (target.service and target.service.mounts) or ()
        paths = {each.path for each in mounts} | {each.path for each in plan.openings}
        writable = some(sorted(filter(plan.allows, paths)), 6) or "the writable folders"
        yield f"Unknown: {describe(unknown)}. It fails outside {writable}."
    if plan.unset:
        names = some(sorted(plan.unset), 6)
        yield f"Unknown: {names}, planned for at the default. If you set one, use --env-file."


def _choices(plan: Plan, needs: Needs, target: Target) -> Iterator[str]:
    if plan.mount_points:
        command = f"mkdir -p -- {shlex.join(sorted(plan.mount_points))}"
        yield f"Prepare: mount points in the read-only source, from its folder: `{command}`."
    if plan.widened:
        pairs = (f"`{path}` to `{folder}`" for path, folder in plan.widened.items())
        yield f"Widened: {first_few(pairs, 5)}."
    if plan.foreign:
        yield f"Left out: {some(plan.foreign)}, not on a Linux root file system."
    is_relative = any(each.path.startswith(".") for each in needs.writes)
    if is_relative and not (target.workdir or known_workdir(target.service)):
        workdir = layout_of(needs, target).workdir
        yield f"Assumed: the project is at `{workdir}`. Change that with --workdir."


def _lifetimes(plan: Plan) -> Iterator[str]:
    kept = (each.path for each in plan.openings if each.is_lasting)
    writers = {
        folder: next(iter(grant.write.places), f"the entry {grant.write.path}")
        for folder in kept
        for path, grant in reversed(plan.granted)
        if is_within(path, folder)
    }
    if writers:
        listed = first_few((f"`{folder}` ({writer})" for folder, writer in writers.items()), 10)
        yield f'Data: kept over a restart, unless marked `"persistent": false`: {listed}.'
    empty = (each.path for each in plan.openings if not each.is_lasting)
    if lost := [path for path in empty if not is_within(path, "/tmp")]:
        yield f"Data: lost at each start, unless marked `persistent`: {some(lost, 10)}."
    if plan.fleeting:
        yield f"Data: lost at each start, on a mount that starts empty: {some(plan.fleeting, 10)}."
