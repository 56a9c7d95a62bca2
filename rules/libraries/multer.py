"""Where multer's disk storage and express-fileupload keep uploads."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, on_call, on_method

from ..fs.writes import paths_in, write


@on_call("npm:multer.diskStorage")
def disk_storage(call: Call) -> Iterator[Found]:
    options = call.argument(0)
    folder = options and options.get("destination")
    if folder and folder.definitions():
        folder = folder.called(Text.unknown(), Text.unknown())
    yield from write(paths_in(folder) if folder else [Text.root("<tmp>")], "folder")


@on_method("mv", packages=("express-fileupload",), given=(1, 2))
def moved_upload(call: Call) -> Iterator[Found]:
    """The file comes from a request, so its type is not known. shelljs's `mv` takes two paths."""
    if call.positional and not any(each.is_text for each in call.positional[1:]):
        yield from write(paths_in(call.positional[0]))
