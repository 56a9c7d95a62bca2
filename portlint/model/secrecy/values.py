"""Masks whatever in a default, a literal or a URL is not recognisably harmless."""

import re
from collections.abc import Callable, Iterable, Iterator

from portlint.model.secrecy.names import FLAG, hides_default, looks_secret
from portlint.model.secrecy.words import Span, possible_tokens

_AFTER_SCHEME = re.compile(r"://([^\s\"`]+)")
# People leave `/` and `@` unescaped in passwords, so `user:` runs to the last `@`. Only what is
# clearly a host with a port, as in `example.org:8443/@scope`, is taken for no login.
_HOST_AND_PORT = r"(?:localhost|[\w-]+(?:\.[\w-]+)+):\d+/[^@]{0,500}(?<=/)@|\["
_LOGIN = re.compile(rf"(?!{_HOST_AND_PORT})[^/:']*:.*(?=@)|[^/?#']*(?=@)")
# Within one literal, a password may also hold spaces and quotes.
_LOGIN_IN_LITERAL = re.compile(rf"://((?!{_HOST_AND_PORT})[^/:\s]*:.{{0,500}})@")
_BARE_LOGIN = re.compile(
    r"(?<![^\s\"'`=,;(])(?!(?:mailto|sips?|xmpp|acct|npm|jsr|pkg):)[\w.+%-]*+:(?!//)"
    r"[^\s\"'`]{1,200}(?=@(?!sha\d+:)[\w\[{$])"
)
_ORACLE_LOGIN = re.compile(r"(?<![^\s:])\w+/[^\s/@]+(?=@[/A-Za-z][\w./-]*[:/])")
_HOST = re.compile(r"[^/?#]*")
# Whoever knows a webhook's path can post to it, even if the path reads as words.
_WEBHOOK_PATH = re.compile(r"(?i)hook[^/\s]{0,200}/(\S+)")

# A name and its value: `a=b`, `a:b`, `"a": "b"`, `a: b`, `--a b`, or two words, as in `Bearer b`.
_PAIR = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]++)"
    r"(?=(?P<link>\\?[\"']?[ \t]*+[=:](?!//)[ \t]*+|[ \t]++)\\?[\"']?(?P<value>[^\s,;&\"'\\]*))"
)
_SCHEME = re.compile(r"(?i)bearer|basic|digest|negotiate|ntlm|token|api-?key|bot")
_LOGIN_OPTIONS = ("-p", "-u", "-a", "--user")
_HARMLESS_VALUE = re.compile(
    rf"(?:{FLAG}|\d{{1,5}}(?:[.:/@].*)?|[a-z-]+\d+(?:\.\d+)+[a-z-]*"
    r"|[.~]*/.*|[\[{]+|%[a-zA-Z(].*|\$?\{\w*\}.*)[\]})]*"
)
_HARMLESS_NAME = re.compile(
    r"(?i)host|server|port|user(?:name)?|db(?:name)?|database|driver|(?:ssl)?mode|charset|encoding"
    r"|format|level|lang|region|(?:api.?)?version|(?:content.)?type|accept|file|sqlite|jdbc|node"
    r"|npm|mailto|sha\d+"
)
# Signs that words, paths and formats do not hold between their letters, and passwords do.
_ODD_WORD = re.compile(r"(?<!\S)(?=\S*?\w(?:[!#^~]+\w|\$+\w|[!#$^@%&]{2}|[&?]\w++(?![=\[.-])))\S+")


def shown_default(name: str, default: str | None) -> str | None:
    """A variable's fallback as it may be shown: `*` if nothing of it may."""
    if default is None:
        return None
    shown = "*" if hides_default(name, default) else mask(default, literal_secrets(default))
    return "*" if set(shown) == {"*"} else shown


def redact_default(name: str, default: str | None) -> str | None:
    """A value less what a name or a URL says is a credential. Reports need `shown_default`."""
    if default is None:
        return None
    if looks_secret(name, default):
        return "*"
    return mask(redact_urls(default), _values(default, _is_credential))


def redact_urls(text: str) -> str:
    """`text` with the logins and tokens of its URLs masked."""
    return mask(text, url_secrets(text)) if "://" in text or "@" in text else text


def literal_secrets(text: str) -> Iterator[Span]:
    """The parts of a string or a comment that are not recognisably harmless."""
    logins = [login.span(1) for login in _LOGIN_IN_LITERAL.finditer(text)]
    logins += (login.span() for login in _ORACLE_LOGIN.finditer(text))
    spans = [*logins, *url_secrets(text)]
    yield from spans
    rest = mask(text, spans)
    yield from possible_tokens(rest)
    yield from _values(rest, _is_doubtful)
    yield from (word.span() for word in _ODD_WORD.finditer(rest) if "://" not in word[0])


def url_secrets(text: str) -> Iterator[Span]:
    """Where the URLs in `text` may hold a login or a token. A login needs no scheme before it."""
    if "@" in text:
        yield from (login.span() for login in _BARE_LOGIN.finditer(text))
    for url in _AFTER_SCHEME.finditer(text):
        start, end = url.span(1)
        if login := _LOGIN.match(text, start, end):
            yield login.span()
            start = login.end()
        if webhook := _WEBHOOK_PATH.search(text, start, end):
            yield webhook.span(1)
        host = _HOST.match(text, start, end)
        start = host.end() if host else start
        path = text[start:end]
        yield from shifted(start, (*possible_tokens(path), *_values(path, _is_doubtful)))


def _values(text: str, is_hidden: Callable[[str, str, str], bool]) -> Iterator[Span]:
    """From each named value that must be hidden to the end of its line.

    Nothing tells where such a value ends: a password may hold `;`, and a header's value a space.
    """
    for line in re.finditer(r"[^\r\n]+", text):
        pairs = (each for each in _PAIR.finditer(text, *line.span()) if each["value"].strip("*"))
        if pair := next((each for each in pairs if is_hidden(*each.groups())), None):
            yield pair.start("value"), line.end()


def _is_credential(name: str, link: str, value: str) -> bool:
    if link.isspace() and not name.startswith("--"):
        return _SCHEME.fullmatch(name) is not None
    return looks_secret(name, value)


def _is_doubtful(name: str, link: str, value: str) -> bool:
    if _is_credential(name, link, value):
        return True
    if link.isspace():
        return name in _LOGIN_OPTIONS
    is_prose = link in (": ", " = ") and "-" not in name and name.lower() != "cookie"
    return not (is_prose or _HARMLESS_NAME.fullmatch(name) or _HARMLESS_VALUE.fullmatch(value))


def shifted(offset: int, spans: Iterable[Span]) -> Iterator[Span]:
    return ((offset + start, offset + end) for start, end in spans)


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
