"""Nuxt's `runtimeConfig`, each of whose settings a variable overrides when the server starts."""

import re
from collections.abc import Iterator

from portlint.api import Found, Mapping, Text, Value, on_mapping

from ..env import reads

_WORD_BREAK = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-.]")


@on_mapping("runtimeConfig")
def runtime_config(mapping: Mapping) -> Iterator[Found]:
    settings = mapping.value.get("runtimeConfig")
    if settings and re.search(r"(?:^|/)nuxt\.config\.\w+$", mapping.site.file):
        yield from _variables("NUXT", settings)


def _variables(prefix: str, settings: Value) -> Iterator[Found]:
    for key, value in settings.entries():
        for text in (each for each in key.texts() if each.literal):
            name = f"{prefix}_{_WORD_BREAK.sub('_', text.pattern).upper()}"
            origin = text.pieces[0].origin
            if value.is_mapping:
                yield from _variables(name, value)
            else:
                yield from reads.read([Text.of(name)], default=value, at=origin and origin.site)
