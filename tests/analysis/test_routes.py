"""A value that takes a roundabout route to its read is found, or else reported as unknown."""

from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from portlint.testing import find, read_cases

CASES = read_cases(Path(__file__).with_name("routes.cases").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_value_is_found_or_covered(case):
    names = {each.value for each in find(case.files).findings if each.kind == "env"}
    assert any(fnmatchcase("NEW", each) for each in names), names
