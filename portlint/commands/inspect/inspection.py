"""Chooses the packages to inspect, bounds the time for each, and writes the file."""

import json
import multiprocessing
import textwrap
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from portlint.commands.check.checker import checker_for, require_source
from portlint.commands.check.inspected import (
    EFFECT_KEYS,
    EVERY_PART,
    PACKAGES_NAME,
    Effects,
    Package,
    outdated,
    with_inspected,
)
from portlint.commands.check.request import Request
from portlint.commands.check.targets import find_project
from portlint.commands.inspect.installed import find_node, find_python, search_path
from portlint.commands.inspect.reading import read_package
from portlint.driver import analyse
from portlint.model.errors import PortlintError
from portlint.model.spelling import did_you_mean
from portlint.project.atomic import write_atomically

_HEADER = "# Written by `portlint inspect`, from each package's source. Review it, and commit it.\n"
_WIDTH = 100

Key = tuple[str, str]
"""A language and a package's name."""


def inspect(
    request: Request,
    names: Sequence[str],
    source: Path | None,
    seconds: float,
    starting: Callable[[str, int, int], None],
) -> tuple[Path, list[Package]]:
    """Gives the file, and what came of each package. `starting` is told of each in turn."""
    project = find_project(request)
    if project.files.nested and not project.contract:
        raise PortlintError(f"run it in one project's folder, such as `{project.files.nested[0]}`")
    require_source(project)
    if source and not source.is_dir():
        raise PortlintError(f"--from: {source} is not a folder")
    job = checker_for(project, request.severity).job()
    inventory, known = job._replace(inspected={}).run(analyse, request.options), dict(job.inspected)
    used: dict[Key, set[str]] = defaultdict(set)
    for use in inventory.packages:
        used[use.language, use.package].add(use.part)
    folders = search_path(project, source)
    if names:
        chosen = {key for name in names for key in _named(name, used, folders)}
    else:
        if not inventory.unreadable:
            known = {key: each for key, each in known.items() if key in used}
        chosen = {(use.language, use.package) for use in with_inspected(inventory, known).packages}
        chosen.update(outdated(project, known))
    if chosen and not folders:
        raise PortlintError(
            "found no virtual environment or node_modules\n"
            "Install the dependencies, or name their folder with --from."
        )
    results = []
    for number, key in enumerate(sorted(chosen)):
        starting(key[1], number + 1, len(chosen))
        results.append(package := _bounded(key, used.get(key, {EVERY_PART}), folders, seconds))
        if package.parts or key not in known:  # A failure erases nothing that was learnt before.
            known[key] = package
    file = project.folder / PACKAGES_NAME
    if known != job.inspected:
        text = _HEADER + "".join(_tables(known[key]) for key in sorted(known))
        write_atomically(file, text.encode())
    return file, results


def _named(name: str, used: Collection[Key], folders: list[Path]) -> list[Key]:
    """A Python package may also be named as it is installed, with `-` for `_`."""
    keys = [key for key in used if key[1] in (name, name.lower().replace("-", "_"))]
    if not keys and name.replace(".", "").isidentifier() and find_python(name, folders):
        keys = [("python", name)]
    elif not keys and find_node(name, folders):
        keys = [("node", name)]
    if not keys:
        advice = did_you_mean(name, sorted(key[1] for key in used))
        raise PortlintError(f"`{name}` is neither imported nor installed under that name{advice}")
    return keys


def _bounded(key: Key, parts: set[str], folders: list[Path], seconds: float) -> Package:
    """In a process of its own, which can be stopped whatever it is doing."""
    language, name = key
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(read_package, (language, name, parts, folders)).get(seconds)
        except multiprocessing.TimeoutError:
            reason = f"it was not read within {seconds:g} s, which --timeout sets"
        except OSError as error:
            reason = f"it cannot be read: {error.strerror}"
    return Package(name, language, unknown=reason)


def _tables(package: Package) -> str:
    facts = {key: value for key, value in package._asdict().items() if isinstance(value, str)}
    lines = ["", "[[package]]", *(f"{k} = {_quoted(v)}" for k, v in facts.items() if v)]
    alike: dict[Effects, list[str]] = defaultdict(list)
    for part in sorted(package.parts):
        alike[package.parts[part]].append(part)
    for effects, names in alike.items():
        lines += ["", "[[package.part]]", *_listed("names", names)]
        for key in EFFECT_KEYS:
            lines += _listed(key, sorted(value for each, value in effects if each == key))
    return "".join(f"{line}\n" for line in lines)


def _listed(key: str, values: list[str]) -> Iterator[str]:
    line = f"{key} = [{', '.join(map(_quoted, values))}]"
    if len(line) > _WIDTH and key == "families":  # They need no entry, and so little review.
        wrapped = textwrap.wrap(", ".join(map(_quoted, values)) + ",", _WIDTH - 4)
        yield from (f"{key} = [", *(f"    {each}" for each in wrapped), "]")
    elif len(line) > _WIDTH:
        yield from (f"{key} = [", *(f"    {_quoted(each)}," for each in values), "]")
    elif values:
        yield line


def _quoted(text: str) -> str:
    """JSON's escapes are TOML's too, but JSON leaves DEL as it is."""
    encodable = text.encode(errors="replace").decode()
    return json.dumps(encodable, ensure_ascii=False).replace("\x7f", "\\u007f")
