"""Keeps passwords and tokens out of every output.

A mask is as long as what it hides, so lines and columns in redacted text still hold.
"""

from portlint.model.secrecy.source import RedactedSource, redact_source
from portlint.model.secrecy.values import looks_secret, redact_default, redact_urls

__all__ = ["RedactedSource", "looks_secret", "redact_default", "redact_source", "redact_urls"]
