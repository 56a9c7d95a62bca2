"""Each case has an effect by a hard route, which must be found or else warned of after `init`."""

import json
from pathlib import Path

import pytest

from portlint.testing import read_cases

CASES = read_cases(Path(__file__).with_name("silent.cases").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_nothing_passes_in_silence(case, scratch):
    for name, text in case.files.items():
        scratch.write(name, text)
    findings = json.loads(scratch.run("scan", "--format", "json", "--no-cache").out)["findings"]
    found = {(each["kind"], value) for each in findings for value in (each["value"], "")}
    missed = {each.subject for each in case.wanted if (each.subject, each.value) not in found}
    if missed:
        assert scratch.run("init").status == 0
        warnings = json.loads(scratch.run("check", "--format", "json").out)["warnings"]
        missed -= {each["kind"] for each in warnings}
    assert not missed
