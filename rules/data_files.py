"""A data file that the repository ships, and whose name the code spells, is a table of values."""

import re
from collections.abc import Iterator

from portlint.api import (
    HOLE,
    Call,
    DataFile,
    Found,
    Literal,
    Project,
    Text,
    Value,
    on_text,
    result_of,
)

from .fs.spelling import spell
from .net import evidence
from .net.addresses import DATA_SUFFIXES, hosts_in, name_of, named_host, urls_in

_PARSERS = (
    *(f"{module}.{load}" for module in ("json", "tomllib", "tomli") for load in ("load", "loads")),
    *(f"yaml.{load}" for load in ("load", "safe_load", "full_load")),
    *("JSON.parse", "npm:js-yaml.load", "npm:yaml.parse"),
)
_READS = re.compile(r"(?:io\.|codecs\.)?open|node:fs(?:[./]promises)?\.readFile(?:Sync)?")
_MANIFEST = re.compile(
    r"(?:.*/)?(?:(?:package|composer|openapi|swagger)\.\w+|pyproject\.toml|setup\.cfg"
    r"|(?:docker-)?compose[^/]*)"
)
"""These describe the project. Code reads a version from one, and not an address."""
_MOST_STEPS = 4


@on_text(*DATA_SUFFIXES)
def named_file(literal: Literal) -> Iterator[Found]:
    """A URL in the file counts as one in the source does, unless its key shows it to be a link."""
    if not literal.written.endswith(DATA_SUFFIXES) or re.search(r"\s|://", literal.written):
        return
    files = [file for text in literal.texts() for file in _named_by(literal.project, text)]
    files = [file for file in files if not _MANIFEST.fullmatch(file.path)]
    found = [each for file in files for each in _hosts_in(file)]
    if found and evidence.may_be_used(literal):
        yield from found


def _hosts_in(file: DataFile) -> Iterator[Found]:
    for keys, text in file.texts("://"):
        for url in (each for each in urls_in(text) if each.is_network):
            for host in hosts_in(url.authority):
                name = name_of(host)
                if name and name != "*" and (verdict := evidence.of_data(keys, text, url, name)):
                    origin = text.pieces[0].origin
                    yield named_host(host, name, *verdict)._replace(
                        because=(), anchor=None, at=origin and origin.site
                    )


def _named_by(project: Project, path: Text) -> list[DataFile]:
    """The files whose paths end with this one. The folders before it are often joined on later."""
    pattern = re.sub(r"^(?:[.*\0]*/)+", "", path.skeleton.replace("\\", "/"))
    pattern = re.sub(r"\{\w*\}|%s|\*+", HOLE, pattern)
    if not re.search(r"[^\W_]", pattern.rpartition(".")[0]) or not pattern.endswith(DATA_SUFFIXES):
        return []  # `f"{name}.json"` could be any file at all.
    return project.data_files("(?:.*/)?" + "[^/]*".join(map(re.escape, pattern.split(HOLE))))


@result_of(*_PARSERS)
def parsed_file(call: Call) -> list[Value] | None:
    source = call.argument(0)
    paths = [_path_read(option) for option in source.options()] if source else []
    if not source or None in paths:
        return None
    files = [_at(call.project, text) for path in paths if path for text in path.texts()]
    return [call.data(file, source) for file in files if file] if files and all(files) else None


def _path_read(content: Value) -> Value | None:
    """The path in `open(path).read()`, `readFileSync(path).toString()` and their like."""
    for _ in range(_MOST_STEPS):
        if not (calls := content.calls()):
            break
        if _READS.fullmatch(calls[0].name):
            return calls[0].argument(0, "file", "filename")
        content = calls[0].receiver
    return None


def _at(project: Project, path: Text) -> DataFile | None:
    spelled = spell(path) if path.skeleton else ""
    if not (spelled.startswith("./") and spelled.endswith(DATA_SUFFIXES)):
        return None
    return next(iter(project.data_files(re.escape(spelled[2:]))), None)


def ini_option(parser: Value, section: Value, option: Value) -> list[Value] | None:
    """What the files that a configparser is told to read hold for an option."""
    made = parser.calls()
    uses = (
        u for call in made for use in call.uses() for u in use.onward(lambda u: u.kind == "bound")
    )
    calls = (use.call for use in uses if (use.kind, use.name) == ("receiver", "read"))
    given = (call.argument(0, "filenames") for call in calls if call)
    paths = [text for each in given if each for text in each.flattened().texts()]
    files = [_at(made[0].project, path) for path in paths]
    tables = [made[0].data(file, parser) for file in files if file]
    found = [
        (held := table.get(heading)) and held.get(name.lower())
        for table in tables
        for heading in section.literals()
        for name in option.literals()
    ]
    is_sure = found and all(found) and all(files) and section.is_known and option.is_known
    return list(filter(None, found)) if is_sure else None
