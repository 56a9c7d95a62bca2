"""The project's own files that the code opens, which its image must therefore hold."""

from collections.abc import Iterator

from portlint.api import Call, Found, Value, on_call, on_method

from .spelling import spell


@on_call(
    *("open", "io.open", "codecs.open", "joblib.load", "torch.load", "pandas.read_csv"),
    *("node:fs.readFileSync", "node:fs.readFile", "node:fs/promises.readFile"),
)
def opened(call: Call) -> Iterator[Found]:
    mode = call.argument(1, "mode") if call.name.endswith("open") else None
    if (path := call.argument(0, "file")) and (
        not mode or mode.literals() in (["r"], ["rb"], ["rt"])
    ):
        yield from _reads(path)


@on_method("read_text", "read_bytes")
def read_whole(call: Call) -> Iterator[Found]:
    return _reads(call.receiver)


def _reads(path: Value) -> Iterator[Found]:
    """Only a path that is known where it is opened counts, so that no caller need be examined."""
    values = [spell(text) for text in path.texts()]
    if len(values) == 1 and values[0].startswith("./") and "*" not in values[0]:
        yield Found("reads", "fs.write", values[0][2:])
