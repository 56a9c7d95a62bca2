"""Keeps passwords and tokens out of every output.

Masks are as long as what they hide, so columns in a redacted line still hold.
"""

import re
from collections.abc import Iterable, Iterator

_SECRET_NAME = re.compile(
    r"SECRET|PASSW|PASSPHRASE|TOKEN(?!S|IZ)|CREDENTIAL|APIKEY"
    r"|(?:^|[_.-])(?:KEY|PASS|PWD|SALT|DSN|AUTH|PAT|SIG|SIGNATURE)(?:$|[_.-])",
    re.IGNORECASE,
)

_URL_TAIL = re.compile(r"://([^\s\"`]+)")
# A password may hold a raw `/` or `@`, so the login runs to the last `@` that it can reach.
_LOGIN = re.compile(r"[^/:@']*:(?!\d*/).*(?=@)|[^/?#']*(?=@)")
_PARAMETER = re.compile(r"(?<![\w.-])([\w.-]+)=([^&;\s\"'`]+)")
_SEGMENT = re.compile(r"(?<=[/=])[\w:%+-]{20,}")
_CONNECTION_PASSWORD = re.compile(r"\b(?:password|pwd|accountkey)=([^&;\s\"'`]+)", re.IGNORECASE)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]+\d{0,2}|\d{1,4}|[_:-])++")

_Span = tuple[int, int]


def looks_secret(name: str) -> bool:
    """Whether a variable or parameter of this name is likely to hold a credential."""
    return _SECRET_NAME.search(name) is not None


def redact_default(name: str, default: str | None) -> str | None:
    """A variable's fallback as it may be shown."""
    if default is None:
        return None
    return "*" if looks_secret(name) else redact_urls(default)


def redact_urls(text: str) -> str:
    """`text` with the logins and tokens of its URLs masked."""
    return _mask(text, _url_secrets(text)) if "://" in text else text


def _url_secrets(text: str) -> Iterator[_Span]:
    for url in _URL_TAIL.finditer(text):
        start, end = url.span(1)
        if login := _LOGIN.match(text, start, end):
            yield login.span()
        for parameter in _PARAMETER.finditer(text, start, end):
            if looks_secret(parameter[1]):
                yield parameter.span(2)
        for segment in _SEGMENT.finditer(text, start + 1, end):
            if not _WORDS.fullmatch(segment[0]):
                yield segment.span()


def _mask(text: str, spans: Iterable[_Span]) -> str:
    chars = list(text)
    for start, end in spans:
        chars[start:end] = (char if char in "\r\n" else "*" for char in text[start:end])
    return "".join(chars)
