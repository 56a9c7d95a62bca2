"""The servers that a dnspython resolver is told to ask."""

from collections.abc import Iterator

from portlint.api import Call, Found, on_call

from ..net.destinations import destinations

_RESOLVERS = [
    f"dns.{module}.{maker}()"
    for module in ("resolver", "asyncresolver")
    for maker in ("Resolver", "get_default_resolver")
]
_QUESTIONS = ("resolve", "query", "resolve_name", "resolve_address", "canonical_name")


@on_call(*(f"{resolver}.{question}" for resolver in _RESOLVERS for question in _QUESTIONS))
def nameservers(call: Call) -> Iterator[Found]:
    """No hook sees an attribute being assigned, so it is read when the resolver is used."""
    servers = call.receiver.assigned("nameservers")
    for server in servers.elements().options() if servers else ():
        if not any(name.startswith("dns.nameserver.") for name in server.names()):
            for text in server.texts():
                origin = text.pieces[0].origin if text.literal else None
                for found in destinations(text):
                    yield found._replace(contact="connects", at=origin.site if origin else None)
