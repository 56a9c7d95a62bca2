"""From a file's bytes to the text of one unit."""

import io
import tokenize
from hashlib import blake2b
from typing import NamedTuple

from portlint.ir.frontend import Extent
from portlint.ir.outline import SourceError


class Snippet(NamedTuple):
    """Text that parses on its own."""

    lines: list[str]
    numbers: list[int]
    """The number that each line has in the file."""
    extent: Extent


def decode(data: bytes) -> str:
    """The text as Python reads it, with `\\n` line ends."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SourceError("the file is UTF-16, which Python cannot run; save it as UTF-8")
    if b"\0" in data:
        raise SourceError("the file holds a null byte", data.count(b"\n", 0, data.index(0)) + 1)
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        # The cookie's own line may hold bytes of the encoding that it names.
        head = (line.decode(errors="replace").encode() for line in io.BytesIO(data))
        encoding, _ = tokenize.detect_encoding(head.__next__)
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        reason = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding}"
        raise SourceError(reason, data.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise SourceError(str(error)) from None


def conflict_line(text: str) -> int | None:
    """Where an unresolved merge conflict begins."""
    start = f"\n{text}".find("\n<<<<<<< ")
    middle = text.find("\n=======\n", start) if start >= 0 else -1
    is_whole = middle >= 0 and text.find("\n>>>>>>> ", middle) >= 0
    return text.count("\n", 0, start) + 1 if is_whole else None


def snippet(lines: list[str], extent: Extent) -> Snippet:
    kept: list[str] = ["if 1:"] if extent.is_indented else []
    numbers = [extent.first_line] * len(kept)
    start = extent.first_line
    for first, last in [*extent.gaps, (extent.last_line + 1, 0)]:
        between = lines[start - 1 : first - 1]
        kept += between
        numbers += range(start, first)
        if last and any(map(str.strip, between)):  # The block may hold nothing else.
            left_out = lines[first - 1]
            kept.append(left_out[: len(left_out) - len(left_out.lstrip())] + "pass")
            numbers.append(first)
        start = last + 1
    return Snippet(kept, numbers, extent)


def fingerprint(lines: list[str], extent: Extent) -> bytes:
    """Of a unit's own lines and their places in it, so that a class outlasts its methods' edits."""
    digest = blake2b(bytes([extent.is_method, extent.is_indented]), digest_size=16)
    start = extent.first_line
    for first, last in [*extent.gaps, (extent.last_line + 1, 0)]:
        own = lines[start - 1 : first - 1]
        if any(line.lstrip()[:1] not in ("", "#") for line in own):
            text = "\n".join([f"\0{start - extent.first_line}", *own])
            digest.update(text.encode(errors="surrogatepass"))
        start = last + 1
    return digest.digest()
