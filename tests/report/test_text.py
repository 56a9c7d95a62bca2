"""The wording and layout of the text reports."""

import pytest
from report.samples import quoting, report_of, typical, undeclared

from portlint.model.records import Finding, Site
from portlint.report import render, text
from portlint.report.layout import plain

CHECK = """\
warning[contract.unused]: nothing reads `OLD`
  --> runtime.contract.json:2:11
 2 |   "env": ["OLD"],
   |           ^^^^^
help: remove it

runtime.contract.json
         declared  found  sites  unused  comments  unresolved
  env           1      2      4       1         0           0
  clock         1      1      1       0         0           0
  - 2 JavaScript files were left out

Not shown: 1 note (env.whole). Add `--all` to see everything.

error[env.static]: reads `DEBUG`, which the contract does not declare (3 sites)
  --> app/config.py:3:9
 3 | DEBUG = flag("DEBUG")
   |         ^^^^^^^^^^^^^
   = app/env.py:4: `flag` passes it to `os.getenv`
   + also at app/jobs.py:2, app/jobs.py:3
help: add "DEBUG" to "env"

Failed: 3 errors, 1 warning and 1 note in 3 files.
If the code is right, run `portlint update` and commit the contract with it.
Otherwise follow the help for each problem; `portlint rules env.static` explains that rule.
"""
SCAN = """\
env: 2 values at 4 sites
  *      app/jobs.py:4 (env.whole)
  DEBUG  app/config.py:3, app/jobs.py:2, app/jobs.py:3 (default "0", required)

clock: 1 value at 1 site
  time.time  app/jobs.py:5 (injected)

  - 2 JavaScript files were left out
5 findings in 3 files.
"""
WHY = """\
env DEBUG
  app/config.py:3:9 (default "0")
    = app/env.py:4: `flag` passes it to `os.getenv`
  app/jobs.py:2:1 (required)

2 sites in 3 files.
"""


def changed(report, **changes):
    return report._replace(projects=(report.projects[0]._replace(**changes),))


def excerpt(report, width=None):
    lines = plain(text.lines(report, "check", width)).splitlines()
    return [line for line in lines if " |" in line]


def test_check():
    assert render(typical(), "text") == CHECK


def test_scan():
    assert render(changed(typical(), diagnostics=()), "text", "scan") == SCAN


def test_why():
    findings = typical().projects[0].findings[:2]
    report = changed(typical(), findings=findings, diagnostics=(), remarks=())
    assert render(report, "text", "why") == WHY


def test_a_clean_check_gives_no_advice():
    assert render(report_of({"a.py": ""}, status=0), "text") == "Passed: no problems in 1 file.\n"


@pytest.mark.parametrize("view", ["check", "scan", "why"])
def test_an_unreadable_file_is_named_but_not_quoted(view):
    broken = undeclared(Site("a.py", 1, 1, 1, 2), rule="source.unreadable", why="bad syntax")
    output = render(report_of({"a.py": "setting('x', 'hunter2'"}, [broken], status=2), "text", view)
    assert "a.py:1:1" in output
    assert "Incomplete: " in output
    assert "hunter2" not in output


def test_a_value_at_many_sites_is_one_problem():
    diagnostics = [undeclared(Site("a.py", line, 1, line, 2)) for line in range(1, 101)]
    output = render(report_of({"a.py": "x\n" * 100}, diagnostics), "text")
    assert output.count("error[") == 1
    assert "a.py:25 and 75 more" in output
    assert "100 errors" in output


@pytest.mark.parametrize("width", [30, 44, 60])
@pytest.mark.parametrize("view", ["check", "scan", "why"])
def test_a_narrow_terminal_wraps_between_words(view, width):
    output = plain(text.lines(typical(), view, width))
    assert max(len(line) for line in output.splitlines() if "-->" not in line) <= width
    assert "app/config.py:3" in output


def test_carets_allow_for_tabs_and_wide_characters():
    assert excerpt(quoting("\t名前 = read()\n", "read()")) == [
        " 1 |     名前 = read()",
        "   |            ^^^^^^",
    ]


def test_a_long_line_is_cut_around_the_site():
    assert excerpt(quoting("a" * 5000 + " read() " + "b" * 5000, "read()"), width=30) == [
        " 1 | ...aaaaaaaaaaaa read()...",
        "   |                 ^^^^^^",
    ]


def test_a_site_of_many_lines_shows_its_first_three():
    call = "read(\n  1,\n  2,\n)"
    assert excerpt(quoting(f"x = {call}\n", call))[::2] == [
        " 1 | x = read(",
        " 2 |   1,",
        " 3 |   2,",
    ]


def test_only_real_line_ends_count():
    report = report_of({"a.py": "a\x0c\u2028\rb\r\nread()"}, [undeclared(Site("a.py", 3, 1, 3, 7))])
    assert excerpt(report)[0] == " 3 | read()"


def test_a_file_that_has_gone_is_reported_without_an_excerpt():
    report = report_of({}, [undeclared(Site("gone.py", 3, 1, 3, 7))])
    assert "--> gone.py:3:1\nhelp:" in render(report, "text")


def test_scan_lists_links_and_ports_apart_from_hosts():
    site = Site("a.py", 1, 1, 1, 2)
    findings = [
        Finding(site, "hosts", "net.literal", "api.example.org", contact="connects"),
        Finding(site, "hosts", "net.literal", "docs.example.org", contact="link"),
        Finding(site, "hosts", "net.port", "8000"),
    ]
    sections = render(report_of({}, findings=findings), "text", "scan").split("\n\n")[:-1]
    assert [(each.split()[0], each.split()[-2]) for each in sections] == [
        ("hosts:", "api.example.org"),
        ("links:", "docs.example.org"),
        ("ports:", "8000"),
    ]


def test_a_comment_to_paste_stays_on_one_line():
    comment = "`# portlint: allow env.static -- reason`"
    item = undeclared(Site("a.py", 1, 1, 1, 2), help=f"declare it, or explain it with {comment}")
    assert comment in plain(text.lines(report_of({}, [item]), "check", 60))
