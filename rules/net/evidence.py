"""Decides whether a URL in the source is an address, a link, a mention or only a name."""

import re

from portlint.api import Literal, Text

from .addresses import Contact, Url
from .fate import fate_of
from .prose import has_other_words, is_for_people, is_run
from .sinks import Fate

_IDENTIFIER = re.compile(
    r"\w+://(?:(?:www\.)?(?:w3|purl|json-schema|schema|sitemaps|openarchives|oasis-open|xmlns|xml"
    r"|iptc|idpf|opengis|jabber|ogp)\.(?:org|com|net|me)|(?:schemas?|ns|xmlns)\.[\w.-]+"
    r"|docs\.oasis-open\.org|www\.apache\.org/licenses|www\.googleapis\.com/auth)(?:[/#]|$)"
    r"|https://\S+/\.default$"  # a scope
)
_PATTERN = re.compile(r"^\^|^[^?]*?(?:\\[dws.]|\(\?|\.[*+]|\[\^|\[a-z|\[0-9)")
"""A regular expression. One in a query, as in `?match=.*`, is only sent to the host."""


def classify(literal: Literal, text: Text, url: Url) -> tuple[Contact, str] | None:
    """The URL's contact and rule, or None if it is not an address at all."""
    skeleton = text.skeleton
    is_qualified_name = skeleton[: url.start].endswith("{") and "}" in skeleton[url.start :]
    if is_qualified_name or _IDENTIFIER.match(skeleton, url.start):
        return None
    if has_other_words(skeleton):
        return ("link", "net.mention") if is_mention(literal, text) else ("unknown", "net.literal")
    if _PATTERN.search(skeleton) or (fate := literal.once(fate_of)) is Fate.IDENTIFIER:
        return None
    return "link" if fate is Fate.LINK else "unknown", "net.literal"


def is_mention(literal: Literal, text: Text) -> bool:
    """Whether the text is a sentence or markup, or has other words and is only shown."""
    if not has_other_words(text.skeleton) or is_run(literal.uses()):
        return False
    return is_for_people(text.skeleton) or not may_be_used(literal)


def may_be_used(literal: Literal) -> bool:
    """Whether something may do more with the text than show it or compare it."""
    return literal.once(fate_of) is Fate.UNKNOWN
