"""Tells ordinary words and numbers from text that may be a token."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Letters and digits mix freely in a password, so they count as a word only in these forms.
_NUMBERED = (
    r"(?i:[a-z]{1,3}|oauth|sqlite|python|psycopg|jinja|urllib|boto|base|float|uint|latin|argon"
    r"|bcrypt|pbkdf|http|inet|tlsv|cuda|llama|qwen|gemma|node|worker|mongo|redis|kafka)\d{1,7}"
)
_QUANTITY = r"\d{1,13}[A-Za-z]{0,3}|\d{1,5}x\d{1,5}"
_CAMEL_CASE = r"[a-z]?(?:[A-Z]?[a-z]{2,24}+(?![a-z])|[A-Z]{2,20}(?![A-Za-z][A-Z]|[a-z]))++"
_PLAIN = re.compile(rf".{{1,3}}|[a-z]\d\d?[a-z]|{_NUMBERED}|{_QUANTITY}|{_CAMEL_CASE}")
_UNPRONOUNCEABLE = re.compile(r"(?i)[^aeiouy\d]{7}")
_RUN = re.compile(r"[A-Za-z0-9]+")
_JOINED_RUNS = re.compile(r"[\w+-]+")


def possible_tokens(text: str) -> Iterator[Span]:
    """Where `text` has something other than words and numbers: all of `sk-live-a1B2c3`."""
    for joined in _JOINED_RUNS.finditer(text):
        if not all(map(_is_word, _RUN.findall(joined[0]))):
            yield joined.span()


def is_plain(text: str) -> bool:
    """Whether `text` holds only words, numbers and what separates them."""
    return not any(possible_tokens(text))


def _is_word(run: str) -> bool:
    return _PLAIN.fullmatch(run) is not None and not _UNPRONOUNCEABLE.search(run)
