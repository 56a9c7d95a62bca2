"""Hides the values in a deployment file, before a report quotes it."""

import re
from collections.abc import Callable, Collection

from portlint.deployment.names import kind_of
from portlint.model.deployment import Deployment

_WORD = r"([\"'${]*)([\w./]+(?:-+[\w./]+)*)([\"'}:=]?)|\S"
_KEY = r"(?:(?:ENV|CMD|ENTRYPOINT|export)(?= )|(?:[a-z][\w-]*|Exec\w+|Environment)(?= *[:=]) *.)"

# These instructions take only names and paths.
_WITHOUT_VALUES = re.compile(r"(?i)\s*(?:VOLUME|WORKDIR|EXPOSE|USER|COPY(?!.*<<))\s")
# On a line that could not be read: its first key, other names, and punctuation.
_STRUCTURE = re.compile(
    r"^[\s-]*[A-Za-z_][\w.-]{,30}:(?= |$)"
    r"|(?<!\S)(?:[A-Z][A-Z\d_]*=(?=[^\s=])|(?:if|then|else|fi|for|do|done|case|esac)\b)"
    r"""|(?<!\S)[\[{("'$<>|&]+|[\]})"',;:\\]+(?!\S)"""
)

_Source = Callable[[str], str | None]


def without_values(source: _Source, deployment: Deployment | None) -> _Source:
    """Any value may be a credential, so only keys and what the report says anyway are left.

    A mask is as long as what it hides.
    """

    def masked(path: str) -> str | None:
        text = source(path)
        if text and deployment and path in deployment.files:
            return _masked(path, text, deployment)
        return text

    return masked


def _masked(path: str, text: str, deployment: Deployment) -> str:
    named = [(v.name, v.site) for each in deployment.services for v in each.variables]
    named += ((v.name, v.site) for each in deployment.samples for v in each.variables)
    named += ((f.value, f.site) for each in deployment.services for f in each.startup)
    shown = {name.removeprefix("./") for name, _ in named}
    keyed = {site.line for _, site in named if site.file == path}
    directives = {
        c.site.line: c.site.column - 1 for c in deployment.comments if c.site.file == path
    }
    broken = {each.site.line for each in deployment.unreadable if each.site.file == path}
    parts = re.split(r"(\r\n?|\n)", text)
    for number, line in enumerate(parts[::2], 1):
        end = directives.get(number, len(line))
        masked = _line(line[:end], shown, number in keyed)
        if number in broken:
            masked = _with_structure(line[:end], masked, kind_of(path) == "dockerfile")
        parts[2 * number - 2] = masked + line[end:]
    return "".join(parts)


def _line(line: str, shown: Collection[str], is_keyed: bool) -> str:
    def mask(word: re.Match[str]) -> str:
        is_shown = word[2] and word[2].removeprefix("./") in shown
        return word[0] if is_shown else "*" * len(word[0])

    lead = re.match(rf"[\s#-]*{_KEY}?" if is_keyed else r"\s*", line)
    start = lead.end() if lead else 0
    return line[:start] + re.sub(_WORD, mask, line[start:])


def _with_structure(line: str, masked: str, is_dockerfile: bool) -> str:
    """Whoever is to repair a line must see its shape."""
    if is_dockerfile and _WITHOUT_VALUES.match(line):
        return line
    instruction = re.finditer(r"^\s*[A-Z]{2,11}(?= )", line if is_dockerfile else "")
    for match in (*instruction, *_STRUCTURE.finditer(line)):
        masked = masked[: match.start()] + match[0] + masked[match.end() :]
    return masked
