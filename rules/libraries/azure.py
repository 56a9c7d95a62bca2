"""The host that an Azure connection string spells."""

import re
from collections.abc import Iterator

from portlint.api import Call, Found, Text, on_call

from ..net.destinations import destinations

_CLIENTS = {
    "storage.blob": ("blob", ["BlobService", "Container", "Blob"]),
    "storage.queue": ("queue", ["QueueService", "Queue"]),
    "storage.fileshare": ("file", ["ShareService", "Share", "ShareFile", "ShareDirectory"]),
    "data.tables": ("table", ["TableService", "Table"]),
    "servicebus": ("", ["ServiceBus"]),
    "eventhub": ("", ["EventHubProducer", "EventHubConsumer"]),
}
_SERVICES = {
    f"azure.{package}{manner}.{client}Client.from_connection_string": service
    for package, (service, clients) in _CLIENTS.items()
    for client in clients
    for manner in ("", ".aio")
}


@on_call(*_SERVICES)
def connected(call: Call) -> Iterator[Found]:
    given = call.argument(0, "conn_str")
    for text in (given and given.texts()) or [Text.unknown()]:
        for found in _hosts(text, _SERVICES[call.name]):
            yield found._replace(contact="connects")


def _hosts(text: Text, service: str) -> Iterator[Found]:
    """A string that is not in sight is taken to be for the public cloud."""
    if endpoint := _field(text, f"{service}Endpoint"):
        yield from destinations(_without_bus_scheme(endpoint))
    elif not service:
        yield Found("hosts", "net.literal", "*.servicebus.windows.net")
    elif _field(text, "UseDevelopmentStorage"):
        yield Found("hosts", "net.literal", "127.0.0.1", [text])
    else:
        account = _field(text, "AccountName")
        suffix = _field(text, "EndpointSuffix") or Text.of("core.windows.net")
        if suffix.literal:
            host = f"{(account and account.literal) or '*'}.{service}.{suffix.literal}"
            yield Found("hosts", "net.literal", host.lower(), [text])
        else:
            yield Found("hosts", "net.dynamic", "*", [text])


def _without_bus_scheme(endpoint: Text) -> Text:
    match = re.match("sb://([^/]+)", endpoint.skeleton)
    return endpoint.cut(*match.span(1)) if match else endpoint


def _field(text: Text, name: str) -> Text | None:
    match = re.search(rf"(?:^|;)\s*{name}=([^;]+)", text.skeleton, re.IGNORECASE)
    return text.cut(*match.span(1)) if match else None
