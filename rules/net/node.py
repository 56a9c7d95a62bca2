"""Node's `listen`, which every framework's application has."""

from collections.abc import Iterator

from portlint.api import Call, Found, Undecided, on_method

from .destinations import listener


@on_method("listen")
def listening(call: Call) -> Iterator[Found | Undecided]:
    given = call.argument(0)
    if given and "node:net.Server().listen" in call.callee.names():
        port = given.get("port") or given
        yield from listener(port)
        yield Undecided([option for option in port.options() if option.is_unknown])
