"""After any edit, a session and the cache give what a fresh analysis does, and often with less."""

from pathlib import Path

import pytest
from tools.mutations import Project, differences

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


def after_an_edit(run, old, new, **options):
    """The findings, and whether the project was searched again for them."""
    project, stages = Project({"app.py": APP.encode()}, 0), []
    run(*project.request(), Options(**options))
    project.files["app.py"] = APP.replace(old, new).encode()
    report = lambda stage, *_: stages.append(stage)  # noqa: E731
    findings = run(*project.request(), Options(progress=report, **options)).findings
    return [f"{each.site.line} {each.value}" for each in findings], "Analysing" in stages


@pytest.mark.parametrize(
    ("old", "new", "expected", "is_searched"),
    [
        ("return a", "a += 1\n    return a", ["8 PORT"], False),
        ("return a", 'os.getenv("NEW")\n    return a', ["3 NEW", "8 PORT"], False),
        ("os.getenv(name())", 'os.getenv("HOST")', ["7 HOST"], False),
        ('"PORT"', '"HOST"', ["7 HOST"], True),
        ("return a", "os.getenv(a)", ["3 *", "7 PORT"], True),
        ("def idle", "def renamed", ["7 PORT"], True),
    ],
)
def test_which_edits_need_a_new_search_in_a_session(old, new, expected, is_searched):
    session = Session()
    assert after_an_edit(session.analyse, old, new, cache=False) == (expected, is_searched)
    session.close()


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
