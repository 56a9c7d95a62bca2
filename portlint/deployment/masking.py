"""Hides the values in a deployment file, before a report quotes it."""

import re
from collections.abc import Callable

from portlint.model.deployment import Deployment

_WORD = re.compile(r"[\w./]+(?:-+[\w./]+)*|\S")
_KEY = re.compile(r"[\s#-]*(?:[A-Z]{3,10}(?= )|[a-z][\w-]*(?= *[:=])|Exec\w+(?==))")
_PUNCTUATION = frozenset("\"'$={}:[],#->")


def without_values(
    source: Callable[[str], str | None], deployment: Deployment | None
) -> Callable[[str], str | None]:
    """Any value may be a credential, so only keys and what the report says anyway are left.

    A mask is as long as what it hides.
    """
    if deployment is None:
        return source

    def masked(path: str) -> str | None:
        text = source(path)
        is_deployment = path in deployment.files or any(
            u.site.file == path for u in deployment.unreadable
        )
        if text is None or not is_deployment:
            return text
        holders = (*deployment.services, *deployment.samples)
        variables = [each for holder in holders for each in holder.variables]
        findings = [each for service in deployment.services for each in service.startup]
        shown = {*(v.name for v in variables), *(f.value.removeprefix("./") for f in findings)}
        keyed = {f.site.line for f in findings if f.site.file == path}
        keyed |= {v.site.line for v in variables if v.site.file == path}
        directives = {
            c.site.line: c.site.column - 1 for c in deployment.comments if c.site.file == path
        }
        parts = re.split(r"(\r\n?|\n)", text)
        for number, line in enumerate(parts[::2], 1):
            key = _KEY.match(line) if number in keyed else None
            start, end = key.end() if key else 0, directives.get(number, len(line))
            parts[2 * number - 2] = (
                line[:start] + _mask(line[start:end], shown) + line[max(start, end) :]
            )
        return "".join(parts)

    return masked


def _mask(text: str, shown: set[str]) -> str:
    """Punctuation stays only where it touches something that stays, or starts the text."""
    kept = [False] * len(text)
    for word in _WORD.finditer(text):
        if word[0].removeprefix("./") in shown:
            start, end = word.span()
            while start and text[start - 1] in _PUNCTUATION:
                start -= 1
            end += len(re.split(r"[^\"'}:=]", text[end : end + 1])[0])
            kept[start:end] = [True] * (end - start)
    lead = len(text) - len(text.lstrip(" \t#-:="))
    return "".join(c if kept[i] or i < lead or c.isspace() else "*" for i, c in enumerate(text))
