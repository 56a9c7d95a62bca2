"""A seeded sample of the crossing. `crossing/__main__.py` runs the whole of it."""

from functools import cache
from shutil import which

import pytest
from properties.crossing.score import grade, score

from portlint.testing import find

SAMPLES = {"changes": 100, "callers": 110}
FLOORS = {
    ("python", "changes"): 0.55,
    ("python", "callers"): 0.42,
    ("javascript", "changes"): 0.42,
    ("javascript", "callers"): 0.42,
}
"""The least share that is resolved exactly. Without it, a `*` at every use would pass."""
crossings = pytest.mark.parametrize(("language", "family"), FLOORS)


@cache
def results(language, family):
    if language == "javascript" and not which("node"):
        pytest.skip("no node")
    return list(score(language, family, SAMPLES[family]))


@crossings
def test_no_real_effect_is_missed_in_silence(language, family):
    silent = [str(each) for each in results(language, family) if each.grade == "silent"]
    if silent:
        pytest.fail("\n".join([f"{len(silent)} silent", *silent]), pytrace=False)


@crossings
def test_enough_is_resolved_exactly(language, family):
    grades = [each.grade for each in results(language, family)]
    assert grades.count("exact") / len(grades) >= FLOORS[language, family]


def test_an_unknown_excuses_a_miss_only_at_its_own_line():
    findings = find({"app.py": "import os\nos.getenv(input())\nos.getenv('OLD')\n"}).findings
    assert grade(findings, "NEW", {("app.py", 2)}) == "loud"
    assert grade(findings, "NEW", {("app.py", 3)}) == "silent"
