"""A scratch project that tests drive through the command line, and its surroundings."""

import json
import os
import subprocess
from shutil import which
from threading import Thread
from typing import NamedTuple

import pytest
from commands.triage.server import KEY, Server
from sampling import sample

from portlint import PortlintError
from portlint.cli import main
from portlint.commands.run import landlock

IMPORTS = "import os, sys, time, urllib.request\n"


def pytest_collection_modifyitems(config, items):
    """A test that is asked for by its name or with `-k` is run whole."""
    if not (config.option.keyword or any("::" in each for each in config.args)):
        kept = dict.fromkeys(sample(items))
        config.hook.pytest_deselected(items=[each for each in items if each not in kept])
        items[:] = kept


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Scratch:
    def __init__(self, folder, capsys):
        self.folder = folder
        self._capsys = capsys

    def write(self, name, content=""):
        """Writes text, bytes, or a dict as JSON."""
        if isinstance(content, dict):
            content = json.dumps(content, indent=2) + "\n"
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def code(self, *lines, name="app.py"):
        """Writes a module. Its imports take line 1."""
        return self.write(name, IMPORTS + "".join(f"{line}\n" for line in lines))

    def contract(self, folder=".", **keys):
        return self.write(f"{folder}/runtime.contract.json", keys)

    def run(self, *args):
        return Outcome(main(args), *self._capsys.readouterr())

    def check(self, *args, packages=False):
        """The exit status, and each diagnostic as `severity rule value`.

        Tests import made-up libraries, so the notes about those come only with `packages`.
        """
        outcome = self.run("check", "--format", "json", *args)
        assert outcome.out, outcome.err
        report = json.loads(outcome.out)
        return outcome.status, [
            f"{level} {item['rule']} {item['value']}"
            for level in ("error", "warning", "note")
            for item in report[f"{level}s"]
            if packages or (level, item["rule"]) != ("note", "package.unknown")
        ]

    def git(self, *args):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=self.folder, check=True, capture_output=True)

    def commit(self):
        self.git("init")
        self.git("add", "-A")
        self.git("commit", "-m", "Change")


@pytest.fixture
def scratch(tmp_path, monkeypatch, capsys):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Scratch(folder, capsys)


@pytest.fixture(scope="session")
def namespaces():
    if not which("unshare") or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("no user namespaces")


@pytest.fixture(scope="session")
def enforceable():
    try:
        landlock.version()
    except PortlintError:
        pytest.skip("no Landlock")


@pytest.fixture
def server(monkeypatch):
    """A running model server that the environment names."""
    with Server() as running:
        Thread(target=running.serve_forever, args=(0.005,)).start()
        monkeypatch.setenv("MODEL_BASE_URL", running.url)
        monkeypatch.setenv("MODEL_API_KEY", KEY)
        yield running
        running.closing.set()
        running.shutdown()
