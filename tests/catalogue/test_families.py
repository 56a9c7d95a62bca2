"""What a family means to `check`, `init`, `run` and the Deno export."""

import json
import sys

import pytest

ROW = """\
[[call]]
name = "acme.connect"
env = { value = "ACME_KEY" }
family = ["ACME_*", "{HTTP,HTTPS}_PROXY"]
"""
LIBRARY = """\
import os
def connect():
    seen = [os.getenv(name) for name in ("ACME_KEY", "ACME_REGION", "ACME_PROFILE")]
    assert seen == ["key", "eu", None], seen
"""


@pytest.fixture(autouse=True)
def project(scratch):
    scratch.write("portlint.toml", ROW)
    scratch.code("import acme", "acme.connect()")


def test_a_family_needs_no_entry(scratch):
    assert scratch.run("init").status == 0
    assert json.loads((scratch.folder / "runtime.contract.json").read_text())["env"] == ["ACME_KEY"]
    assert scratch.check() == (0, [])


def test_it_keeps_a_matching_entry_from_being_unused(scratch):
    scratch.contract(env=["ACME_KEY", "ACME_REGION", "HTTPS_PROXY", "STRAY"])
    assert scratch.check() == (0, ["warning contract.unused STRAY"])


def test_the_rule_lists_it_when_turned_on(scratch):
    scratch.contract(env=["ACME_KEY", "HTTP_PROXY"])
    scratch.write("portlint.toml", f'severity = {{ "env.library" = "note" }}\n{ROW}')
    assert scratch.check() == (0, ["note env.library ACME_*", "note env.library HTTPS_PROXY"])


def test_deno_is_granted_it(scratch):
    scratch.contract(env=["ACME_KEY"])
    assert "ACME_KEY,ACME_*,HTTPS_PROXY,HTTP_PROXY," in scratch.run("export", "deno").out


def test_run_passes_it_on_from_a_file_and_never_from_the_shell(scratch, monkeypatch):
    scratch.contract(env=["ACME_KEY"])
    scratch.write("../site-packages/acme.py", LIBRARY)
    scratch.write("a.env", "ACME_KEY=key\nACME_REGION=eu\n")
    monkeypatch.setenv("ACME_PROFILE", "mine")
    start = "import sys; sys.path.append('../site-packages'); import app"
    outcome = scratch.run("run", "--env-file", "a.env", "--", sys.executable, "-B", "-c", start)
    assert (outcome.status, "withheld" in outcome.err) == (0, False), outcome
