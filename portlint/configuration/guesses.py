"""The type of a variable that is not seen to be converted: from its default, use and name."""

import re
from collections.abc import Container

from portlint.model.records import Finding, ValueType

_A_URL = re.compile(r"(?:^|_)(?:URL|URI|DSN)$")
_A_PATH = re.compile(r"(?:^|_)(?:DIR|DIRECTORY|FOLDER|HOME)$")
_NO_TEXT = re.compile(
    r"(?:^|_)(?:IS|HAS|USE|NO|ALLOW|SKIP|FORCE|(?:EN|DIS)ABLED?|DEBUG|VERBOSE|SSL|TLS|CI|MAX|MIN|NUM"
    r"|PORT|TIMEOUT|SECONDS|MINUTES|HOURS|DAYS|MS|TTL|AGE|SIZE|LIMIT|COUNT|RATE|WORKERS|PATH|FILE"
    r"|HOSTS|URLS|ORIGINS|IPS|JSON)(?:_|$)"
)
"""Such a name suggests a conversion that was not seen, so `text` could well be wrong."""
_A_CREDENTIAL = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD|ID|NAME)$")
_A_PLACE = re.compile(r"(?:^|_)(?:HOST|PORT|PATH|FILE|BUCKET|ENDPOINT|DOMAIN|REGION|USER|EMAIL)$")


def guessed_type(finding: Finding, roots: Container[tuple[str, str]]) -> ValueType | None:
    """`roots` are the kind and the name of each variable that a host or a path starts with."""
    name, default = finding.value.upper(), finding.default or ""
    if default == "False" and not _NO_TEXT.search(name):  # It may only stand for "not set".
        default = ""
        if not names_a_value(name):
            return None
    if default.lower() in ("true", "false"):
        return "bool"
    if re.match(r"\w[\w+]*://", default) or _A_URL.search(name):
        return None if "," in default else "url"
    if ("writes", finding.value) in roots or _A_PATH.search(name):
        return "path"
    if _A_CREDENTIAL.search(name):
        return "text"
    if re.fullmatch(r"[\d.]+|.*,.*|[\[{].*", default) and default.count(".") < 2:
        return "int" if default.isdecimal() and default not in ("0", "1") else None
    return None if _NO_TEXT.search(name) else "text"


def names_a_value(name: str) -> bool:
    """Whether a name is one for a text, and not for a switch."""
    return any(each.search(name.upper()) for each in (_A_URL, _A_PATH, _A_CREDENTIAL, _A_PLACE))
