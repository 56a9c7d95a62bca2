"""Files that cannot be parsed are told of before the evaluation, with the way to leave them out."""

import contextlib
import os
import pty
import subprocess
import sys

import pytest

from portlint.analysis.discover.search import Search

BROKEN = "def ("
MARKS_THE_EVALUATION = """\
import sys
from portlint.api import on_call

@on_call("vendor.mark")
def mark(call):
    print("evaluating", file=sys.stderr)
    return ()
"""


def advice(outcome):
    assert outcome.status == 2
    return outcome.err.splitlines()[-1].strip()


@pytest.mark.parametrize(
    ("broken", "sound", "patterns"),
    [
        (["a.py", "b.js"], [], '"/a.py", "/b.js"'),
        (["old/a.py"], [], '"/old/a.py"'),
        (["x/old/a.py", "x/old/y/b.py"], [], '"/x/old/"'),
        (["x/a.py", "x/old/b.py", "x/old/c.py"], ["x/fine.py"], '"/x/a.py", "/x/old/"'),
        (["x/a.py", "x/b.py"], ["x/Dockerfile"], '"/x/a.py", "/x/b.py"'),
        (["x/a.py", "x/b.py"], ["x/y/runtime.contract.json"], '"/x/a.py", "/x/b.py"'),
        (["[id]/é*.py"], ["i/é.py"], r'"/\\[id]/é\\*.py"'),
        (['a\\b\t".py'], [], '"/a?b?\\".py"'),
    ],
)
def test_init_stops_early_with_a_line_that_settles_it(
    scratch, monkeypatch, broken, sound, patterns
):
    scratch.code()
    for name in broken:
        scratch.write(name, BROKEN)
    for name in sound:
        scratch.write(name)
    with monkeypatch.context() as patch:
        patch.delattr(Search, "run")
        outcome = scratch.run("init")
    assert advice(outcome) == f"extend-exclude = [{patterns}]"
    assert outcome.err.count(":1: not checked") == len(broken)
    assert not (scratch.folder / "runtime.contract.json").exists()
    scratch.write("portlint.toml", advice(outcome))
    assert scratch.run("init").status == 0


def test_the_line_is_for_the_settings_that_apply(scratch):
    settings = scratch.write("pyproject.toml", "[tool.portlint]\n")
    scratch.code(name="mail/app.py")
    scratch.write("mail/old.py", BROKEN)
    scratch.commit()
    outcome = scratch.run("init", "mail")
    assert "pyproject.toml under [tool.portlint]" in outcome.err
    settings.write_text(f"[tool.portlint]\n{advice(outcome)}")
    assert "extend-exclude" not in scratch.run("init", "mail", "--isolated").err
    assert scratch.run("init", "mail").status == 0


def test_the_line_reaches_a_root_outside_the_project(scratch):
    roots = 'roots = ["../shared"]\n'
    scratch.write("mail/portlint.toml", roots)
    scratch.code(name="mail/app.py")
    for name in ("shared/a.py", "shared/b.py"):
        scratch.write(name, BROKEN)
    scratch.write("mail/portlint.toml", roots + advice(scratch.run("init", "mail")))
    assert scratch.run("init", "mail").status == 0


@pytest.fixture
def project(scratch):
    scratch.code("import vendor", "vendor.mark(os.getenv('PORT'))")
    scratch.write("old.py", BROKEN)
    return scratch


def test_a_cached_result_gives_the_same_refusal(project):
    first = project.run("init")
    assert project.run("scan").err == ""
    assert project.run("init") == first


def test_a_lower_severity_lets_init_write(project):
    assert project.run("init", "--severity", "source.unreadable=warning").status == 0


def test_update_still_adds_what_the_other_files_need(project):
    contract = project.contract()
    assert advice(project.run("update")) == 'extend-exclude = ["/old.py"]'
    assert "PORT" in contract.read_text()


@pytest.mark.parametrize("command", ["check", "scan", "update"])
def test_a_terminal_is_told_before_the_evaluation(project, command):
    project.contract()
    project.write("marker.py", MARKS_THE_EVALUATION)
    project.write("portlint.toml", 'plugins = ["marker.py"]')
    terminal, device = pty.openpty()
    arguments = [sys.executable, "-m", "portlint", command]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=device) as run:
        os.close(device)
        shown = b""
        with contextlib.suppress(OSError), open(terminal, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
    assert run.returncode == 2
    assert shown.index(b"portlint: cannot read old.py") < shown.index(b"evaluating")
    assert "cannot read" not in project.run(command, "--no-cache").err
