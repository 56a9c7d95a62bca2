"""Tells which third-party packages portlint knows nothing about."""

import re
import sys
from collections.abc import Callable
from fnmatch import translate
from functools import cache
from itertools import filterfalse
from typing import Any

_NPM_PACKAGE = re.compile(r"npm:((?:@[\w.-]+/)?\w[\w.-]*)(?:/[^?]*)?")
_ASSET = re.compile(r"\.(?:s?css|less|svg|png|jpe?g|gif|webp|woff2?|json)$")

Knows = Callable[[str], bool]
"""Whether a hook has this outside name, or a longer one that starts with it."""


def unknown_python_package(dotted: str, knows: Knows) -> str | None:
    """The first part of the name that no hook knows, unless a known package holds it."""
    parts = dotted.split(".")
    if not parts[0].isidentifier() or parts[0] in sys.stdlib_module_names:
        return None
    harmless, namespaces = _lists("packages")
    stems = (".".join(parts[: end + 1]) for end in range(len(parts)))
    name = next((each for each in filterfalse(knows, stems) if each not in namespaces), None)
    is_own = name and name.rpartition(".")[0] in ("", *namespaces)
    return name if name and is_own and not harmless.match(name) else None


def unknown_node_package(module: str, knows: Knows) -> str | None:
    """`module` is as rows spell it: `npm:@scope/name/part`."""
    match = _NPM_PACKAGE.fullmatch(module)
    if not match or _ASSET.search(module) or knows(module) or knows(f"npm:{match[1]}"):
        return None
    return None if _lists("node-packages")[0].match(match[1]) else match[1]


def cloud_service_of(package: str) -> str | None:
    """`aws:firehose` for `@aws-sdk/client-firehose`."""
    clients = _tables()["node-packages"]["cloud-clients"].items()
    return next((cloud + package[len(p) :] for p, cloud in clients if package.startswith(p)), None)


@cache
def _tables() -> dict[str, Any]:
    from importlib.resources import files

    import tomli

    text = files("portlint.rules.catalogue").joinpath("packages.toml").read_text("utf-8")
    return tomli.loads(text)


@cache
def _lists(table: str) -> tuple[re.Pattern[str], list[str]]:
    """The packages that need no row, and the namespaces."""
    lists = _tables()[table]
    names = [*lists.get("no-effects", ()), *lists.get("no-named-calls", ())]
    return re.compile("|".join(map(translate, names)) or "(?!)"), lists.get("namespaces", [])
