"""The addresses on which the code listens."""

from collections.abc import Iterator

from portlint.api import Found, Value


def addresses(host: Value | None, default: str) -> Iterator[Found]:
    """A variable is `${NAME}`, and any other unknown `*`."""
    if host is None or host.may_be_none:
        yield Found("listens", "net.port", default)
    for text in host.texts() if host else ():
        first = next(iter(text.filled), None)
        is_variable = first and first.kind == "env"
        value = f"${{{first.text}}}" if first and is_variable else text.literal or "*"
        yield Found("listens", "net.port", value)
