"""Recognises the names of credentials, and masks the credentials in URLs."""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

_SECRET_NAME = re.compile(
    r"SECRET|PASSW|PASSPHRASE|TOKEN(?!S|IZ)|CREDENTIAL|APIKEY"
    r"|(?:^|[_.-])(?:KEY|PASS|PWD|SALT|DSN|AUTH|PAT|SIG|SIGNATURE)(?:$|[_.-])",
    re.IGNORECASE,
)

_AFTER_SCHEME = re.compile(r"://([^\s\"`]+)")
# People leave `/` and `@` unescaped in passwords, so `user:` runs to the last `@`, unless a port
# and a path follow the colon.
_LOGIN = re.compile(r"[^/:@'\[]*:(?!\d+/).*(?=@)|[^/?#']*(?=@)")
_PARAMETER = re.compile(r"(?<![\w.-])([\w.-]++)=")
_VALUE = re.compile(r"[^&;\s\"'`]+")
# Webhooks carry their token in the path: a long segment that does not read as words.
_LONG_SEGMENT = re.compile(r"(?<=[/=])[\w:%+-]{20,}")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]{2,}|[A-Z]{2,10}|v?\d{1,4})(?:[_:-]+|(?=[A-Z][a-z])|$))++")


def looks_secret(name: str) -> bool:
    """Whether a variable or parameter of this name is likely to hold a credential."""
    return _SECRET_NAME.search(name) is not None


def redact_default(name: str, default: str | None) -> str | None:
    """A variable's fallback as it may be shown."""
    if default is None:
        return None
    return "*" if looks_secret(name) else mask(redact_urls(default), secret_parameters(default))


def redact_urls(text: str) -> str:
    """`text` with the logins and tokens of its URLs masked."""
    return mask(text, url_secrets(text)) if "://" in text else text


def url_secrets(text: str) -> Iterator[Span]:
    """Where the URLs in `text` hold a login or a token."""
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
        if (looks_secret(name) or name.endswith("Key")) and (value := _VALUE.match(text, position)):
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
