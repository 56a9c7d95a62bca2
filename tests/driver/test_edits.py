"""After any edit, a session and the cache give what a fresh analysis does, and often with less."""

from pathlib import Path

import pytest
from tools.mutations import Project, differences

from portlint.analysis.discover.examiner import Examiner
from portlint.driver.request import Options
from portlint.driver.session import Session
from portlint.testing import read_cases

CASES = [
    case
    for path in sorted((Path(__file__).parents[1] / "cases").rglob("*.cases"))
    for case in read_cases(path.read_text(encoding="utf-8"))
    if sum(text.count("def ") + text.count("function ") for text in case.files.values()) > 2
]
APP = """\
import os
def idle(a):
    return a
def name():
    return "PORT"
def port():
    os.getenv(name())
"""


@pytest.mark.parametrize("seed", range(0, len(CASES), 4))
def test_random_edits(seed, tmp_path):
    files = {path: text.encode() for path, text in CASES[seed].files.items()}
    assert differences(files, seed, 8, tmp_path) == []


def test_both_languages_are_edited():
    suffixes = {path[-2:] for case in CASES[::4] for path in case.files}
    assert {"py", "js"} <= suffixes or {"py", "ts"} <= suffixes


def test_a_session_examines_only_what_an_edit_concerns(monkeypatch, tmp_path):
    session, options = Session(), Options(jobs=1, cache_dir=tmp_path)
    project = Project({"app.py": APP.encode(), "other.py": b"import os\n"}, 0)
    session.analyse(*project.request(), options)
    examined, examine = set(), Examiner.examine_unit

    def noting(examiner, code):
        examined.add(code.file.path)
        examine(examiner, code)

    monkeypatch.setattr(Examiner, "examine_unit", noting)
    project.files["other.py"] += b"def new(): os.getenv('NEW')\n"
    findings = session.analyse(*project.request(), options).findings
    assert [each.value for each in findings] == ["PORT", "NEW"]
    assert examined == {"other.py"}


def test_a_cancelled_call_leaves_a_session_usable():
    def cancel(*_):
        raise KeyboardInterrupt

    session, request = Session(), Project({"app.py": APP.encode()}, 0).request()
    with pytest.raises(KeyboardInterrupt):
        session.analyse(*request, Options(cache=False, progress=cancel))
    first = session.analyse(*request, Options(cache=False))
    assert [each.value for each in first.findings] == ["PORT"]
    assert session.analyse(*request, Options(cache=False)) is first
    session.close()
