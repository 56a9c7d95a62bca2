"""A report's last lines fit the way that it was asked for."""

import sys

import pytest

import portlint


def test_under_since_the_advice_does_not_declare_the_older_problems(scratch):
    scratch.contract()
    scratch.code('os.getenv("OLD")')
    scratch.commit()
    scratch.code('os.getenv("OLD")', 'os.getenv("NEW")')
    assert "portlint update" in scratch.run("check").out
    status, out, _ = scratch.run("check", "--since", "HEAD")
    assert (status, "portlint update" in out) == (1, False)
    assert 'add "NEW" to "env"' in out


@pytest.mark.parametrize(
    ("status", "verdict"),
    [
        (0, "Passed: no problems observed."),
        (2, "Failed: the command did not succeed; no problems observed."),
    ],
)
def test_run_tells_the_command_s_failure_from_its_own(scratch, status, verdict):
    scratch.contract()
    scratch.code(f"sys.exit({status})")
    outcome = scratch.run("run", "--", sys.executable, "app.py")
    assert (outcome.status, outcome.out.splitlines()[-1]) == (status, verdict)


def test_a_monorepo_s_empty_root_is_not_a_project(scratch):
    for service in ("api", "mail"):
        scratch.contract(service)
        scratch.code(name=f"{service}/app.py")
    assert [project.folder.name for project in portlint.check().projects] == ["api", "mail"]
    assert "in 2 files of 2 projects." in scratch.run("check").out
