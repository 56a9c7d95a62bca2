"""Collects the values that place a host or a path. No other value is used, or ever shown."""

from collections.abc import Mapping

from portlint.commands.confine.env_files import read_env_files
from portlint.commands.confine.needs import Needs
from portlint.commands.confine.paths import variable_of
from portlint.commands.export.caveats import some
from portlint.commands.export.destinations import peers_in
from portlint.commands.export.target import Target, is_path
from portlint.model.errors import PortlintError
from portlint.model.secrecy import redact_default
from portlint.model.spelling import did_you_mean

_LIMITS_HOSTS = ("cilium", "deno")
_FILLS_IN_PATHS = ("deno", "node")
"""Their scripts read the variables as they start."""


def with_values(target: Target, needs: Needs) -> Target:
    """`--set` comes first, then the env files, and then the deployment files."""
    _require_known(target.values, needs)
    service, notes = target.service, []
    variables = service.environment if service else {}
    in_files = read_env_files(target.env_files)
    given = _placing(in_files, needs, target)
    present = _placing({name: each.value or "" for name, each in variables.items()}, needs, target)
    if target.own:
        # Another value could move the service's data away from its volume.
        own = {n: each.value for n, each in variables.items() if each.origin == "service"}
        given = {name: value for name, value in given.items() if not own.get(name)}
        if overruled := [name for name in in_files if own.get(name) not in (None, in_files[name])]:
            file = target.own.site.file
            clash = f"`{file}` overrules the env file's {some(overruled, 10)}"
            notes.append(f"May fail: {clash}. Keep each value in one of the two.")
    # A path that the service already has need not be written out again.
    is_inherited = target.platform in ("compose", "kubernetes")
    carried = {
        name: value
        for name, value in present.items()
        if value and name not in given and name not in target.values
        if target.platform in _LIMITS_HOSTS or not target.own
        if not is_inherited or variables[name].origin in ("service", "env_file")
    }
    if service and carried and not target.own:
        notes.append(f"Assumed: {some(sorted(carried), 10)} as in `{service.site.file}`.")
    values = {**carried, **given, **target.values}
    if target.env_files:
        # The service ran with these files, and so without whatever they lack.
        required = {each.name for each in needs.variables if each.required}
        mentioned = in_files.keys() | variables.keys() | values.keys()
        if unset := sorted(_wanted(needs, target) - required - mentioned):
            notes.append(f"Assumed: not set, since no env file has them: {some(unset, 10)}.")
            values |= dict.fromkeys(unset, "")
    environment = _environment(in_files, needs, target)
    return target._replace(values=values, assumptions=tuple(notes), environment=environment)


def _environment(
    in_files: Mapping[str, str], needs: Needs, target: Target
) -> dict[str, str | None]:
    """Empty without env files, since the values may then come from anywhere."""
    if not target.env_files:
        return {}
    found: dict[str, str | None] = {each.name: None for each in needs.variables}
    present = target.service.environment if target.service else {}
    found |= {**{name: each.value for name, each in present.items()}, **in_files}
    for name, each in present.items():
        if each.origin == "script" or (each.origin == "service" and target.own):
            found[name] = each.value
    unknown = {name for name in present if found[name] is None}
    known = {name: value for name, value in found.items() if name not in unknown}
    return known | {name: value or None for name, value in target.values.items()}


def _destinations(needs: Needs) -> set[str]:
    names = {each.variable for each in needs.unknown("hosts") if each.variable}
    return names.union(*(each for host in needs.hosts for each in host.fallbacks))


def _roots(needs: Needs) -> set[str]:
    names = {variable_of(each.path) or "" for each in needs.writes} - {""}
    return names.union(*(each for write in needs.writes for each in write.fallbacks))


def _wanted(needs: Needs, target: Target) -> set[str]:
    if target.platform in _LIMITS_HOSTS:
        return _destinations(needs)
    return set() if target.platform in _FILLS_IN_PATHS else _roots(needs) - {"HOME", "TMPDIR"}


def _placing(values: Mapping[str, str], needs: Needs, target: Target) -> dict[str, str]:
    """Those that the target can use. One that may be a credential in the wrong place is not."""
    secrets = {each.name for each in needs.variables if each.secret}
    wanted, takes_paths = (
        _wanted(needs, target),
        target.platform not in (*_FILLS_IN_PATHS, "cilium"),
    )

    def is_usable(name: str, value: str) -> bool:
        if takes_paths and is_path(name, value, needs):
            is_plain = name not in secrets or value.startswith(("/", "./", "sqlite"))
            return is_plain and redact_default("", value) == value
        if name in secrets and value and "://" not in value:
            return False
        return name in wanted and (takes_paths or peers_in(value) is not None)

    return {name: value for name, value in values.items() if is_usable(name, value)}


def _require_known(values: Mapping[str, str], needs: Needs) -> None:
    """A value that changed nothing would pass for one that was provided for."""
    known = {"HOME", *_destinations(needs), *_roots(needs)}
    for name, value in values.items():
        if not (needs.reads(name) or name in known):
            advice = did_you_mean(name, (each.name for each in needs.variables))
            raise PortlintError(f"--set: the program does not read `{name}`{advice}")
        if value and name not in known and not is_path(name, value, needs):
            raise PortlintError(
                f"--set: no known host or path comes from `{name}`, so it would change nothing\n"
                f"If one does, add an `external` host `${{{name}}}` or path `${{{name}}}/`."
            )
