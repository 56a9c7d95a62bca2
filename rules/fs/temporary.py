"""`tempfile`: where its files go, and the paths that it hands back."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call, result_of

from .writes import write

_FOLDER_POSITIONS = {
    **{f"tempfile.{name}": 2 for name in ("mkstemp", "mkdtemp", "TemporaryDirectory")},
    **{f"tempfile.{name}": 6 for name in ("TemporaryFile", "NamedTemporaryFile")},
    "tempfile.SpooledTemporaryFile": 7,
    "aiofiles.tempfile.TemporaryDirectory": 2,
    **{f"aiofiles.tempfile.{name}": 6 for name in ("TemporaryFile", "NamedTemporaryFile")},
}


def _paths(call: Call) -> list[Text]:
    folder = call.argument(_FOLDER_POSITIONS.get(call.name, 2), "dir", surely=True)
    folders = folder.texts() if folder else []
    if folder is None or folder.may_be_none:
        folders.append(Text.root("<tmp>").tagged(folder.via if folder else ()))
    return [Text.join([each, "/", Text.unknown()]) for each in folders]


@on_call(*_FOLDER_POSITIONS)
def created(call: Call) -> Iterator[Found]:
    yield from write(_paths(call))


@result_of(*_FOLDER_POSITIONS, "tempfile.mktemp")
def made(call: Call) -> list[Text | Value]:
    paths = _paths(call)
    if call.name.endswith(("mkdtemp", "mktemp")):
        return [*paths]
    if call.name.endswith("mkstemp"):
        return [call.sequence(call.outside("os.open()"), path) for path in paths]
    return [call.outside(call.name + "()").assigning("name", *paths)]


@result_of(
    "tempfile.TemporaryDirectory().__enter__", "aiofiles.tempfile.TemporaryDirectory().__enter__"
)
def entered(call: Call) -> list[Value]:
    return [call.receiver.attribute("name")]
