"""The formats that other programs read, SARIF apart."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report.samples import report_of, typical, undeclared

from portlint.model.records import Finding, Site, Step
from portlint.report import CHECK_FORMATS, render

HOSTILE = [
    "\x1b[2J\x9b\x07\u202e",
    "\n::error::planted\r::stop-commands::x",
    "::error::planted",
    "##[error]planted",
    "<img src=x> [link](x) ![i](x) **b** _i_ ~~s~~ &amp; \\",
    "` <b>a</b> `` <b>b</b> ``` <b>c</b> \\`",
    "`a`@team `b` www.example.org #12",
    "\n\n# heading\n| a |\n|---|",
]


def planted(text):
    """A report with `text` in every place that the analysed project controls."""
    site = Site(f"{text}.py", 1, 1, 1, 2)
    trace = (Step(site, text),)
    diagnostics = [undeclared(site, text, trace=trace), undeclared(site, why=text, help=text)]
    finding = Finding(site, "env", "env.static", text, trace, default=text)
    return report_of({site.file: text}, diagnostics, [finding], remarks=(text,))


def test_concise():
    assert render(typical(), "concise").splitlines()[-1] == (
        "runtime.contract.json:2:11: warning[contract.unused]: nothing reads `OLD`"
    )


def test_check_json():
    document = json.loads(render(typical(), "json"))
    assert [document[key] for key in ("version", "status", "scanned", "findings")] == [1, 1, 3, 5]
    assert [len(document[key]) for key in ("errors", "warnings", "notes")] == [3, 1, 1]
    assert document["errors"][0] == {
        "file": "app/config.py",
        "line": 3,
        "column": 9,
        "end_line": 3,
        "end_column": 22,
        "kind": "env",
        "rule": "env.static",
        "value": "DEBUG",
        "trace": [{"file": "app/env.py", "line": 4, "note": "`flag` passes it to `os.getenv`"}],
        "project": ".",
        "why": "reads `DEBUG`, which the contract does not declare",
        "help": 'add "DEBUG" to "env"',
    }


def test_scan_json_gives_each_kind_its_own_keys():
    optional, required, *_, clock = json.loads(render(typical(), "json", "scan"))["findings"]
    assert (optional["required"], optional["default"]) == (False, "0")
    assert (required["required"], required["default"]) == (True, None)
    assert clock["injected"] is True
    assert "injected" not in optional
    assert "required" not in clock


def test_shells_get_paths_from_the_cwd_and_code_hosts_from_the_git_root():
    cwd = Path.cwd()
    report = report_of({}, [undeclared(Site("../shared/a.py", 1, 1, 1, 2))], folder=cwd / "api")
    report = report._replace(repository=cwd.parent)
    assert render(report, "concise").startswith("shared/a.py:1:1:")
    assert json.loads(render(report, "json"))["errors"][0]["file"] == "shared/a.py"
    for format in ("github", "gitlab", "sarif"):
        assert f"{cwd.name}/shared/a.py" in render(report, format)


def test_github_annotates_each_problem_before_any_repeat_and_prints_the_text_too():
    output = render(typical(), "github")
    assert re.findall(r"^::(\w+)", output, re.MULTILINE) == [
        *("error", "warning", "notice"),
        *("error", "error"),
    ]
    assert output.endswith(render(typical(), "text"))


def test_github_escapes_and_gives_no_columns_for_several_lines():
    report = report_of({}, [undeclared(Site("a,b:%.py", 1, 5, 2, 3), why="100%0A", help="h")])
    assert render(report, "github").splitlines()[0] == (
        "::error title=portlint env.static,file=a%2Cb%3A%25.py,line=1,endLine=2::100%250A%0Ahelp: h"
    )


def test_gitlab_fingerprints_are_distinct_and_survive_moved_lines():
    def issues(*lines):
        diagnostics = [undeclared(Site("a.py", line, 1, line, 2)) for line in lines]
        return json.loads(render(report_of({}, diagnostics), "gitlab"))

    before, after = issues(1, 2), issues(7, 9)
    assert before[0]["fingerprint"] != before[1]["fingerprint"]
    assert [item["fingerprint"] for item in before] == [item["fingerprint"] for item in after]
    assert after[0]["severity"] == "major"
    assert after[0]["location"] == {"path": "a.py", "lines": {"begin": 7, "end": 7}}


def test_markdown_fits_in_a_comment_and_says_what_it_left_out():
    diagnostics = [undeclared(Site("a.py", 1, 1, 1, 2), f"NAME_{n}") for n in range(2000)]
    output = render(report_of({}, diagnostics), "markdown")
    assert len(output) < 65_536
    assert f"and {2000 - output.count('**error**'):,} more problems" in output


@pytest.mark.parametrize("text", HOSTILE)
def test_the_projects_text_commands_no_terminal_and_no_runner(text):
    report = planted(text)
    outputs = {format: render(report, format) for format in CHECK_FORMATS}
    outputs |= {view: render(report, "text", view) for view in ("scan", "why")}
    for name, output in outputs.items():
        assert output.replace("\n", "").isprintable(), name
        assert "##[" not in output, name
        assert not re.search(r"^\s*::(?!error title=portlint ).*::", output, re.MULTILINE), name


@pytest.mark.parametrize("text", HOSTILE)
def test_the_projects_text_adds_no_markdown(text):
    def markup(report):
        html = MarkdownIt("gfm-like", {"linkify": False}).render(render(report, "markdown"))
        return re.sub(r"<code>.*?</code>", "", html)

    assert re.findall(r"<[^>]*>", markup(planted(text))) == re.findall(
        r"<[^>]*>", markup(planted("plain"))
    )
    assert not re.search(r"@team|www\.|#12", markup(planted(text)))


def test_json_gives_back_the_exact_text():
    text = "##[x] \udcff \U0001f600"
    assert json.loads(render(planted(text), "json"))["errors"][0]["value"] == text
