"""The INI dialects of systemd, supervisord and uWSGI. configparser drops repeats and positions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from portlint.deployment.document import Document, ParseError
from portlint.model.records import Site

_LINE = r"[ \t]*(?:[#;].*|\[(?P<section>.*)\].*|(?P<key>[^=\s][^=\n]*)(?:=(?P<value>{}))?)?(?:\n|$)"
_CONTINUED = re.compile(_LINE.format(r"(?:.*\\[ \t]*\n)*.*"))
_INDENTED = re.compile(_LINE.format(r".*(?:\n[ \t]+(?![\[#;\s]|[a-z_]+ *=).*)*"))


class Setting(NamedTuple):
    section: str
    key: str
    value: str
    site: Site


def parse(document: Document, *, indents_continue: bool = False) -> Iterator[Setting]:
    """Raises ParseError."""
    section = None
    for line in (_INDENTED if indents_continue else _CONTINUED).finditer(document.text):
        if line["section"] is not None:
            section = line["section"].strip()
        elif line["key"]:
            site = document.site(line.start("key"), max(line.end("key"), line.end("value")))
            if section is None:
                raise ParseError(site, "a setting stands before any `[section]`")
            if line["value"] is None and " " in line["key"].strip():
                raise ParseError(site, "this line is not `key=value`")
            value = re.sub(r"\\?[ \t]*\n\s*", " ", line["value"] or "")
            value = re.sub(r"\s[;#].*", "", value) if indents_continue else value
            yield Setting(section, line["key"].strip(), value.strip(), site)
