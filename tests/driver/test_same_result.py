"""Workers and caches change what an analysis costs, and never what it finds."""

from pathlib import Path

import pytest

from portlint.driver import workers
from portlint.testing import find, read_cases

CASES = [
    pytest.param(case.files, id=f"{path.stem}: {case.name}")
    for path in sorted((Path(__file__).parents[1] / "cases").rglob("*.cases"))
    for case in read_cases(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("files", CASES)
def test_many_jobs_and_both_caches_find_what_one_job_does(files, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_WORKERS", -1)  # or no case is large enough for one
    expected = find(files)
    assert find(files, jobs=2, cache_dir=tmp_path) == expected
    assert find(files, cache_dir=tmp_path) == expected, "from cached findings"
    # Another key for the findings, and the same keys for the files.
    assert find(files, cache_dir=tmp_path, exhaustive=True) == expected, "from cached graphs"
