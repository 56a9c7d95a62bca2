"""Sockets that are files, paths in URLs, and open files' names."""

import re
from collections.abc import Iterator

from portlint.api import (
    Attribute,
    Call,
    Found,
    Text,
    attribute_of,
    on_call,
)

from .writes import paths_in, without_file_scheme, write

_HANDLERS = (
    "logging.FileHandler",
    *(f"logging.handlers.{kind}FileHandler" for kind in ("Rotating", "TimedRotating", "Watched")),
)


@on_call("socket.socket().bind")
def unix_socket(call: Call) -> Iterator[Found]:
    families = (maker.argument(0, "family", surely=True) for maker in call.receiver.calls())
    is_unix = any(family and "socket.AF_UNIX" in family.names() for family in families)
    address = call.argument(0)
    for option in address.options() if address else ():
        if option.is_text or (is_unix and not option.is_sequence):
            # A name that starts with a null byte, which text holds as U+FFFD, is not on disk.
            yield from write(p for p in option.texts() if not p.skeleton.startswith("\ufffd"))


@attribute_of("urllib.parse.urlparse().path", "urllib.parse.urlsplit().path")
def path_of_url(attribute: Attribute) -> list[Text] | None:
    """Code that takes a path or a `file:` URL gets the path so."""
    given = (call.argument(0, "url") for call in attribute.base.calls())
    return [_local_path(text) for each in given if each for text in each.texts()] or None


def _local_path(url: Text) -> Text:
    path = without_file_scheme(url)
    is_local = "/" in path.skeleton and not re.search("[:?#]", path.skeleton)
    return path if is_local else Text.unknown(url.via)


@attribute_of("open().name", *(f"{handler}().baseFilename" for handler in _HANDLERS))
def name_of_file(attribute: Attribute) -> list[Text] | None:
    given = (call.argument(0, "file", "filename") for call in attribute.base.calls())
    return [path for each in given if each for path in paths_in(each)] or None
