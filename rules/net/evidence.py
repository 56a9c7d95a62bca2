"""Decides whether a URL in the source is an address, a link, a mention or only a name."""

import re
from collections.abc import Sequence

from portlint.api import Literal, Text

from .addresses import Contact, Url
from .fate import fate_of, is_handed_over
from .prose import has_other_words, is_for_people, is_run
from .sinks import Fate, fate_by_name

_IDENTIFIER = re.compile(
    r"\w+://(?:(?:www\.)?(?:w3|purl|json-schema|schema|sitemaps|openarchives|oasis-open|xmlns|xml"
    r"|iptc|idpf|opengis|jabber|ogp)\.(?:org|com|net|me)|(?:schemas?|ns|xmlns)\.[\w.-]+"
    r"|docs\.oasis-open\.org|www\.apache\.org/licenses|www\.googleapis\.com/auth)(?:[/#]|$)"
    r"|https://\S+/\.default$"  # a scope
)
_PATTERN = re.compile(r"^\^|^[^?]*?(?:\\[dws.]|\(\?|\.[*+]|\[\^|\[a-z|\[0-9)")
"""A regular expression. One in a query, as in `?match=.*`, is only sent to the host."""
_RESERVED = re.compile(r"(?:.*\.)?(?:example\.(?:com|net|org)|example)")
"""The names that RFC 2606 keeps for examples."""
_PLACEHOLDER = re.compile(r"(?:www\.)?example\.\w+")

Verdict = tuple[Contact, str] | None
"""A URL's contact and rule, or None if it is not an address at all."""


def classify(literal: Literal, text: Text, url: Url, host: str) -> Verdict:
    if _is_a_name(text, url):
        return None
    if has_other_words(text.skeleton):
        return ("link", "net.mention") if is_mention(literal, text) else ("unknown", "net.literal")
    if _PATTERN.search(text.skeleton) or (fate := literal.once(fate_of)) is Fate.IDENTIFIER:
        return None
    # A library that has no row may be the connecting call, so only `example.com` itself is sure.
    is_example = _RESERVED.fullmatch(host) and (
        _PLACEHOLDER.fullmatch(host) or not literal.once(is_handed_over)
    )
    return "link" if fate is Fate.LINK or is_example else "unknown", "net.literal"


def of_data(keys: Sequence[str], text: Text, url: Url, host: str) -> Verdict:
    """The same for a string in a data file, where only its keys say what it is for."""
    if _is_a_name(text, url) or (fate := fate_by_name(keys)) is Fate.IDENTIFIER:
        return None
    if is_for_people(text.skeleton):
        return "link", "net.mention"
    return "link" if fate is Fate.LINK or _RESERVED.fullmatch(host) else "unknown", "net.literal"


def _is_a_name(text: Text, url: Url) -> bool:
    skeleton = text.skeleton
    is_qualified_name = skeleton[: url.start].endswith("{") and "}" in skeleton[url.start :]
    return is_qualified_name or bool(_IDENTIFIER.match(skeleton, url.start))


def is_mention(literal: Literal, text: Text) -> bool:
    """Whether the text is a sentence or markup, or has other words and is only shown."""
    if not has_other_words(text.skeleton) or is_run(literal.uses()):
        return False
    return is_for_people(text.skeleton) or not may_be_used(literal)


def may_be_used(literal: Literal) -> bool:
    """Whether something may do more with the text than show it or compare it."""
    return literal.once(fate_of) is Fate.UNKNOWN
