"""Node's packages for temporary files, and for putting paths together."""

from collections.abc import Iterator

from portlint.api import Attribute, Call, Found, Text, Value, attribute_of, on_call, result_of

from ..fs.spelling import parse
from ..fs.writes import write

_TEMPORARY = [
    f"npm:{package}.{function}{manner}"
    for package in ("tmp", "tmp-promise")
    for function in ("file", "dir")
    for manner in ("", "Sync")
]
_NAMES_ONLY = [
    f"npm:{p}.tmpName{manner}" for p in ("tmp", "tmp-promise") for manner in ("", "Sync")
]
_AS_IN_PATH = ("join", "resolve", "normalize", "dirname", "basename", "extname", "parse", "format")
_USER_FOLDERS = {
    "data": "~/.local/share",
    "config": "~/.config",
    "cache": "~/.cache",
    "log": "~/.local/state",
    "temp": "<tmp>/*",
}


def _temporary_paths(call: Call) -> list[Text]:
    options = call.argument(0)
    root, folder = (options and options.get(key) for key in ("tmpdir", "dir"))
    roots = root.texts() if root else []
    if root is None or root.may_be_none:
        roots.append(Text.root("<tmp>"))
    if folder:  # It is relative to the root, or else a whole path inside it.
        whole = [each for each in folder.texts() if each.skeleton.startswith(("/", "\0"))]
        roots = whole or [Text.join([r, "/", f]) for r in roots for f in folder.texts()] or roots
    return [Text.join([each, "/", Text.unknown()]) for each in roots]


@on_call(*_TEMPORARY)
def created(call: Call) -> Iterator[Found]:
    yield from write(_temporary_paths(call))


@result_of(*_TEMPORARY, *_NAMES_ONLY)
def made(call: Call) -> list[Text | Value]:
    paths = _temporary_paths(call)
    if call.name in _NAMES_ONLY or call.name in ("npm:tmp.file", "npm:tmp.dir"):
        return [*paths]
    return [call.mapping([("name" if call.name.endswith("Sync") else "path", paths)])]


@result_of("npm:resolve-path")
def below_a_root(call: Call) -> list[Text] | None:
    if not call.positional:
        return None
    *root, path = call.positional
    roots = root[0].texts() if root else [Text.root(".")]
    return [Text.join([each, "/", inner]) for each in roots for inner in path.texts()]


@result_of("npm:slash", "npm:normalize-path", "npm:upath.toUnix")
def respelled(call: Call) -> list[Value]:
    return [*call.positional[:1]]


@attribute_of(*(f"npm:{package}.{name}" for package in ("upath", "pathe") for name in _AS_IN_PATH))
def path_function(attribute: Attribute) -> list[Value]:
    return [attribute.outside("node:path." + attribute.name.rpartition(".")[2])]


@attribute_of("npm:app-root-path.path")
def project_folder(attribute: Attribute) -> list[Text]:
    return [Text.root(".")]


@result_of("npm:app-root-path.resolve", "npm:app-root-path.toString")
def in_the_project(call: Call) -> list[Text]:
    inner = call.positional[0].texts() if call.positional else [Text.of("")]
    return [Text.join([Text.root("."), "/", each]) for each in inner]


@result_of("npm:env-paths")
def user_folders(call: Call) -> list[Value] | None:
    """As on Linux."""
    name, options = call.argument(0), call.argument(1)
    if name is None:
        return None
    suffix = options and options.get("suffix")
    endings = [Text.join(["-" * bool(t.skeleton), t]) for t in suffix.texts()] if suffix else []
    names = [Text.join(["/", n, e]) for n in name.texts() for e in endings or [Text.of("-nodejs")]]
    folders = (
        (key, [Text.join([parse(folder), each]) for each in names])
        for key, folder in _USER_FOLDERS.items()
    )
    return [call.mapping(folders)]
