"""Methods with common names that save a file, on objects whose type is not known."""

import re
from collections.abc import Iterator

from portlint.api import Call, Found, Undecided, Value, on_method

from ..fs.writes import paths_in, write

_HAVE_SAVERS = ("PIL", "openpyxl", "docx", "pptx", "qrcode", "gtts", "keras", "flask_wtf", "flask")
_LIKE_A_PATH = re.compile(r"[^:]*(?:/[^:]*|\.[a-z]\w{1,4})")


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
