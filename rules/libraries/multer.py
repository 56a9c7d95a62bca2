"""Where multer's disk storage keeps uploads."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, on_call

from ..fs.writes import paths_in, write


@on_call("npm:multer.diskStorage")
def disk_storage(call: Call) -> Iterator[Found]:
    options = call.argument(0)
    folder = options and options.get("destination")
    if folder and folder.definitions():
        folder = folder.called(Text.unknown(), Text.unknown())
    yield from write(paths_in(folder) if folder else [Text.root("<tmp>")], "folder")
