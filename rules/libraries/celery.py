"""Celery: a folder of results that is assigned as `app.conf.result_backend`.

The other ways of giving Celery a setting are rows in `queues.toml`.
"""

from collections.abc import Iterator

from portlint.api import Found, Literal, on_text

from ..fs.writes import write


@on_text("file:///", "file://localhost/")
def result_folder(literal: Literal) -> Iterator[Found]:
    for use in literal.uses():
        if (use.kind, use.name) == ("entry", "result_backend") and use.holder.endswith(".conf"):
            # An assigned item looks the same from here, and the rows have reported that.
            items = literal.project.keyed("result_backend")
            if not any(literal.written in item.value.literals() for item in items):
                yield from write(literal.texts(), "folder")
