"""Looks things up in bases.toml and packages.toml."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

INSTALL = {"apt": "apt-get install -y", "apk": "apk add", "dnf": "dnf install -y"}
_GIVERS = (*INSTALL, "apt-recommended", "pip", "npm")


class Base(NamedTuple):
    manager: str = ""
    programs: frozenset[str] = frozenset()
    user: str = "root"
    homes: tuple[str, ...] = ()
    workdir: str = "/"


@cache
def table(name: str) -> Mapping[str, Any]:
    import tomli

    return tomli.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def base_named(reference: str) -> Base | None:
    name = re.sub(r"^(?:docker\.io/|public\.ecr\.aws/docker/)?(?:library/)?|@.*", "", reference)
    name += "" if ":" in name.rpartition("/")[2] else ":latest"
    rows = () if name.endswith("*") else table("bases")["base"]
    matching = (r for r in rows if any(fnmatchcase(name, each) for each in r.get("images", ())))
    return next(map(_base, matching), None)


def _base(row: Mapping[str, Any]) -> Base:
    parents = (_base(each) for each in table("bases")["base"] if each["id"] == row.get("like"))
    parent = next(parents, Base())
    return Base(
        row.get("manager", parent.manager),
        parent.programs.union(row.get("programs", ())),
        row.get("user", parent.user),
        (*parent.homes, *row.get("homes", ())),
        row.get("workdir", parent.workdir),
    )


@cache
def judged() -> frozenset[str]:
    """The programs of which it is known what gives them."""
    lists = (each for giver in _GIVERS for each in table("packages").get(giver, {}).values())
    return frozenset(name for each in lists for name in each)


def given_by(giver: str, package: str) -> list[str] | None:
    """None for a package that is not listed."""
    listed: Mapping[str, list[str]] = table("packages").get(giver, {})
    if package in listed:
        return listed[package]
    if patterns := [key for key in listed if "*" in key and fnmatchcase(package, key)]:
        return [name for key in patterns for name in listed[key]]
    plain = () if "*" in package.rstrip("*") else table("packages")["plain"].get(giver, ())
    return [] if any(fnmatchcase(package, each) for each in plain) else None


def packages_for(manager: str, program: str) -> Iterator[str]:
    """The one to advise comes first."""
    packages = table("packages")
    yield from filter(None, [packages.get("advice", {}).get(manager, {}).get(program)])
    giving = {k: v for k, v in packages.get(manager, {}).items() if program in v and "*" not in k}
    yield from sorted(giving, key=lambda key: (key != program, len(giving[key]), key))
