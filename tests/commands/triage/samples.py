"""A run card and a fixture log that pass, and ways to alter them."""

import json

CARD = {
    "purpose": "explain the dynamic reads in billing",
    "data_class": "internal",
    "vendor": "self-hosted",
    "server_mode": "local",
    "owner_editor": "release engineer",
    "owner_witness": "security reviewer",
    "owner_closer": "team lead",
    "stop_at_utc": "2999-01-31T17:00:00Z",
    "max_minutes": "30",
    "repo": "https://example.org/billing#main",
    "secret_policy": "no_secrets_in_prompt_or_repo",
    "fallback_if_access_ends": "replay the last recording",
}
ROWS = [
    {"claim_id": "C1", "fixture": "contradiction", "survived": True},
    {"claim_id": "C2", "fixture": "omission", "survived": False},
    {"claim_id": 0, "fixture": "boundary"},
]


def card(**changes):
    """A key that is given None is left out."""
    return "".join(f"{k}: {v}\n" for k, v in (CARD | changes).items() if v is not None)


def log(*rows):
    """A row that is text stands as it is."""
    lines = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    return "".join(f"{line}\n" for line in lines)
