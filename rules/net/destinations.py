"""What a connecting call's argument says about where it connects."""

import re
from collections.abc import Iterator

from portlint.api import ENDLESS, HOLE, Call, Found, Text, Value

from .addresses import hosts_in, name_of, named_host, urls_in

_A_HOST = (
    r"(?:^|[,;=|\t])(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|cloud|local|internal|svc|lan|de|uk|fr|eu)"
    r"(?::\d+)?(?:$|[,;|\t\n])"
    r"|^\d+(?:\.\d+){3}\b|(?:^|\")[\w+]+://\w"
)
_SEVERAL_WORDS = re.compile(r"(?:^|[\s,])[^\W\d]+\s+[^\s,]")
"""A plain word with a space after it. In a list of hosts, each has a dot, a port or a comma."""
_IN_PROCESS = ("ASGITransport()", "WSGITransport()", "MockTransport()")
_ADDRESSES_ITSELF = ("Request()", "PreparedRequest()", ".prepare()", ".build_request()")
"""Objects that were given their destination when they were made."""


def connections(target: Value, *, urls_only: bool = False) -> Iterator[Found]:
    for option in target.options():
        if not any(name.endswith(_ADDRESSES_ITSELF) for name in option.names()):
            for text in () if option.is_number or option.definitions() else option.texts():
                yield from destinations(text, urls_only=urls_only)


def is_in_process(client: Call) -> bool:
    """Whether the client is made to call an application directly, with no network."""
    transport = client.argument(None, "transport", surely=True)
    return transport is not None and all(
        "".join(option.names()).endswith(_IN_PROCESS) for option in transport.options()
    )


def named_connections(target: Value) -> Iterator[Found]:
    """For a value that is a host, but that nothing here is known to connect to."""
    return (found for found in connections(target) if found.rule == "net.literal")


def destinations(text: Text, *, urls_only: bool = False) -> Iterator[Found]:
    urls = [url for url in urls_in(text) if url.start == 0 or not text.skeleton.startswith(HOLE)]
    if urls:
        hosts = [host for url in urls if url.is_network for host in hosts_in(url.authority)]
    elif text.skeleton.startswith(HOLE) and (urls_only or "/" in text.skeleton):
        hosts = [text.cut(0, 1)]
    else:
        is_local = urls_only or "/" in text.skeleton or text.skeleton.startswith("unix:")
        hosts = [] if is_local or _SEVERAL_WORDS.search(text.skeleton) else list(hosts_in(text))
    for host in hosts:
        name, first = name_of(host), next(iter(host.filled), None)
        if name and name != "*":
            yield named_host(host, name, "connects")._replace(
                port=urls[0].port if len(urls) == 1 else 0
            )
        elif name and first and first.kind != "root":
            value = f"${{{first.text}}}" if first.kind == "env" else "*"
            yield Found(
                "hosts",
                "net.dynamic",
                value,
                [host],
                reach=ENDLESS if value == "*" else 2,
                resembles=_A_HOST,
            )


def listener(port: Value) -> Iterator[Found]:
    """`port` may also be `host:port`. Port 0 asks the system for a free one."""
    texts = port.texts()
    is_settable = any(each.filled[-1].kind == "env" for each in texts if each.filled)
    for text in texts:
        number = text.cut(text.skeleton.rfind(":") + 1)
        if number.literal and number.literal.isdecimal() and number.literal.strip("0"):
            found = Found("hosts", "net.port", number.literal, [number])
            yield found._replace(traits=("fallback",)) if is_settable else found
