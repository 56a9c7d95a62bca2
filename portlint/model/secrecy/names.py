"""Tells the names of credentials from the names of the settings around them."""

import re
from functools import lru_cache

# Matched against a name's words, in upper case and each between spaces: ` API KEY 2 `.
_SECRET = re.compile(
    r"SECRET|PASSW|PASSPHRASE|PASSCODE|TOKEN(?!IZ|IS[EA])|CREDENTIAL"
    r"|(?:API|ACCESS|PRIV|PRIVATE|MASTER|APP|AUTH|SIGNING|LICENSE|ENC)KEY"
    r"| (?:DB|SMTP|MAIL|USER|ADMIN|ROOT|SSH|PG)(?:PASS|PWD?) "
    r"| (?:(?:KEY|PWD?|PSWD?|SALT|PEPPER|DSN|PAT|SIG|SIGNATURE|PSK|CRED|TOK|TKN|JWT)S?"
    r"|PASS|AUTH|AUTHORIZATION|BEARER|HMAC|SK|PIN) "
)
# These count the tokens of a language model, or are the keys of a table.
_OTHER_SENSE = re.compile(
    r" (?:MAX|MIN|NUM|N|TOTAL|INPUT|OUTPUT|PROMPT|COMPLETION|CONTEXT|CHUNK) (?:\w+ )*TOKENS "
    r"| TOKENS PER | (?:PRIMARY|FOREIGN|SORT) KEYS? "
)
FLAG = r"(?i:true|false|yes|no|on|off|[01yn]|none|)"
# A setting about a credential is told by its name, and must have a default of its own kind.
_SETTINGS = [
    (re.compile(name), re.compile(default))
    for name, default in [
        (r" (?:ENABLE|DISABLE|USE|ALLOW|REQUIRE|SKIP|IS|HAS) \w", FLAG),
        (r" (?:ENABLED?|DISABLED?|REQUIRED|ALLOWED) $", FLAG),
        (
            r" HEADER NAME $|(?<! AUTH)(?<! AUTHORIZATION) HEADER $",
            r"(?i:(?:HTTP_)?X[-_][a-z_-]+|(?:HTTP_)?authorization|(?:HTTP_)?remote[-_]\w+"
            r"|[a-z-]*api-?key|)|[A-Z][a-z]+(?:-[A-Z][a-z]+)+",
        ),
        (
            r" (?:TTL|TIMEOUT|LIFETIME|EXPIRY|AGE|LENGTH|SIZE|LIMIT|COUNT|ROUNDS"
            r"|SECONDS|MINUTES|HOURS|DAYS) $",
            r"[\d.]{0,10}[smhd]?",
        ),
        (r" RATE $", r"[\d.]{0,10}(?:/[a-z]{1,6})?"),
    ]
]
_CONNECTION = re.compile(
    r" (?:DATABASE|DB|POSTGRES(?:QL)?|MYSQL|MONGO(?:DB)?|REDIS|AMQP|RABBITMQ|BROKER|SMTP) UR[LI]S? "
    r"| (?:CONNECTION STRING|CONN STR(?:ING)?) "
)
# These hold a credential often enough to hide their defaults, but exports do not call them secret.
_CARRIER = re.compile(r" (?:WEBHOOK|HOOK|COOKIE)S? (?:UR[LI]S? |PATH |ID )?$")
_PLACE = re.compile(
    r" (?:FILE|FILENAME|PATH|DIR|DIRECTORY|FOLDER|CACHE|UR[LI]|HOST|DOMAIN|SERVER|ENDPOINT) $"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(maxsize=4096)  # masking asks about every name in a file
def mentions_secret(name: str) -> bool:
    """Whether a name speaks of a credential, if only as `ENABLE_AUTH` does."""
    return _SECRET.search(_OTHER_SENSE.sub(" ", _words(name))) is not None


def looks_secret(name: str, default: str | None = None) -> bool:
    """Whether a variable or parameter of this name, with this default, may hold a credential."""
    return mentions_secret(name) and not any(
        named.search(_words(name)) and (default is None or shape.fullmatch(default))
        for named, shape in _SETTINGS
    )


def hides_default(name: str, default: str | None) -> bool:
    """Whether the name alone is reason to show nothing of this default."""
    if looks_secret(name, default):
        return True
    return _CARRIER.search(_words(name)) is not None and not re.fullmatch(FLAG, default or "")


def names_a_place(name: str) -> bool:
    """Whether it says where a credential is kept or sent, as `TOKEN_FILE` and `AUTH_HOST` do."""
    return _PLACE.search(_words(name)) is not None


def may_hold_login(name: str) -> bool:
    """Whether it is a connection string: deployed, it holds a password, whatever its default."""
    return _CONNECTION.search(_words(name)) is not None


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return f" {' '.join(_WORD.findall(name)).upper()} "
