"""Severities and directives, for findings whose value is unknown."""

import re

import pytest

from portlint.commands.check.checker import checker_for, read_contract
from portlint.model.records import Cause, Comment, Finding, Inventory, Site
from portlint.project import DiskTree, Override, open_project

KINDS = {"env.dynamic": "env", "fs.dynamic": "writes", "net.dynamic": "hosts"}
CAUSE = Site("paths.py", 7, 1, 7, 9)


def unknown(rule, line, cause):
    return Finding(Site("jobs.py", line, 1, line, 2), KINDS[rule], rule, "*", cause=cause)


@pytest.fixture
def judged(scratch):
    def judge(findings, directive=None, overrides=()):
        scratch.code()
        scratch.contract(writes=["<dynamic>"])
        project = open_project(DiskTree(scratch.folder), scratch.folder)
        comments = (Comment(CAUSE, directive, 7, 7),) if directive else ()
        inventory = Inventory((), tuple(findings), comments, ())
        verdict = checker_for(project, overrides).judge(inventory, read_contract(project))
        return [each for each in verdict.diagnostics if each.rule != "contract.unused"]

    return judge


@pytest.mark.parametrize(
    ("kind", "severities"),
    [
        ("input", ["warning", "note", "note"]),
        ("unknown", ["warning", "warning", "note"]),
        ("lost", ["warning", "warning", "warning"]),
    ],
)
def test_only_the_default_severity_depends_on_the_cause(judged, kind, severities):
    findings = [unknown(rule, line, Cause(kind, CAUSE)) for line, rule in enumerate(KINDS, 1)]
    assert [each.severity for each in judged(findings)] == severities
    for chosen in ("error", "warning", "note"):
        found = judged(findings, overrides=[Override("*", chosen, "--severity")])
        assert [each.severity for each in found] == [chosen] * 3


def test_with_no_cause_given_a_value_is_unknown_where_it_stands(judged):
    (found,) = judged([unknown("fs.dynamic", 1, None)])
    assert (found.severity, found.cause) == ("warning", Cause("unknown", found.site))


@pytest.mark.parametrize(
    ("directive", "left"),
    [
        ("allow fs.dynamic -- the operator's choice", [("fs.dynamic", 3)]),
        ("assume writes /data/ -- a volume", [("fs.write", 1), ("fs.write", 2), ("fs.dynamic", 3)]),
    ],
)
def test_a_directive_at_a_cause_speaks_for_every_finding_with_it(judged, directive, left):
    causes = [CAUSE, CAUSE, CAUSE._replace(line=8)]
    findings = [unknown("fs.dynamic", n, Cause("lost", site)) for n, site in enumerate(causes, 1)]
    assert [(each.rule, each.site.line) for each in judged(findings, directive)] == left


def test_the_edit_that_the_report_gives_settles_every_site(scratch):
    paths = ["import locator", "ROOT = locator.find()"]
    scratch.code(*paths, name="paths.py")
    scratch.code("from paths import ROOT", 'open(f"{ROOT}/a", "w")', 'open(f"{ROOT}/b", "w")')
    scratch.contract(writes=["<dynamic>"])
    report = scratch.run("check").out
    assert report.count("warning[") == 1
    assert "--> paths.py:3:" in report
    comment = re.search(r"`(# portlint: .*)` at the cause", report)[1]
    scratch.code(paths[0], f"{paths[1]}  {comment}", name="paths.py")
    assert scratch.check() == (0, [])


def test_an_address_that_a_server_sent_is_input(scratch):
    scratch.code(
        "import requests", 'requests.get(requests.get("https://a.example.org").json()["next"])'
    )
    scratch.contract(hosts=["a.example.org"])
    assert scratch.check() == (0, ["note net.dynamic *"])
