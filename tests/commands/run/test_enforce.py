"""What the kernel refuses under `run --enforce`, and how that is reported."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from portlint.commands.run import landlock

pytestmark = pytest.mark.usefixtures("enforceable")
ATTEMPTS = 'for each; do sh -c "$each" 2>/dev/null && echo "$each"; done; true'


@pytest.fixture
def succeeding(scratch):
    """Those of the shell commands that work, each in a grandchild that is not Python."""

    def attempt(*commands, options=()):
        run = [sys.executable, "-m", "portlint", "run", "--enforce", "-o", os.devnull, *options]
        words = [*run, "--", "sh", "-c", ATTEMPTS, "sh", *commands]
        done = subprocess.run(words, capture_output=True, text=True)
        assert done.returncode != 2, done.stderr
        return done.stdout.splitlines()

    scratch.code()
    return attempt


def test_only_the_declared_paths_can_be_changed(scratch, succeeding):
    scratch.contract(writes=["./out/deep/", "./logs/app.log"])
    allowed = [
        "mkdir out/deep/a",
        "echo > logs/app.log",
        "mktemp",
        "echo > /dev/null",
    ]
    refused = ["echo > new", "echo >> app.py", "rm app.py", "mkdir out/b", "echo > ../beside"]
    refused += ["echo > logs/other.log", "mktemp -p /tmp"]
    assert [each for each in succeeding(*allowed, *refused) if each[0] != "/"] == allowed


def test_a_file_beside_the_code_is_not_widened(scratch, succeeding):
    scratch.contract(writes=["./boot.log", "./idle.log", "./app.db"])
    attempts = "echo up > boot.log", "echo > other.log", "echo > app.db", "rm app.py"
    assert succeeding(*attempts) == ["echo up > boot.log"]
    assert not Path("idle.log").exists()


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("app.py", "open('../precious', 'w'); open('../made/a', 'w')"),
        ("app.js", "const fs = require('fs'); fs.rmSync('../precious'); fs.mkdirSync('../made')"),
    ],
)
@pytest.mark.parametrize("options", [(), ("--severity", "fs.write=off")])
def test_a_write_that_analysis_finds_needs_an_entry(scratch, succeeding, file, source, options):
    scratch.contract(writes=[])
    scratch.write(file, source)
    precious = scratch.write("../precious", "kept")
    assert succeeding("echo > ../precious", "test -e ../made", options=options) == []
    assert precious.read_text() == "kept"


def test_an_allow_comment_opens_its_own_path(scratch, succeeding):
    scratch.contract()
    scratch.code("open('out/a', 'w')  # portlint: allow fs.write -- old", "open('out/b', 'w')")
    assert succeeding("echo > out/a", "echo > out/b") == ["echo > out/a"]


@pytest.mark.parametrize(
    "entry", ["../data/a.txt", "../data/*.csv", "../data/a.db", "../data/a.pid"]
)
def test_an_entry_does_not_open_the_files_beside_it(scratch, succeeding, entry):
    scratch.contract(writes=[entry])
    scratch.write("../data/precious")
    own = f"echo > {scratch.write(entry.replace('*', 'a'))}"
    assert succeeding(own, "echo > ../data/precious", "rm ../data/precious") == [own]


def test_a_database_in_a_folder_of_its_own_can_have_a_journal(scratch, watch):
    scratch.code("import sqlite3; sqlite3.connect('data/a.db').execute('create table t(a)')")
    scratch.contract(writes=["./data/a.db"])
    assert watch(options=["--enforce"]).status == 0
    assert os.listdir("data") == ["a.db"]


def test_a_database_among_the_code_is_told_of_early_and_fails_the_run(scratch, watch):
    scratch.code(
        "import sqlite3, contextlib",
        "with contextlib.suppress(Exception): sqlite3.connect('a.db').execute('create table t(a)')",
    )
    scratch.contract(writes=["./a.db"])
    first = watch()
    assert first.status == 0 and "move `./a.db` to a folder of its own" in first.remarks
    assert watch(options=["--enforce"]).status == 1


def test_an_undeclared_file_beside_a_wildcard_fails_the_run(scratch, watch):
    scratch.code()
    scratch.contract(writes=["./out/*.csv"])
    assert watch("touch", "out/a.csv", options=["--enforce"]).status == 0
    run = watch("touch", "out/b.csv", "out/c.txt", options=["--enforce"])
    assert (run.status, run.problems) == (1, ["runtime.contract.json:1 fs.write ./out/c.txt"])


def test_a_variable_alone_does_not_open_a_database(scratch, succeeding, monkeypatch):
    monkeypatch.setenv("DB", "sqlite:///../data/a.db")
    scratch.contract(env=["DB"])
    assert succeeding("test -e ../data") == []


@pytest.mark.parametrize("path", ["signing.key", "keys/signing.key"])
def test_a_declared_file_is_missing_until_the_program_writes_it(scratch, watch, path):
    scratch.code(f"os.path.exists('{path}') or open('{path}', 'w').write(str(os.getpid()))")
    scratch.contract(writes=[f"./{path}", "./idle/"])
    before = {*Path().rglob("*")}
    assert watch(options=["--enforce"]).status == 0
    key = Path(path).read_text()
    assert (key.isdecimal(), Path(path).is_symlink()) == (True, False)
    assert {*Path().rglob("*")} - before == {Path(path), Path(path).parent} - {Path()}
    assert (watch(options=["--enforce"]).status, Path(path).read_text()) == (0, key)


def test_what_the_repository_ships_stays_read_only(scratch, watch):
    scratch.write("pages/help.html", "help")
    scratch.code("open('pages/help.html', 'w')")
    scratch.contract(writes=["./pages/"])
    scratch.commit()
    run = watch(options=["--enforce"])
    assert (run.status, run.problems) == (1, ["app.py:2 fs.write ./pages/help.html"])
    assert Path("pages/help.html").read_text() == "help"


def test_what_an_earlier_run_left_is_not_shipped(scratch, succeeding):
    scratch.contract(writes=["./out/"])
    assert succeeding("echo > out/a") == succeeding("echo > out/a") == ["echo > out/a"]


def test_a_variable_replaces_its_fallback(scratch, succeeding, monkeypatch):
    scratch.code("open(os.getenv('DATA', 'data') + '/a', 'w')")
    scratch.contract(env=["DATA"], writes=["${DATA}/", "./data/"])
    attempts = "echo > data/a", "echo > ../moved/a"
    assert succeeding(*attempts) == ["echo > data/a"]
    monkeypatch.setenv("DATA", "../moved")
    assert succeeding(*attempts) == ["echo > ../moved/a"]


def test_dev_entries_are_left_out_unless_asked_for(scratch, succeeding, monkeypatch):
    monkeypatch.setenv("SEED", "1")
    scratch.contract(env=[{"value": "SEED", "dev": True}], writes=[{"value": "a/", "dev": True}])
    attempts = ['test "$SEED"', "mkdir -p a/b"]
    assert succeeding(*attempts) == []
    assert succeeding(*attempts, options=["--dev"]) == attempts


def test_a_refusal_is_reported_though_the_program_swallows_it(scratch, watch):
    scratch.contract()
    scratch.code('try: eval(\'open("hidden", "w")\')', "except OSError: pass")
    run = watch(options=["--enforce"])
    assert (run.status, run.problems) == (1, ["app.py:2 fs.write ./hidden"])
    assert "refused" in run.items[0]["why"]
    assert not Path("hidden").exists()


def test_it_goes_with_no_network(scratch, succeeding, namespaces):
    scratch.contract(writes=["./out/"])
    assert succeeding("touch out/a", "touch b", options=["--no-network"]) == ["touch out/a"]


def test_nothing_starts_on_a_kernel_without_landlock(scratch, monkeypatch):
    monkeypatch.setattr(landlock, "_CREATE_RULESET", 9999)  # as unknown as it is to an old kernel
    scratch.contract(writes=["./out/"])
    outcome = scratch.run("run", "--enforce", "--", "touch", "ran")
    assert (outcome.status, Path("ran").exists(), Path("out").exists()) == (2, False, False)
    assert "needs Landlock" in outcome.err


def test_a_refused_journal_is_reported_though_the_database_is_writable(scratch, watch):
    scratch.code(
        "import contextlib, sqlite3",
        "with contextlib.suppress(sqlite3.Error):",
        "    eval('sqlite3.connect(\"state/queue.bin\")').execute('create table t(x)')",
    )
    scratch.write("state/queue.bin")
    scratch.contract(writes=[{"value": "./state/queue.bin", "external": True, "reason": "eval"}])
    run = watch(options=["--enforce"])
    assert (run.status, run.problems) == (1, ["app.py:4 fs.write ./state/queue.bin"])
