"""Reads portlint.packages.toml, and adds what it says of each package to an inventory."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from portlint.commands.check.pins import pinned_versions
from portlint.model.errors import PortlintError
from portlint.model.records import Finding, Inventory, PackageUse, Site, Step
from portlint.model.spelling import unknown
from portlint.project import ProjectFolder, relative
from portlint.project.settings_file import parse_toml, read_text

PACKAGES_NAME = "portlint.packages.toml"
EVERY_PART = "*"
EFFECT_KEYS = ("hosts", "possible-hosts", "env", "families", "writes")
_PACKAGE_KEYS = ("name", "language", "distribution", "version", "unknown")
_HEADING = re.compile(r"\s*\[\[\s*package\s*\]\]")

Effects = frozenset[tuple[str, str]]
"""Each is one of `EFFECT_KEYS` and a value."""


class Package(NamedTuple):
    name: str
    """As the code imports it."""
    language: str
    distribution: str = ""
    """As a lock file names it."""
    version: str = ""
    unknown: str = ""
    """Why its effects may be more than those listed."""
    parts: Mapping[str, Effects] = {}
    line: int = 1

    def effects_of(self, part: str) -> Effects | None:
        """None if neither the part nor anything that holds it was inspected."""
        holders = (part[: dot.start()] for dot in re.finditer(r"[.#]", part))
        names = (part, *reversed(list(holders)), EVERY_PART)
        return next((self.parts[name] for name in names if name in self.parts), None)


Inspected = Mapping[tuple[str, str], Package]
"""By language and name."""


def read_inspected(project: ProjectFolder) -> Inspected:
    file = project.folder / PACKAGES_NAME
    if project.isolated or not project.tree.exists(file.as_posix()):
        return {}
    text = read_text(project.tree, file)
    lines = [n for n, line in enumerate(text.splitlines(), 1) if _HEADING.match(line)]
    line, packages = 1, {}
    try:
        tables = _checked(parse_toml(file, text), (), "package").get("package", [])
        for index, table in enumerate(tables):
            line = lines[index] if index < len(lines) else 1
            package = _package(table)._replace(line=line)
            packages[package.language, package.name] = package
    except ValueError as error:
        raise PortlintError(f"{relative(file, '.')}:{line}: {error}") from None
    return packages


def _package(table: Any) -> Package:
    _checked(table, _PACKAGE_KEYS, "part")
    if not all(isinstance(table.get(key, ""), str) for key in _PACKAGE_KEYS):
        raise ValueError(f"each of {', '.join(_PACKAGE_KEYS)} must be a string")
    if not table.get("name") or table.get("language") not in ("python", "node"):
        raise ValueError('a package needs a `name`, and the `language` "python" or "node"')
    parts: dict[str, Effects] = {}
    for part in table.get("part", []):
        for key, values in _checked(part, ("names", *EFFECT_KEYS)).items():
            if not (isinstance(values, list) and all(isinstance(v, str) and v for v in values)):
                raise ValueError(f'`{key}` must be a list of strings, such as ["a", "b"]')
        effects = frozenset((key, value) for key in EFFECT_KEYS for value in part.get(key, ()))
        parts |= {name: effects | parts.get(name, effects) for name in part.get("names", ())}
    return Package(**{key: table.get(key, "") for key in _PACKAGE_KEYS}, parts=parts)


def _checked(table: Any, keys: tuple[str, ...], tables: str = "") -> dict[str, Any]:
    """`tables` is the one more key that it may have, which holds an array of tables."""
    if not isinstance(table, dict) or not isinstance(table.get(tables, []), list):
        raise ValueError("write `[[package]]` and `[[package.part]]` in double brackets")
    for key in table.keys() - {*keys, tables}:
        raise ValueError(unknown("key", key, [*keys, *filter(None, [tables])]))
    return table


def outdated(project: ProjectFolder, inspected: Inspected) -> dict[tuple[str, str], Step]:
    found = {}
    for key, package in inspected.items():
        pins = pinned_versions(project, package.language, package.distribution or package.name)
        if package.version and pins and package.version not in pins:
            version, file = next(iter(pins.items()))
            note = f"`{package.name}` was inspected at {package.version}, and {file} has {version}"
            found[key] = Step(_site(package), note)
    return found


def with_inspected(inventory: Inventory, inspected: Inspected) -> Inventory:
    """The uses that the file settles become findings, and the rest stay unknown."""
    if not inspected:
        return inventory
    findings, left = list(inventory.findings), []
    for use in inventory.packages:
        package = inspected.get((use.language, use.package))
        effects = package.effects_of(use.part) if package else None
        if package and effects:
            findings += _findings(use, package, effects)
        if package is None:
            left.append(use)
        elif package.unknown or effects is None:
            left.append(use._replace(reason=package.unknown or f"`{use.part}` was not inspected"))
    findings.sort(key=lambda each: each[:4])
    return inventory._replace(findings=tuple(findings), packages=tuple(left))


def _findings(use: PackageUse, package: Package, effects: Effects) -> Iterator[Finding]:
    name = f"the package `{package.name}` {package.version}".strip()
    for key, value in sorted(effects):
        if key == "writes":
            rule = "fs.dynamic" if value.startswith("*") else "fs.write"
            found = Finding(use.site, "writes", rule, value.rstrip("/") or "/")
            found = found._replace(shape="folder" if value.endswith("/") else "file")
        elif key in ("env", "families"):
            rule = "env.dynamic" if "*" in value else "env.static"
            found = Finding(use.site, "env", "env.library" if key == "families" else rule, value)
        else:
            rule = "net.dynamic" if value == "*" or value.startswith("${") else "net.literal"
            found = Finding(use.site, "hosts", rule, value)
            found = found._replace(contact="connects" if key == "hosts" else "unknown")
        yield found._replace(trace=(Step(_site(package), f"{name} needs it, for `{use.part}`"),))


def _site(package: Package) -> Site:
    return Site(PACKAGES_NAME, package.line, 1, package.line, len("[[package]]") + 1)
