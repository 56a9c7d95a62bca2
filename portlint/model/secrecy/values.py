"""Masks the credentials in defaults, URLs and connection strings."""

import re
from collections.abc import Iterable, Iterator

from portlint.model.secrecy.names import looks_secret

Span = tuple[int, int]

_AFTER_SCHEME = re.compile(r"://([^\s\"`]+)")
# People leave `/` and `@` unescaped in passwords, so `user:` runs to the last `@`, unless a port
# and a path follow the colon.
_LOGIN = re.compile(r"[^/:@'\[]*:(?!\d+/).*(?=@)|[^/?#']*(?=@)")
_BARE_LOGIN = re.compile(
    r"(?<![^\s\"'`=,;(])(?!(?:mailto|sips?|xmpp|acct|npm|jsr|pkg):)[\w.+%-]*+:(?!//)"
    r"[^\s\"'`]{1,200}(?=@(?!sha\d+:)[\w\[{$])"
)
_PARAMETER = re.compile(r"(?<![\w.-])([\w.-]++)=")
_VALUE = re.compile(r"[^&;\s\"'`]+")
# Webhooks carry their token in the path: a long segment that does not read as words.
_LONG_SEGMENT = re.compile(r"(?<=[/=])[\w:%+-]{20,}")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}|[A-Z]{2,10}|v?\d{1,4})(?:[_:-]+|(?=[A-Z][a-z])|$))++")


def redact_default(name: str, default: str | None) -> str | None:
    """A variable's fallback as it may be shown."""
    if default is None:
        return None
    if looks_secret(name, default):
        return "*"
    return mask(redact_urls(default), secret_parameters(default))


def redact_urls(text: str) -> str:
    """`text` with the logins and tokens of its URLs masked."""
    return mask(text, url_secrets(text)) if "://" in text or "@" in text else text


def url_secrets(text: str) -> Iterator[Span]:
    """Where the URLs in `text` hold a login or a token. A login needs no scheme before it."""
    if "@" in text:
        yield from (login.span() for login in _BARE_LOGIN.finditer(text))
    for url in _AFTER_SCHEME.finditer(text):
        start, end = url.span(1)
        if login := _LOGIN.match(text, start, end):
            yield login.span()
        for first, last in secret_parameters(url[1]):
            yield start + first, start + last
        for segment in _LONG_SEGMENT.finditer(text, start + 1, end):
            if not _WORDS.fullmatch(segment[0]):
                yield segment.span()


def secret_parameters(text: str) -> Iterator[Span]:
    """Where a query or connection string gives the value of `token=`, `password=` and the like."""
    position = 0
    while parameter := _PARAMETER.search(text, position):
        name, position = parameter[1], parameter.end()
        if (value := _VALUE.match(text, position)) and looks_secret(name, value[0]):
            yield value.span()
            position = value.end()


def mask(text: str, spans: Iterable[Span]) -> str:
    """`text` with a star for each character in the spans, line ends excepted."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        start = max(start, done)
        if start < end:
            pieces += text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])
            done = end
    return "".join(pieces) + text[done:]
