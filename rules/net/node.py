"""Node's `listen`, which every framework's application has."""

from collections.abc import Iterator

from portlint.api import Call, Found, Undecided, on_method

from .destinations import listener
from .listeners import addresses


@on_method("listen")
def listening(call: Call) -> Iterator[Found | Undecided]:
    given = call.argument(0)
    if given and "node:net.Server().listen" in call.callee.names():
        port = given.get("port") or given
        yield from listener(port)
        host = given.get("host") if given.is_mapping else call.argument(1)
        yield from addresses(host, "::") if host and not host.definitions() else ()
        yield Undecided([option for option in port.options() if option.is_unknown])
    elif given and given.is_mapping and any("npm:fastify" in n for n in call.receiver.names()):
        yield from addresses(given.get("host"), "localhost")
