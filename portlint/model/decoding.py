"""Decodes the text files that people write for portlint: contracts, settings, env files, cards."""

import json

from portlint.model.errors import PortlintError


def decode_text(content: bytes, shown: str) -> str:
    """UTF-8 or UTF-16, with or without a BOM. Errors name the file as `shown`."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PortlintError(f"{shown}:{line}: not UTF-8; save the file as UTF-8") from None


def encode_like(original: bytes, text: str) -> bytes:
    """In the encoding that `decode_text` found in the original."""
    encoding: str = json.detect_encoding(original)
    if encoding in ("utf-16", "utf-32"):  # these codecs would write this machine's byte order
        text, encoding = f"\ufeff{text}", f"{encoding}-{'le' if original[0] == 0xFF else 'be'}"
    return text.encode(encoding, "backslashreplace")
