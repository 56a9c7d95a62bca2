"""How much the text report prints, and how every format shows a cause."""

import json

import pytest
from report.samples import one_cause, typical, undeclared, unknown_write

from portlint.model.records import Cause, Site
from portlint.report import render, text
from portlint.report.layout import plain

AT_ITS_CAUSE = """\
warning[fs.dynamic]: writes to `*/1.csv`, whose folder cannot be worked out (3 sites)
  --> paths.py:1:8: portlint loses track of the value here
 1 | ROOT = locate('data')
   |        ^^^^^^^^^^^^^^
   + used at jobs.py:1, jobs.py:2, jobs.py:3
help: name it

Passed: 3 warnings in 1 file.
"""


def noisy(warnings, errors=0, projects=1):
    """Each warning has a cause of its own. There is a note, and one warning of another rule."""
    (project,) = typical().projects
    causes = (Cause("unknown", Site("paths.py", n, 1, n, 2)) for n in range(1, warnings + 1))
    diagnostics = (
        *(unknown_write("jobs.py", cause.site.line, cause) for cause in causes),
        *(each for each in project.diagnostics if each.severity != "error"),
        *(undeclared(Site("app/jobs.py", 2, 1, 2, 3), f"NAME_{n}") for n in range(errors)),
    )
    project = project._replace(diagnostics=diagnostics)
    return typical()._replace(projects=(project,) * projects, status=int(errors > 0))


def test_warnings_with_one_cause_stand_there_once():
    assert render(one_cause(), "text") == AT_ITS_CAUSE


@pytest.mark.parametrize("width", [None, 80, 40])
@pytest.mark.parametrize("projects", [1, 40])
@pytest.mark.parametrize("warnings", [0, 2, 4, 200])
def test_a_passing_report_fits_thirty_lines(warnings, projects, width):
    output = plain(text.lines(noisy(warnings, projects=projects), "check", width))
    assert output.count("\n") <= 30
    assert "`--all`" in output
    assert "JavaScript" in output


def test_a_common_warning_hides_no_rare_one():
    assert "nothing reads `OLD`" in render(noisy(200), "text")


def test_every_error_comes_in_full_and_last():
    blocks = render(noisy(200, errors=50), "text").split("\n\n")
    errors = blocks[-51:-1]
    assert all(each.startswith("error[") and "^" in each and "help:" in each for each in errors)
    assert "\n\n".join([*blocks[:-51], blocks[-1]]).count("\n") <= 30


def test_a_warning_that_fails_the_check_is_never_cut():
    report = noisy(200)
    strict = report._replace(projects=(report.projects[0]._replace(fail_on="warning"),), status=1)
    assert render(strict, "text").count("warning[") == 201


def test_all_prints_every_problem_and_every_site():
    output = render(noisy(200), "text", detail="all")
    assert (output.count("warning["), output.count("note[")) == (201, 1)
    assert "jobs.py:3:1: writes to `*/3.csv`" in render(one_cause(), "text", detail="all")


def test_the_flags_choose_how_much_is_printed(scratch):
    scratch.code("child = dict(os.environ)")
    scratch.contract(env=["OLD"])
    assert scratch.run("check", "--quiet") == (0, "", "")
    assert "note[env.whole]" not in scratch.run("check").out
    assert "note[env.whole]" in scratch.run("check", "--all").out
    strict = scratch.run("check", "--quiet", "--fail-on", "warning").out
    assert strict.startswith("warning[contract.unused]")
    assert "note" not in strict
    assert scratch.check("--quiet") == scratch.check()


def test_other_formats_keep_every_diagnostic_and_give_the_cause():
    cause = {"kind": "lost", "file": "paths.py", "line": 1}
    warnings = json.loads(render(one_cause(), "json"))["warnings"]
    assert [each["cause"] for each in warnings] == [cause] * 3
    results = json.loads(render(one_cause(), "sarif"))["runs"][0]["results"]
    assert [each["properties"]["cause"] for each in results] == [cause] * 3
    related = results[0]["relatedLocations"][0]["physicalLocation"]
    assert related["artifactLocation"]["uri"] == "paths.py"
    markdown = render(one_cause(), "markdown")
    assert all(part in markdown for part in ("cause: `paths.py:1`", "jobs.py:3", "*/3.csv"))
    assert render(one_cause(), "github").count("%0Apaths.py:1: portlint loses") == 3
