"""Node libraries that are given a file's folder and its name apart."""

from collections.abc import Iterator

from portlint.api import Call, Found, Text, Value, on_call

from ..fs.writes import paths_in, write


@on_call(
    "npm:winston.transports.File",
    "npm:winston.transports.DailyRotateFile",
    "npm:winston-daily-rotate-file",
)
def winston(call: Call) -> Iterator[Found]:
    """`dirname` takes the place of the file name's own folder."""
    for options in call.positional[0].options() if call.positional else ():
        folder, name = options.get("dirname"), options.get("filename")
        if not options.is_mapping:
            yield from write([Text.unknown(options.via)])
            continue
        names = paths_in(name) if name else []
        bare = [each.cut(each.skeleton.rfind("/") + 1) for each in names]
        paths = _inside(folder, bare or [Text.of("winston.log")])
        if folder is None or folder.may_be_none:
            paths += names
        paths = paths if call.name.endswith(".File") else list(map(_dated, paths))
        yield from write(paths, by="rename" if options.get("maxsize") else "")


def _dated(path: Text) -> Text:
    """The date takes the place of `%DATE%`, or else follows the name."""
    before, mark, _ = path.skeleton.partition("%DATE%")
    return Text.join([path.cut(0, len(before)), "" if mark else ".", Text.unknown()])


@on_call("npm:connect-sqlite3()")
def sqlite_sessions(call: Call) -> Iterator[Found]:
    """`db` is a file's name, or an open database that has told its own."""
    options = call.argument(0)
    name = options and (options.get("db") or options.get("table"))
    if name is None or not name.calls():
        names = paths_in(name) if name else [Text.of("sessions")]
        folder = options and options.get("dir")
        yield from write(_inside(folder, names) or names, "database")


def _inside(folder: Value | None, names: list[Text]) -> list[Text]:
    folders = paths_in(folder) if folder else []
    return [Text.join([each, "/", name]) for each in folders for name in names]
