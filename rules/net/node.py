"""Node's `listen`, which every framework's application has."""

from collections.abc import Iterator

from portlint.api import Call, Found, Undecided, on_method

from .destinations import listener
from .listeners import addresses


@on_method("listen")
def listening(call: Call) -> Iterator[Found | Undecided]:
    given = call.argument(0)
    if not given:
        return
    host = given.get("host") if given.is_mapping else call.argument(1)
    host = None if host and host.definitions() else host
    is_nodes = "node:net.Server().listen" in call.callee.names()
    if is_nodes:
        port = given.get("port") or given
        yield from listener(port)
        yield Undecided([option for option in port.options() if option.is_unknown])
    if (is_fastify := _is_fastify(call)) or is_nodes:
        yield from addresses(host, "localhost" if is_fastify else "::")


def _is_fastify(listen: Call) -> bool:
    """It listens on loopback by default, also under Nest."""
    makers = list(listen.receiver.calls())
    adapters = (each for maker in makers for each in maker.positional[1:2])
    names = [*(m.spelling for m in makers), *(name for each in adapters for name in each.names())]
    return any("fastify" in each.lower() for each in names)
