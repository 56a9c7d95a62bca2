"""Each rule of the envelope gate, passing and failing."""

from datetime import UTC, datetime

import pytest
from commands.triage.samples import CARD, card

from portlint.commands.gate.envelope import Bounds, check_envelope

NOW = datetime(2030, 1, 31, 12, tzinfo=UTC)


def faults(text):
    return check_envelope(text, NOW, Bounds()).faults


@pytest.mark.parametrize("key", CARD)
def test_each_key_is_required_and_not_blank(key):
    assert faults(card(**{key: None})) == [(1, f"`{key}` is missing")]
    for blank in ("", '" "', "''", "# to do", "\u200b"):
        assert faults(card(**{key: blank})) == [(list(CARD).index(key) + 1, f"`{key}` is blank")]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("data_class", "public"),
        ("data_class", "Internal"),
        ("server_mode", "local"),
        ("server_mode", "free_server"),
        ("server_mode", "unset"),
        ("secret_policy", "no_secrets_in_prompt_or_repo"),
        ("owner_closer", "security reviewer"),
        ("purpose", "one two three four five six"),
        ("purpose", '"explain ticket #12 for the team"  # why'),
        ("purpose", '"quick" look at the "dynamic" reads'),
        ("stop_at_utc", "2030-01-31T12:00:01Z"),
        ("stop_at_utc", "2030-01-31 11:30-01:00"),
        ("stop_at_utc", "9999-12-31T23:59:59-23:00"),
        ("max_minutes", "10"),
        ("max_minutes", "90  # the most"),
        ("close_stamp", "open"),
        ("notes", "a key of the team's own"),
    ],
)
def test_values_that_pass(key, value):
    assert faults(card(**{key: value})) == []


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("data_class", "Forbidden", "may not be used"),
        ("data_class", "secret", "expected public or internal"),
        ("server_mode", "paid", "expected local or free_server or unset"),
        ("secret_policy", "careful", "expected no_secrets_in_prompt_or_repo"),
        ("owner_closer", "'Release  ENGINEER'", "must differ from `owner_editor` (line 5)"),
        ("owner_closer", "release engi\u200bneer #again", "must differ"),
        ("purpose", "one two three - four five", "has 5 words"),
        ("stop_at_utc", "tomorrow", "ISO 8601"),
        ("stop_at_utc", "2031-01-01T00:00:00", "no zone"),
        ("stop_at_utc", "2031-01-01", "no zone"),
        ("stop_at_utc", "2030-01-31T12:00:00Z", "has passed"),
        ("stop_at_utc", "2030-01-31T12:30:00+01:00", "has passed"),
        ("stop_at_utc", "0001-01-01T00:00+23:00", "has passed"),
        ("max_minutes", "9", "from 10 to 90"),
        ("max_minutes", "91", "from 10 to 90"),
        ("max_minutes", "30.5", "whole number"),
        ("max_minutes", "3_0", "whole number"),
        pytest.param("max_minutes", "9" * 5000, "whole number", id="endless-number"),
        ("close_stamp", "closed", "expected open"),
        ("close_stamp", "", "remove the line"),
        ("close_stmp", "closed", "did you mean `close_stamp`?"),
    ],
)
def test_values_that_fail(key, value, said):
    ((line, message),) = faults(card(**{key: value}))
    assert line == list(CARD | {key: value}).index(key) + 1
    assert said in message


def test_a_second_value_cannot_overrule_the_first():
    found = faults(card() + "Data-Class: forbidden\n")
    assert found == [(13, "`data_class` is repeated; it is also on line 2")]


@pytest.mark.parametrize(
    "form",
    ['{}: "{}"', "{}: '{}' # note", "{}: \u201c{}\u201d", '"{}" :\t{}  ', "\n# note\n  {}:{}"],
)
def test_typed_forms_read_as_the_clean_one(form):
    text = "---\n" + "\n".join(form.format(*pair) for pair in CARD.items())
    assert check_envelope(text, NOW, Bounds()) == ([], 30 * 60)


def test_the_run_ends_at_the_earlier_bound():
    assert check_envelope(card(stop_at_utc="2030-01-31T12:05Z"), NOW, Bounds()).seconds == 300


def test_every_fault_is_reported_at_once(scratch):
    scratch.write("card.txt", card(vendor=None, data_class="x", max_minutes="5") + "stray words\n")
    assert scratch.run("gate", "envelope", "card.txt")[:2] == (
        1,
        "card.txt:1: `vendor` is missing\n"
        "card.txt:2: `data_class` is `x`; expected public or internal\n"
        "card.txt:8: `max_minutes` is `5`; expected a whole number from 10 to 90\n"
        "card.txt:12: not a `key: value` line\n"
        "card.txt: failed with 4 faults\n",
    )


@pytest.mark.parametrize(
    ("minutes", "options", "status"),
    [
        ("5", ["--min-minutes", "5"], 0),
        ("120", ["--max-minutes", "120"], 0),
        ("30", ["--max-minutes", "20"], 1),
        ("30", ["--min-minutes", "100"], 2),
    ],
)
def test_the_bounds_can_be_set(scratch, minutes, options, status):
    scratch.write("card.txt", card(max_minutes=minutes))
    assert scratch.run("gate", "envelope", "card.txt", *options).status == status


def test_a_quoted_value_shows_no_password_or_escape(scratch):
    scratch.write("card.txt", card(server_mode=f"\x1b[2J https://me:{'hunter2' * 20}@example.org"))
    out = scratch.run("gate", "envelope", "card.txt").out
    assert "\\x1b[2J" in out
    assert "hunter2" not in out
