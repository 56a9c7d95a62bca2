"""The files that pino logs to."""

from collections.abc import Iterator

from portlint.api import Call, Found, Value, on_call

from ..fs.writes import paths_in, write


@on_call("npm:pino.destination", "npm:pino.pino.destination")
def destination(call: Call) -> Iterator[Found]:
    for given in call.positional[0].options() if call.positional else ():
        target = given.get("dest") if given.is_mapping else given
        yield from write(paths_in(target)) if target else ()


@on_call("npm:pino", "npm:pino.pino", "npm:pino.transport", "npm:pino.pino.transport")
def transport(call: Call) -> Iterator[Found]:
    given = call.argument(0)
    if given and not call.name.endswith("transport"):
        given = given.get("transport")
    listed = given and given.get("targets")
    for target in filter(None, [given, listed and listed.flattened()]):
        yield from _files(target)


def _files(target: Value) -> Iterator[Found]:
    """`pino/file` and pino-pretty take a path or a descriptor under this name."""
    options = target.get("options")
    path = options and options.get("destination")
    yield from write(paths_in(path)) if path else ()
