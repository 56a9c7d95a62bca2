"""docs/plugins.md is true: its example is installed and run, and its names exist."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from pages import named_files, read

from portlint import api

PAGE = read("docs/plugins.md")
FILES = named_files("docs/plugins.md")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder that pip has installed the example in."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name, text in FILES.items():
        (source / name).write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", target, source]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return target


def portlint(site, *args):
    environment = {**os.environ, "PYTHONPATH": str(site)}
    command = [sys.executable, "-m", "portlint", *args]
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_the_installed_example_is_found_by_its_entry_point(scratch, installed):
    scratch.contract()
    scratch.code("import flags", "flags.enabled('cart', default=True)")
    assert scratch.check() == (0, [])  # Also fills the cache, which must not outlive this.

    done = portlint(installed, "check", "--format", "json")
    report = json.loads(done.stdout)
    found = [(each["rule"], each["value"]) for each in report["errors"] + report["warnings"]]
    assert found == [("env.static", "FLAG_CART"), ("flags.default-on", "FLAG_CART")]
    assert done.returncode == 1
    assert "A new deployment" in portlint(installed, "rules", "flags.default-on").stdout
    assert portlint(installed, "check", "--isolated").returncode == 0


def test_an_installed_plugin_that_cannot_be_imported_is_named(scratch, installed, tmp_path):
    [metadata] = installed.glob("*.dist-info")
    (tmp_path / metadata.name).symlink_to(metadata)
    scratch.contract()
    scratch.code()
    done = portlint(tmp_path, "check")
    assert done.returncode == 2
    assert "the plug-in flags (portlint_flags) failed to load: ModuleNotFoundError" in done.stderr


def test_the_example_passes_its_own_test(installed, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(installed)
    (tmp_path / "test_flags.py").write_text(FILES["test_flags.py"], encoding="utf-8")
    runpy.run_path(str(tmp_path / "test_flags.py"))["test_flags"]()
    assert Path(sys.modules.pop("portlint_flags").__file__).parent == installed


def test_the_example_s_rule_passes_its_own_test(tmp_path, monkeypatch):
    for name in ("portlint_flags.py", "test_default_on.py"):
        (tmp_path / name).write_text(FILES[name], encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    runpy.run_path("test_default_on.py")["test_default_on"](tmp_path / "scratch")
    assert (tmp_path / "scratch" / "app.py").exists()


def test_the_members_of_values_exist():
    rows = re.findall(r"^\| `(Value|Text|Project)` \| (.*?) \|", PAGE, re.MULTILINE)
    members = [(owner, name) for owner, cell in rows for name in re.findall(r"`(\w+)", cell)]
    assert members
    assert [each for each in members if not hasattr(getattr(api, each[0]), each[1])] == []
