"""Joins a contract with the findings that say how each entry is used."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from portlint.commands.confine.fallbacks import Fallbacks
from portlint.commands.confine.needs import Host, Needs, Unknown, Variable, Write
from portlint.commands.confine.paths import shape_by_name
from portlint.contract import DYNAMIC, GRAMMARS, Contract, Entries, Entry, entry_for, families, uses
from portlint.model.deployment import Deployment
from portlint.model.records import Finding, Inventory
from portlint.model.secrecy import looks_secret, may_hold_login, redact_default
from portlint.project import ProjectFolder

_PORT_NAME = re.compile(r"(?:^|_)(?:PORT|LISTEN|BIND)(?:$|_)", re.IGNORECASE)


def deployed(contract: Contract, findings: Sequence[Finding], *, dev: bool) -> Contract:
    """The contract without its links, and without its `dev` entries unless those are wanted.

    A plain path that only `dev` code writes counts as one: its mount could hide a build's work.
    """
    writes = _by_entry("writes", contract.writes, uses(findings, "writes"))
    unneeded = {
        entry
        for entry, found in writes.items()
        if found and all(each.dev for each in found) and not entry.is_annotated
    }
    kept = {
        kind: Entries(
            grammar,
            (e for e in contract.entries(kind) if not e.link and dev >= (e.dev or e in unneeded)),
        )
        for kind, grammar in GRAMMARS.items()
    }
    return contract._replace(env=kept["env"], hosts=kept["hosts"], writes=kept["writes"])


def gather(
    project: ProjectFolder,
    whole: Contract,
    inventory: Inventory,
    findings: Sequence[Finding],
    *,
    dev: bool,
) -> Needs:
    """Each of the `findings` is provided for, whether or not it has an entry."""
    contract = deployed(whole, findings, dev=dev)
    known: dict[str, list[Finding]] = {kind: [] for kind in GRAMMARS}
    unknown: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for kind in GRAMMARS:
        for each in uses(findings, kind):
            is_aside = each.contact == "link" or (each.dev and not dev)
            is_aside |= whole.entries(kind).covers(each.value)
            if is_aside and not contract.entries(kind).covers(each.value):
                continue
            if kind == "hosts" and each.value.startswith("${"):
                unknown[kind, each.value[2:-1]].append(each)
            elif contract.entries(kind).is_vague(each.value):
                unknown[kind, ""].append(each)
            elif kind != "env" or _needs_setting(each.value, contract):
                known[kind].append(each)
    for entry in contract.hosts:
        if entry.value.startswith("${"):
            unknown.setdefault(("hosts", entry.value[2:-1]), [])
    # A comment or a setting can let a use pass with no entry. The program still makes it.
    extra = {kind: _missing_entries(contract.entries(kind), known[kind]) for kind in GRAMMARS}
    used = {
        kind: _by_entry(kind, [*contract.entries(kind), *extra[kind]], known[kind])
        for kind in GRAMMARS
    }
    variables, fallbacks = (
        tuple(_variables(contract, used["env"], known["env"])),
        Fallbacks(findings),
    )
    deployment = inventory.deployment or Deployment()
    writes = (
        _with_parts(entry, found, fallbacks, dev, deployment)
        for entry, found in used["writes"].items()
    )
    return Needs(
        project,
        contract,
        deployment,
        variables,
        hosts=tuple(_host(e, found, fallbacks, contract) for e, found in used["hosts"].items()),
        writes=tuple(writes),
        unknowns=tuple(
            Unknown(kind, name or None, _places(unknown[kind, name]) or (contract.document.file,))
            for kind, name in sorted(unknown)
        ),
        additions=tuple((kind, entry.label) for kind in GRAMMARS for entry in extra[kind]),
        for_development=tuple(
            (kind, each.label)
            for kind in GRAMMARS
            for each in whole.entries(kind)
            if each not in contract.entries(kind) and not each.link
            if not contract.entries(kind).covers(each.value)
        ),
        unread=tuple(dict.fromkeys(each.site.file for each in inventory.unreadable)),
        listens=any(each.rule == "net.port" for each in findings)
        or any(_PORT_NAME.search(each.name) for each in variables),
        families=tuple(families(each for each in findings if dev or not each.dev)),
        packages=tuple(sorted({each.package for each in inventory.packages})),
        doubtful_hosts=tuple(each.value for each in contract.hosts.in_doubt(known["hosts"])),
    )


def _needs_setting(name: str, contract: Contract) -> bool:
    return contract.env.covers(name) or not contract.ambient_env.covers(name)


def _missing_entries(entries: Entries, findings: Iterable[Finding]) -> list[Entry]:
    labels = {entry_for(each): each.site for each in findings if not entries.covers(each.value)}
    return [
        Entry(entries.grammar.clean(label), site, is_folder=label.endswith("/"))
        for label, site in sorted(labels.items())
    ]


def _by_entry(
    kind: str, listed: Iterable[Entry], findings: Iterable[Finding]
) -> dict[Entry, list[Finding]]:
    """One entry for each value, with the findings that it covers."""
    grammar = GRAMMARS[kind]
    distinct = {each.value: each for each in sorted(listed, key=_precedence)}
    covered: dict[Entry, list[Finding]] = {
        entry: []
        for value, entry in sorted(distinct.items())
        if value != DYNAMIC and not grammar.is_vague(value)
        if not (kind == "hosts" and value.startswith("${"))
    }
    entries = Entries(grammar, covered)
    for finding in findings:
        for entry in entries.covering(finding.value):
            covered[entry].append(finding)
    return covered


def _precedence(entry: Entry) -> tuple[bool, ...]:
    """Of two entries with one value, the one that takes less away wins, then the annotated one."""
    lasts, may_last = entry.persistent is True, entry.persistent is not False
    return lasts, may_last, not entry.dev, entry.is_annotated


def _variables(
    contract: Contract, declared: Iterable[Entry], findings: Iterable[Finding]
) -> Iterator[Variable]:
    """Every entry, and every name that the code reads under a pattern."""
    reads: dict[str, list[Finding]] = {entry.value: [] for entry in declared}
    for finding in findings:
        reads.setdefault(finding.value, []).append(finding)
    for name, found in sorted(reads.items()):
        entries = contract.env.covering(name)  # the exact entry comes first
        required = next((each.required for each in entries if each.required is not None), None)
        marks = {each.secret for each in entries} - {None}
        guess = looks_secret(name) or any(looks_secret(name, each.default) for each in found)
        secret = any(marks) if marks else guess
        defaults = {redact_default(name, each.default) for each in found}
        types = {each.type for each in found if each.type}
        types = types - {"text"} or types  # One read may convert what another only passes on.
        yield Variable(
            name,
            required=any(each.required for each in found) if required is None else required,
            secret=secret or (not marks and may_hold_login(name)),
            defaults=() if secret else tuple(sorted(d for d in defaults if d is not None)),
            reason=next((each.reason for each in entries if each.reason), None),
            places=_places(found),
            type=types.pop() if len(types) == 1 else None,
            choices=() if secret else next((each.choices for each in found if each.choices), ()),
            description=next((each.description for each in found if each.description), None),
            required_if=next((each.required_if for each in found if each.required_if), ()),
        )


def _host(entry: Entry, found: Sequence[Finding], fallbacks: Fallbacks, contract: Contract) -> Host:
    replacers = () if entry.external else tuple(map(fallbacks.of, found))
    is_confirmed = entry in contract.hosts and bool(found or entry.external or entry.reason)
    ports = frozenset([0] if entry.external or not found else (each.port for each in found))
    return Host(entry.value, entry.reason, _places(found), replacers, is_confirmed, ports)


def _with_parts(
    entry: Entry, found: Sequence[Finding], fallbacks: Fallbacks, dev: bool, deployment: Deployment
) -> Write:
    below: defaultdict[str, list[Finding]] = defaultdict(list)
    for each in found:
        if dev or not each.dev:
            below[GRAMMARS["writes"].clean(each.value)].append(each)
    # Code may allow for a folder in its database's place, and would use one if it were made.
    databases = tuple(f"{each.value}/" for each in found if each.shape == "database")
    parts = [
        _write(entry._replace(value=path, is_folder=False, external=False), below[path], fallbacks)
        for path in sorted(below)
        if not path.startswith(databases)
    ]
    whole = _write(entry, found, fallbacks)
    whole = whole._replace(is_prefilled=any(map(deployment.is_prefilled, found)))
    return whole._replace(parts=(*parts, *[whole] * entry.external))


def _write(entry: Entry, found: Sequence[Finding], fallbacks: Fallbacks) -> Write:
    depth = entry.value.count("/")
    if entry.file:
        is_folder = False
    elif entry.is_folder or not found:
        is_folder = entry.is_folder or shape_by_name(entry.value) == "folder"
    else:
        is_folder = any(each.shape == "folder" or each.value.count("/") > depth for each in found)
    # A slash typed after a database's name does not make a folder of it.
    databases = [each for each in found if each.shape == "database"]
    is_folder &= not any(each.value == entry.value for each in databases)
    return Write(
        entry.value,
        is_folder,
        has_database=bool(databases) if found else shape_by_name(entry.value) == "database",
        reason=entry.reason,
        places=_places(found),
        fallbacks=() if entry.external else tuple(map(fallbacks.of, found)),
        persistent=entry.persistent,
        is_from_workdir={each.rule for each in found} == {"deploy.undeclared"},
        renamed_at=_places(each for each in found if "renamed" in each.traits),
        moved_at=_places(each for each in found if "moved" in each.traits),
        conditions=() if entry.external else tuple(each.conditions for each in found),
    )


def _places(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(f"{each.site.file}:{each.site.line}" for each in findings))
