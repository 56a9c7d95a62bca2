"""Keeps the values of secret variables, and anything shaped like a token, out of the output."""

import re
from collections.abc import Mapping

from portlint.contract import Contract
from portlint.model.secrecy import looks_secret, redact_urls

TOKEN = re.compile(
    r"\bBearer\s+(?=[A-Za-z]*[\d._~+/-])[\w.~+/=-]{12,}"
    r"|\b(?:sk-|[sr]k_live_|gh[oprsu]_|github_pat_|glpat-|hf_|xox[abprs]-|AIza)[\w-]{20,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
)

_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^\s]+)@")
_SHORTEST_SECRET = 6
"""A shorter value turns up inside other text by chance, so it counts only when it stands alone."""


class Secrets:
    """The secret values among some sets of variables."""

    def __init__(self, contract: Contract, *environments: Mapping[str, str]) -> None:
        found: dict[str, str] = {}
        for name, value in (pair for each in environments for pair in each.items()):
            marks = {entry.secret for entry in contract.env.covering(name)} - {None}
            # `PWD` is the working directory, whatever it sounds like.
            guess = looks_secret(name) and not contract.ambient_env.covers(name)
            if value and (any(marks) if marks else guess):
                found[value] = name
            found |= dict.fromkeys(_URL_PASSWORD.findall(value), name)
        self._names = dict(sorted(found.items(), key=lambda pair: -len(pair[0])))

    def names_in(self, text: str) -> list[str]:
        """The variables whose secret `text` gives away."""
        return sorted({name for value, name in self._names.items() if _holds(text, value)})

    def mask(self, text: str) -> str:
        for value, name in self._names.items():
            if _holds(text, value):
                text = text.replace(value, f"${{{name}}}")
        return redact_urls(TOKEN.sub("<token>", text))


def _holds(text: str, secret: str) -> bool:
    if len(secret) >= _SHORTEST_SECRET:
        return secret in text
    return secret in (text, text.removeprefix("Bearer "))
