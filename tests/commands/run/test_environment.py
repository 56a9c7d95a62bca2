"""Env files, and which variables a command is given."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from portlint.commands.confine.env_files import read_env_file
from portlint.model.errors import PortlintError

CLEAN = "PORT=80\nNAME=Zoë K\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        "# ours\n\nexport PORT = 80 # web\n\ufeffNAME='Zoë K'".encode(),
    ],
)
def test_files_as_people_save_them(scratch, content):
    assert read_env_file(scratch.write("a.env", content)) == {"PORT": "80", "NAME": "Zoë K"}


@pytest.mark.parametrize(
    "line",
    ['KEY="hunter2', "KEY: hunter2", "hunter2", "$env:KEY=hunter2", "KEY=\u201chunter2\u201d"],
)
def test_a_bad_line_is_named_but_not_quoted(scratch, line):
    scratch.write("a.env", f"PORT=80\n\n{line}\n")
    with pytest.raises(PortlintError, match=r"^a\.env:3: ") as refusal:
        read_env_file(Path("a.env"))
    assert "hunter2" not in str(refusal.value)


def test_only_declared_variables_and_the_basics_arrive(scratch, watch, monkeypatch):
    scratch.contract(env=["APP_*"])
    for name in ("APP_SHELL", "APP_BOTH", "PROFILE_KEY"):
        monkeypatch.setenv(name, "shell")
    scratch.write("a.env", "APP_BOTH=file\nSTRAY=file\n")
    scratch.code("import json", "json.dump(dict(os.environ), open('seen.json', 'w'))")
    run = watch(sys.executable, "app.py", options=["--env-file", "a.env"])
    seen = json.loads(Path("seen.json").read_text())
    assert (seen["APP_SHELL"], seen["APP_BOTH"], "PATH" in seen) == ("shell", "file", True)
    assert not seen.keys() & {"PROFILE_KEY", "STRAY"}
    assert "does not declare them: " in run.text
    assert "STRAY" in run.text


def test_a_missing_required_variable_stops_everything(scratch):
    scratch.contract(env=[{"value": "NEEDED", "required": True}])
    outcome = scratch.run("run", "--", "touch", "ran")
    assert (outcome.status, Path("ran").exists()) == (2, False)
    assert "`NEEDED`" in outcome.err


def test_values_arrive_as_utf_8_in_an_ascii_locale(scratch):
    scratch.contract(env=["NAME"])
    scratch.write("a.env", "NAME=Zoë\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "portlint", "run", "--env-file", "a.env", "printenv", "NAME"]
    done = subprocess.run(command, env=os.environ | ascii_only, capture_output=True)
    assert done.stdout.startswith("Zoë\n".encode()), done.stderr


def test_what_the_image_sets_for_the_interpreter_passes_from_an_env_file(scratch, watch):
    scratch.contract()
    scratch.write("Dockerfile", "FROM python\nCOPY . .\nENV PYTHONOPTIMIZE=1 OTHER=1\n")
    scratch.write("a.env", "PYTHONOPTIMIZE=1\nOTHER=1\n")
    scratch.code("assert False")
    run = watch(options=["--env-file", "a.env"])
    assert run.status == 0
    assert "does not declare them: OTHER\n" in run.text


def test_inside_the_image_its_variables_pass(scratch, watch, monkeypatch):
    scratch.contract()
    scratch.code()
    scratch.write("Dockerfile", "FROM python\nCOPY . .\nENV SAME=1 CHANGED=1\n")
    monkeypatch.setenv("SAME", "1")
    monkeypatch.setenv("CHANGED", "2")
    assert watch("sh", "-c", 'test "$SAME/$CHANGED" = 1/').status == 0
