"""The INI dialects of systemd, supervisord and uWSGI. configparser drops repeats and positions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portlint.deployment.document import Document, ParseError
from portlint.model.records import Site

_COMMENT = r"[ \t]*[#;].*"
_LINE = _COMMENT + r"|[ \t]*(?:\[(?P<section>.*)\].*|(?P<key>{key})(?:{equals}(?P<value>{value}))?)"
# systemd continues a line after a backslash, and skips the comments among such lines.
_CONTINUED = _LINE.format(
    key=r"[^=\s][^=\n]*", equals="=", value=rf"(?:.*\\\n(?:{_COMMENT}\n)*)*.*"
)
# supervisord continues it with each line that is indented further than the key.
_INDENTED = r"(?=(?P<indent>[ \t]*))(?:{})".format(
    _LINE.format(
        key=r"[^=:\s][^=:\n]*",
        equals="[=:]",
        value=rf".*(?:(?:\n(?:{_COMMENT}|[ \t]*))*\n(?P=indent)[ \t]+[^#;\s].*)*",
    )
)


class Setting(NamedTuple):
    section: str
    key: str
    value: str
    site: Site


def parse(document: Document, *, indents_continue: bool = False) -> Iterator[Setting]:
    """Raises ParseError."""
    section = None
    for line in re.finditer(_INDENTED if indents_continue else _CONTINUED, document.text):
        if line["section"] is not None:
            section = line["section"].strip()
        elif line["key"]:
            site = document.site(line.start("key"), max(line.end("key"), line.end("value")))
            if section is None:
                raise ParseError(site, "a setting stands before any `[section]`")
            if line["value"] is None and " " in line["key"].strip():
                raise ParseError(site, "this line is not `key=value`")
            comment = r"\s[;#].*" if indents_continue else rf"\n{_COMMENT}"
            value = re.sub(r"\\?[ \t]*\n\s*", " ", re.sub(comment, "", line["value"] or ""))
            yield Setting(section, line["key"].strip(), value.strip(), site)
