"""Tells a sentence that holds a URL from a command line that does."""

import re
from collections.abc import Iterable

from portlint.api import Use

from .sinks import runs_it

_COMMAND = re.compile(
    r"(?:^|[;&|]\s*|\bsudo )(?:curl|wget|git|pip3?|uv|npm|npx|yarn|rsync|scp|ssh|svn|docker|helm"
    r"|psql|pg_dump|pg_restore|mysql|mongodump|redis-cli|ffmpeg|aria2c|conda) "
)
_STARTS_WITH_A_QUERY = re.compile(r"\w+://\S*\?\w+=")
_LONGEST_SCRIPT = 40


def is_prose(skeleton: str) -> bool:
    """Several words, unless they are a query, or all URLs and settings; or markup."""
    words = skeleton.split()
    is_markup = re.search(r"<\w+ |</|\]\(|^<\w+://", skeleton) is not None
    is_address = _STARTS_WITH_A_QUERY.match(skeleton) or all("://" in w or "=" in w for w in words)
    return is_markup or (len(words) > 1 and not is_address)


def reads_as_a_command(skeleton: str) -> bool:
    is_explained = re.search(r"[a-z]\. [A-Z]|`", skeleton)
    is_short = skeleton.count("\n") < _LONGEST_SCRIPT
    return bool(_COMMAND.search(skeleton.strip())) and is_short and not is_explained


def is_run(uses: Iterable[Use]) -> bool:
    """Whether a text is given to a shell, at once or under a name."""
    direct = (later for use in uses for later in (use.then() if use.kind == "bound" else [use]))
    calls = (use.call for use in direct if use.kind == "argument" and not use.name)
    return any(call and runs_it(call) for call in calls)
