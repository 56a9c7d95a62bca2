"""Files that are opened for the program, sockets that are files, and open files' names."""

import re
from collections.abc import Iterator

from portlint.api import (
    Attribute,
    Call,
    Found,
    Text,
    Undecided,
    Value,
    attribute_of,
    on_call,
    on_method,
)

from .writes import may_write, paths_in, write

_HANDLERS = (
    "logging.FileHandler",
    *(f"logging.handlers.{kind}FileHandler" for kind in ("Rotating", "TimedRotating", "Watched")),
)
_HAVE_SAVERS = ("PIL", "openpyxl", "docx", "pptx", "qrcode", "gtts", "keras", "flask_wtf", "flask")
_LIKE_A_PATH = re.compile(r"[^:]*(?:/[^:]*|\.[a-z]\w{1,4})")


@on_call("argparse.FileType", "click.File", "click.types.File")
def file_option(call: Call) -> Iterator[Found]:
    """The user names the file, or else the option's default does."""
    mode = call.argument(0, "mode", surely=True)
    if mode is None or not may_write(mode):
        return
    options = (use.call for use in call.uses() if use.kind == "argument" and use.call)
    defaults = filter(None, (each.argument(None, "default", surely=True) for each in options))
    yield from write([Text.unknown(), *(p for each in defaults for p in paths_in(each))], mode=mode)


@on_method("save", packages=_HAVE_SAVERS, given=(1, 2))
def saved(call: Call) -> Iterator[Found | Undecided]:
    """An image, a workbook or an upload whose type is not known, given what is clearly a path."""
    if not call.positional or not all("".join(v.literals()).isupper() for v in call.positional[1:]):
        return
    yield from _if_clearly_a_path(call.positional[0])


@on_method("to_json", "to_html", "to_xml", packages=("pandas",), given=(1,))
def exported(call: Call) -> Iterator[Found | Undecided]:
    """A data frame whose type is not known. Many other objects have methods of these names."""
    if call.positional:
        yield from _if_clearly_a_path(call.positional[0])


def _if_clearly_a_path(target: Value) -> Iterator[Found | Undecided]:
    yield from write(p for p in paths_in(target) if p.is_path or _LIKE_A_PATH.fullmatch(p.skeleton))
    if target.is_unknown:
        yield Undecided([target])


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
    path = url.cut(len("file://")) if url.skeleton.startswith("file://") else url
    is_local = "/" in path.skeleton and not re.search("[:?#]", path.skeleton)
    return path if is_local else Text.unknown(url.via)


@attribute_of("open().name", *(f"{handler}().baseFilename" for handler in _HANDLERS))
def name_of_file(attribute: Attribute) -> list[Text] | None:
    given = (call.argument(0, "file", "filename") for call in attribute.base.calls())
    return [path for each in given if each for path in paths_in(each)] or None
