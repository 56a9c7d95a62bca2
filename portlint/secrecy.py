"""Keeps passwords and tokens out of every output."""

import re

_SECRET_NAME = re.compile(
    r"SECRET|PASSW|PASSPHRASE|TOKEN(?!S|IZ)|CREDENTIAL|APIKEY"
    r"|(?:^|[_.-])(?:KEY|PASS|PWD|SALT|DSN|AUTH|PAT|SIG|SIGNATURE)(?:$|[_.-])",
    re.IGNORECASE,
)


def looks_secret(name: str) -> bool:
    """Whether a variable or parameter of this name is likely to hold a credential."""
    return _SECRET_NAME.search(name) is not None
