"""Every case under tests/cases, lazily and exhaustively."""

from pathlib import Path

import pytest
from sampling import check_sampled

from portlint.testing import _ONLY_BY_RULE_ID, Label, read_cases

CASES = [
    pytest.param(case, id=f"{path.stem}: {case.name}")
    for path in sorted((Path(__file__).parents[1] / "cases").rglob("*.cases"))
    for case in read_cases(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    """Plug-ins' cases may leave some rules unlabelled. Ours hold all but the rows' families."""
    nowhere = {Label("", 0, rule, "") for rule in _ONLY_BY_RULE_ID - {"env.library"}}
    check_sampled(case._replace(tolerated=case.tolerated | nowhere))
