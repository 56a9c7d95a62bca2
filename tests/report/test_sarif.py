"""What GitHub and the VS Code viewer need from SARIF."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft4Validator
from report.samples import CONTRACT, one_cause, quoting, report_of, typical, undeclared

from portlint.model.records import Site
from portlint.model.results import Edit, Fix
from portlint.report import render
from portlint.report.sarif import over_limits

SOMEWHERE = Site("a.py", 1, 1, 1, 2)


def run_of(report):
    (run,) = json.loads(render(report, "sarif"))["runs"]
    return run


def result_of(report):
    return run_of(report)["results"][0]


def incomplete():
    return report_of({}, [undeclared(SOMEWHERE, rule="source.unreadable")], status=2)


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names no schema file")
@pytest.mark.parametrize("report", [typical(), one_cause(), incomplete(), report_of({}, status=0)])
def test_it_meets_the_schema(report):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    assert list(Draft4Validator(schema).iter_errors(json.loads(render(report, "sarif")))) == []


def test_each_result_points_to_a_rule_with_help():
    run = run_of(typical())
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"]
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))


def test_a_trace_is_a_code_flow_from_the_site_to_the_read():
    stops = result_of(typical())["codeFlows"][0]["threadFlows"][0]["locations"]
    files = [stop["location"]["physicalLocation"]["artifactLocation"]["uri"] for stop in stops]
    assert files == ["app/config.py", "app/env.py"]


def test_columns_count_utf16_units_and_uris_are_encoded():
    report = quoting('"\U0001f600é"; read()', "read()", file="my app/é\udcff.py")
    assert result_of(report)["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/%C3%A9%FF.py"},
        "region": {"startLine": 1, "startColumn": 8, "endLine": 1, "endColumn": 14},
    }


def test_a_message_holds_no_backtick_placeholder_or_link():
    item = undeclared(SOMEWHERE, "${DIR}/x", why="writes `${DIR}/{0}` [a](b)", help="")
    result = result_of(report_of({}, [item]))
    assert result["message"]["text"] == r"writes '$DIR/{{0}}' \[a\](b)."
    assert result["properties"]["value"] == "${DIR}/x"


def test_each_project_is_a_run_in_a_category_of_its_own():
    report = typical()
    nested = report.projects[0]._replace(folder=Path.cwd() / "services" / "api")
    runs = json.loads(render(report._replace(projects=(*report.projects, nested)), "sarif"))["runs"]
    assert [run["automationDetails"]["id"] for run in runs] == [
        "portlint/",
        "portlint/services/api/",
    ]


def test_only_an_incomplete_check_is_an_unsuccessful_run():
    assert run_of(typical())["invocations"][0]["executionSuccessful"] is True
    run = run_of(incomplete())
    assert run["invocations"][0]["executionSuccessful"] is False
    assert len(run["results"]) == 1


def test_a_fix_that_repeats_a_password_is_left_out():
    fix = Fix("Add", (Edit(SOMEWHERE._replace(file=CONTRACT), '"https://ana:hunter2@x.org"'),))
    assert "fixes" not in result_of(report_of({}, [undeclared(SOMEWHERE, fix=fix)]))


@pytest.mark.parametrize(
    ("projects", "results", "said"),
    [
        (20, 5_000, ""),
        (21, 1, "over 20 projects"),
        (1, 5_001, "only 5,000"),
        (1, 25_001, "rejects"),
    ],
)
def test_githubs_limits_are_announced(projects, results, said):
    report = report_of({}, [undeclared(SOMEWHERE)] * results)
    excesses = list(over_limits(report._replace(projects=report.projects * projects)))
    assert [said in each for each in excesses] == [True] * bool(said)
