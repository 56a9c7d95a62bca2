"""numba, which keeps compiled code beside its source."""

from collections.abc import Iterator
from posixpath import dirname

from portlint.api import Call, Found, Text, on_call

from ..env.families import looked_at
from ..fs.writes import write


@on_call(*(f"numba.{name}" for name in ("jit", "njit", "vectorize", "guvectorize", "cfunc")))
def compiled(call: Call) -> Iterator[Found]:
    cache = call.argument(None, "cache", surely=True)
    if cache and (any(cache.constants()) or not cache.is_known):
        folder = Text.join([Text.root("."), "/", dirname(call.site.file), "/__pycache__"])
        yield from write([folder], "folder")
    yield from looked_at("NUMBA_*")
