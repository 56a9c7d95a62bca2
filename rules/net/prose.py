"""Tells a sentence or a page that holds a URL from a command, a query or a configuration.

Only text that shows itself to be for people is taken for a message. Any other text with a URL in
it is judged like a bare URL, by where it goes.
"""

import re
from collections.abc import Iterable

from portlint.api import Use

from .sinks import runs_it

_EVERYDAY_WORD = re.compile(
    r"^\W*[A-Z][a-z]+:? |(?i:(?<![\w/.=-])(?:the|an?|to|of|for|at|in|on|is|are|you|your|see"
    r"|visit|please|more|this|that|it|be|here|read|check|refer|learn"
    r"|e\.g\.|example|details|docs|documentation)(?![\w/=-]))"
)
"""A sentence begins with a capital, or has one of the commonest words of English."""
_GIVEN_TO_A_PROGRAM = re.compile(
    r"""(?:[=(,]\s*['"]|\b(?i:from|to|into|attach|location|url)\s+'|\w=|\s=\s*|\s--?\w[\w-]*\s+['"]?)"""
    r"(?:\w+://|\{\w*\}|%s)"
)
"""A URL, or the place for one, as an argument in SQL, a setting, or the value of an option."""
_COMMAND = re.compile(
    r"(?:^|[;&|]\s*|\bsudo )(?:curl|wget|git|pip3?|uv|npm|npx|yarn|rsync|scp|ssh|svn|docker|helm"
    r"|psql|pg_dump|pg_restore|mysql|mongodump|redis-cli|ffmpeg|aria2c|conda) "
)
_MARKUP = re.compile(
    r"(?i)</?(?:a|p|div|span|html|body|img|script|link|li|br|h\d|form|iframe|svg|style|td)\b"
    r"|\bhref=|\]\(|^<\w+://|<\w+://[^>]*\|"
)
_STARTS_WITH_A_QUERY = re.compile(r"\w+://\S*\?\w+=")
_LONGEST_SCRIPT = 40


def has_other_words(skeleton: str) -> bool:
    """Whether the text is more than addresses: one URL with its query, or URLs and settings."""
    words = skeleton.split()
    is_address = _STARTS_WITH_A_QUERY.match(skeleton) or all("://" in w or "=" in w for w in words)
    return bool(_MARKUP.search(skeleton)) or (len(words) > 1 and not is_address)


def is_for_people(skeleton: str) -> bool:
    """Whether the text is HTML, Markdown or a sentence."""
    if _MARKUP.search(skeleton):
        return True
    is_explained = re.search(r"[a-z]\. [A-Z]|`", skeleton) or skeleton.count("\n") > _LONGEST_SCRIPT
    is_code = _COMMAND.search(skeleton.strip()) or _GIVEN_TO_A_PROGRAM.search(skeleton)
    is_worded = has_other_words(skeleton) and _EVERYDAY_WORD.search(skeleton)
    return bool(is_worded and (is_explained or not is_code))


def is_run(uses: Iterable[Use]) -> bool:
    """Whether a text is given to a shell or a database, at once or under a name."""
    direct = (later for use in uses for later in (use.then() if use.kind == "bound" else [use]))
    calls = (use.call for use in direct if use.kind == "argument" and not use.name)
    return any(call and runs_it(call) for call in calls)
