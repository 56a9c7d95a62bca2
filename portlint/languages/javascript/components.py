"""The code in a Vue, Svelte or Astro component, with the markup around it blanked."""

import re

from portlint.ir.outline import SourceError
from portlint.languages.javascript.repairs import blank

_PARTS = re.compile(
    rb"""
      \A\s*---\n(?P<front_matter>.*?)^---
    | <!--.*?-->
    | <svelte:head>.*?</svelte:head>
    | (?:^|(?<=>))[ \t]*<script(?P<attributes>(?:\s(?:"[^"]*"|'[^']*'|`[^`]*`|[^>"'`])*)?)(?<!/)>
      (?P<script>.*?)(?P<end></script\s*>|\Z)
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_ATTRIBUTE = rb"""\s%s\s*=\s*["']?(?:text/|application/)?([\w+]+)"""
_SCRIPTS = (b"js", b"jsx", b"ts", b"tsx", b"javascript", b"typescript", b"module")
_IN_BRACES = re.compile(rb"\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}")
_VARIABLE = re.compile(rb"\b(?:process|import\.meta)\.env\.\w+(?=[^\n])")


def scripts_of(component: bytes) -> bytes:
    """Blanks all but the scripts, and any `process.env.NAME` inside the markup's `{…}`."""
    code, markup = bytearray(blank(component)), bytearray(component)
    for part in _PARTS.finditer(component):
        if not part[0].startswith(b"<svelte:head>"):
            markup[part.start() : part.end()] = blank(part[0])
        if part["front_matter"] or (part["script"] and _is_code(component, part)):
            start, end = part.span("script" if part["script"] else "front_matter")
            code[start : end + 1] = component[start:end] + b";"
    for expression in _IN_BRACES.finditer(markup):
        for variable in _VARIABLE.finditer(component, *expression.span()):
            code[variable.start() : variable.end() + 1] = variable[0] + b";"
    return bytes(code)


def _is_code(component: bytes, script: re.Match[bytes]) -> bool:
    """Whether the `<script>` holds code, rather than data such as JSON-LD."""
    language, kind = (
        re.search(_ATTRIBUTE % key, script["attributes"]) for key in (b"lang", b"type")
    )
    line = component.count(b"\n", 0, script.start()) + 1
    if not script["end"]:
        raise SourceError("this `<script>` is never closed", line)
    if language and language[1] not in _SCRIPTS:
        raise SourceError(f"portlint cannot read a script in `{language[1].decode()}`", line)
    return not kind or kind[1] in _SCRIPTS
