"""Each rule of the fixtures gate, passing and failing."""

import json

import pytest
from commands.triage.samples import ROWS, log

from portlint.commands.gate.fixtures import check_fixtures


def test_a_log_that_passes_shows_its_counts_and_broken_claims(scratch):
    scratch.write("log.jsonl", log(*ROWS))
    assert scratch.run("gate", "fixtures", "log.jsonl")[:2] == (
        0,
        "log.jsonl: 3 rows: 1 contradiction, 1 omission, 1 boundary\n"
        "log.jsonl:2: claim `C2` did not survive (omission)\n"
        "log.jsonl: passed\n",
    )


def test_every_fault_is_reported_at_once(scratch):
    scratch.write("log.jsonl", log(ROWS[0], "", {"fixture": "omission"}))
    assert scratch.run("gate", "fixtures", "log.jsonl")[:2] == (
        1,
        "log.jsonl: 2 rows: 1 contradiction, 1 omission, 0 boundary\n"
        "log.jsonl:1: the log has 2 rows; it needs 3\n"
        "log.jsonl:1: no row has the fixture `boundary`\n"
        "log.jsonl:3: `claim_id` is missing\n"
        "log.jsonl: failed with 3 faults\n",
    )


@pytest.mark.parametrize("absent", ROWS)
def test_each_family_must_appear(absent):
    rows = [row for row in ROWS if row is not absent] * 2
    assert check_fixtures(log(*rows)).faults == [
        (1, f"no row has the fixture `{absent['fixture']}`")
    ]


def test_a_json_list_is_one_fault_not_one_a_line():
    ((_, message),) = check_fixtures(json.dumps(ROWS, indent=2)).faults
    assert "one JSON list" in message


def test_case_spaces_and_quotes_do_not_matter():
    row = {"claim_id": " C\u20284 ", "fixture": " BOUNDARY ", "survived": "False", "note": [1]}
    result = check_fixtures(log(*ROWS, "  ") + "\ufeff" + log(row))
    assert (result.faults, result.counts["boundary"]) == ([], 2)
    assert result.broken[-1] == (5, "C\u20284", "boundary", "false")


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (ROWS[0] | {"fixture": "summary"}, "`summary` is refused"),
        (ROWS[0] | {"fixture": " Praise"}, "`praise` is refused"),
        (ROWS[0] | {"fixture": "REWRITE"}, "`rewrite` is refused"),
        (ROWS[0] | {"fixture": "other"}, "`fixture` is `other`"),
        (ROWS[0] | {"fixture": ["boundary"]}, "`fixture` is no word"),
        ({"claim_id": "C4"}, "`fixture` is missing"),
        (ROWS[0] | {"claim_id": " "}, "must name a claim"),
        (ROWS[0] | {"claim_id": None}, "must name a claim"),
        (ROWS[0] | {"claim_id": True}, "must name a claim"),
        (ROWS[0] | {"survived": "no"}, "expected true or false"),
        (ROWS[0] | {"survived": 0}, "expected true or false"),
        (ROWS[2] | {"Survived": False}, "did you mean `survived`?"),
        ('{"fixture": "praise", "fixture": "boundary"}', "`fixture` is repeated"),
        ('{"claim_id": ', "not valid JSON (Expecting value at column 13)"),
        ("[]", "not a JSON object"),
        pytest.param("[" * 100_000, "nested too deeply", id="endless-nesting"),
        pytest.param("9" * 5000, "number is too long", id="endless-number"),
    ],
)
def test_rows_that_fail(row, said):
    ((line, message),) = check_fixtures(log(*ROWS, row)).faults
    assert line == 4
    assert said in message
