"""Keeps passwords and tokens out of every output.

A mask is as long as what it hides, so lines and columns in redacted text still hold.
"""

from portlint.model.secrecy.names import looks_secret, may_hold_login
from portlint.model.secrecy.source import RedactedSource, redact_source
from portlint.model.secrecy.values import redact_default, redact_urls, shown_default

__all__ = [
    "RedactedSource",
    "looks_secret",
    "may_hold_login",
    "redact_default",
    "redact_source",
    "redact_urls",
    "shown_default",
]
