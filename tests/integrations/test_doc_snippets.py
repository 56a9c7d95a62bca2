"""The snippets that the docs offer for pasting are read by the tools they are meant for."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import snippets
from report.samples import typical

from portlint.report import render


def saved(folder, page, starting=""):
    texts = [text for text in snippets(page, "yaml") if text.startswith(starting)]
    assert texts
    paths = [folder / f"{number}.yml" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def assert_accepted(*command):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("starting", "schema"), [("# .github/", "github-workflows"), ("# .gitlab-ci", "gitlab-ci")]
)
def test_ci_snippets_meet_their_schemas(tmp_path, starting, schema):
    files = saved(tmp_path, "docs/ci.md", starting)
    assert_accepted(sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, *files)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_workflows_pass_actionlint(tmp_path):
    assert_accepted("actionlint", *saved(tmp_path, "docs/ci.md", "# .github/"))


@pytest.mark.parametrize("page", ["docs/guide.md", "docs/pre-commit.md"])
def test_pre_commit_accepts_the_configurations(tmp_path, monkeypatch, page):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "home"))
    files = saved(tmp_path, page)
    assert_accepted(sys.executable, "-m", "pre_commit", "validate-config", *files)


def test_the_problem_matcher_reads_every_concise_line():
    (snippet,) = snippets("docs/editors.md", "jsonc")
    (task,) = json.loads(snippet.partition("\n")[2])["tasks"]
    pattern = task["problemMatcher"]["pattern"]
    lines = render(typical(), "concise").splitlines()
    matches = [re.match(pattern["regexp"], line) for line in lines]
    assert all(matches)
    groups = [pattern[name] for name in ("file", "line", "column", "severity", "code")]
    assert matches[0].group(*groups) == ("app/config.py", "3", "9", "error", "env.static")


@pytest.mark.skipif(not shutil.which("vim"), reason="Vim is not installed")
def test_vim_fills_its_quickfix_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (settings,) = snippets("docs/editors.md", "vim")
    Path("report").write_text(render(typical(), "concise"))
    Path("script.vim").write_text(
        f"{settings}cgetfile report\n"
        "call writefile(map(getqflist(), "
        "{_, e -> join([bufname(e.bufnr), e.lnum, e.col, e.type])}), 'list')\nqall!\n"
    )
    assert_accepted("vim", "-Nes", "-u", "NONE", "-i", "NONE", "-S", "script.vim")
    assert Path("list").read_text().splitlines()[-3:] == [
        "app/jobs.py 3 1 e",
        "app/jobs.py 4 9 n",
        "runtime.contract.json 2 11 w",
    ]
