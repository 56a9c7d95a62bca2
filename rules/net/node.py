"""Node's `listen`, which every framework's application has."""

from collections.abc import Iterator

from portlint.api import Call, Found, on_method

from .destinations import listener


@on_method("listen")
def listening(call: Call) -> Iterator[Found]:
    given = call.argument(0)
    if given and "node:net.Server().listen" in call.callee.names():
        yield from listener(given.get("port") or given)
