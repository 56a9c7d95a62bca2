import os

import pytest


def scanned(scratch, *args):
    return scratch.run("scan", "--files", *args).out.split()


def test_only_first_party_source_is_scanned(scratch):
    kept = ["app/build/a.py", "app/env/a.py", "main.py"]
    left = ["build/a.py", "tests/a.py", "app/test_a.py", ".tox/a.py", "x/a.py", "static/a.js"]
    for name in [*kept, *left, "x/pyvenv.cfg", "node_modules/a.py", "LICENSE"]:
        scratch.write(name)
    scratch.write("run", "#!/usr/bin/env python3\n")
    os.symlink("main.py", "alias.py")
    os.symlink(".", "loop")
    os.mkfifo("pipe")
    assert scanned(scratch) == [*kept, "run"]
    scratch.write("portlint.toml", 'extend-exclude = ["./app", "!tests/"]')
    assert scanned(scratch) == ["main.py", "run", "tests/a.py"]


def test_git_decides_what_is_ignored_and_tracked(scratch):
    for name in ("a.py", "gen/b.py", "gen/c.py"):
        scratch.write(name)
    scratch.write(".gitignore", "gen/\n")
    assert scanned(scratch) == ["a.py"]
    assert scratch.run("scan", "--tracked").status == 2
    scratch.commit()
    scratch.git("add", "-f", "gen/b.py")
    scratch.write("new.py")
    assert scanned(scratch) == ["a.py", "gen/b.py", "new.py"]
    assert scanned(scratch, "--tracked") == ["a.py", "gen/b.py"]
    assert scanned(scratch, "gen") == ["gen/b.py", "gen/c.py"]


@pytest.mark.parametrize("make", [os.mkfifo, lambda name: os.symlink(name, name)])
def test_source_that_is_no_file_is_reported(scratch, make):
    scratch.code()
    scratch.contract()
    make("odd.py")
    assert scratch.check() == (2, ["error source.unreadable odd.py"])


def test_a_folder_that_cannot_be_listed_is_reported(scratch):
    scratch.code()
    scratch.contract()
    for _ in range(20):  # past the longest path that the system takes, even for root
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    os.chdir(scratch.folder)
    status, (diagnostic,) = scratch.check()
    assert (status, diagnostic[:27]) == (2, "error source.unreadable ddd")


def test_only_vendored_source_is_remarked_on(scratch):
    for name in ("app.py", "css/vendor/a.css", "lib/vendor/a.py"):
        scratch.write(name)
    assert "`lib/vendor/` taken for vendored code" in scratch.run("scan", "--files").err


def test_a_monorepo_checks_each_project(scratch):
    scratch.code('os.environ["A"]', name="services/a/app.py")
    scratch.contract("services/a", env=["A"])
    scratch.write("services/a/portlint.toml", 'roots = ["../../shared"]')
    scratch.code('os.environ["S"]', name="shared/s.py")
    scratch.code(name="services/new/app.py")
    assert scratch.check() == (1, ["error env.static S", "warning source.uncovered services/new"])
    assert scratch.check("services/a") == (1, ["error env.static S"])
    scratch.write("services/new/runtime.contract.json", "{,}")
    status, diagnostics = scratch.check()
    assert (status, "error env.static S" in diagnostics) == (2, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("exclud = []", "pyproject.toml:2: unknown setting `exclud`; did you mean `exclude`"),
        ('roots = "src"', "pyproject.toml:2: `roots` must be a list"),
        ('roots = ["src"]', "`src`, which does not exist"),
        ('severity = { "env.statc" = "off" }', "pyproject.toml:2: unknown rule"),
        ("fail-on = error", "pyproject.toml:2:11: not valid TOML"),
        ("fail-on = \u201cerror\u201d", "(found left double quotation mark)"),
        (r"extend-exclude = ['.\scripts']", "has a backslash; use / in paths"),
        ("[tool.portlint.severity]\nroots = []", "pyproject.toml:3: `roots` is a setting"),
        ('extend-exclude = ["*.py"]', "no source"),
    ],
)
def test_bad_settings_stop_the_run(scratch, line, message):
    scratch.code()
    scratch.write("pyproject.toml", f"[tool.portlint]\n{line}\n")
    outcome = scratch.run("scan")
    assert outcome.status == 2
    assert message in outcome.err


def test_a_plug_in_s_path_may_be_spelled_as_on_windows(scratch):
    scratch.write("tools/local.py", "raise ValueError('reached')")
    scratch.write("portlint.toml", r"plugins = ['tools\local.py']")
    assert "reached" in scratch.run("rules").err


@pytest.mark.parametrize(
    ("name", "text", "is_remarked_on"),
    [
        ("speed_test.py", "import socket\n", True),
        ("shop/ab_test.py", "def variant(user):\n    assert user\n", True),
        ("test_link.py", "def test_link(): ...\nif __name__ == '__main__': test_link()\n", True),
        ("shop/test_cart.py", "def test_total(): ...\n", False),
        ("shop/tests.py", "from django.test import TestCase\n", False),
        ("shop/tests.py", "# Nothing yet.\n", False),
        ("conftest.py", "import sys\n", False),
        ("tests/speed_test.py", "import socket\n", False),
        ("imported_test.py", "import socket\n", False),
    ],
)
def test_a_file_left_out_for_its_name_alone_is_remarked_on(scratch, name, text, is_remarked_on):
    scratch.code("import imported_test")
    scratch.write(name, text)
    for command in ("init", "check", "scan"):
        assert (f"`{name}` named like a test" in scratch.run(command).out) == is_remarked_on
