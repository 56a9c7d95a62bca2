"""What a run's report makes of a dependency, and what `update --from` keeps of it."""

import json
import sys
from pathlib import Path

import pytest

from portlint.commands.run.folding import entries_for, steady_name


@pytest.fixture
def dependency(scratch):
    def install(*lines):
        scratch.code("import sqlite3, tempfile, uuid", *lines, name=".venv/site-packages/lib.py")
        scratch.code("sys.path.append('.venv/site-packages')", "import lib")
        scratch.contract()

    return install


@pytest.fixture
def learn(scratch):
    def run(*command, options=()):
        command = command or (sys.executable, "app.py")
        scratch.run("run", "--format", "json", "-o", "../run.json", *options, "--", *command)
        outcome = scratch.run("update", "--from", "../run.json")
        assert outcome.status == 0, outcome.err
        contract = json.loads(Path("runtime.contract.json").read_text())
        entries = (each for kind in ("env", "hosts", "writes") for each in contract.get(kind, ()))
        return {each.pop("value"): each for each in entries if isinstance(each, dict)}

    return run


def test_only_what_matters_is_an_error_and_is_learned(
    scratch, dependency, watch, learn, monkeypatch
):
    monkeypatch.setenv("LIB_URL", "set")
    dependency(
        "os.getenv('LIB_URL'); os.getenv('LIB_DEBUG'); tempfile.mkstemp()",
        "os.environ['LIB_OWN'] = '1'; os.getenv('LIB_OWN')",
        "for n in 'abc': os.makedirs(f'cache/{n}', exist_ok=True); open(f'cache/{n}/x', 'w')",
    )
    run = watch()
    assert run.problems == ["app.py:3 env.static LIB_URL", "app.py:3 fs.write ./cache"]
    assert "was set, and withheld" in run.items[0]["why"]
    entry = {"external": True, "reason": "seen in a run of lib"}
    assert learn() == {"LIB_URL": entry, "./cache/": entry}
    assert (watch().status, scratch.check()) == (0, (0, []))
    assert scratch.run("update", "--from", "../run.json", "--prune", "--dry-run").status == 0


def test_the_user_can_make_every_look_an_error(dependency, watch):
    dependency("os.getenv('LIB_DEBUG')")
    assert watch(options=["--severity", "env.static=error"]).status == 1


def test_a_database_is_learned_as_persistent(scratch, dependency, learn):
    dependency("sqlite3.connect('state/queue')")
    Path("state").mkdir()
    assert learn()["./state/queue*"]["persistent"]


@pytest.mark.parametrize(
    "write",
    [
        "sqlite3.connect({}).execute('create table t(x)')",
        "open({}, 'w').close()",
    ],
)
@pytest.mark.parametrize("name", ["queue", "queue.bin", "queue.sqlite"])
@pytest.mark.parametrize("path", ["os.environ['STORE']", "'state/NAME'"])
def test_a_learned_file_is_never_taken_for_a_folder(scratch, dependency, learn, write, name, path):
    dependency(write.format(path.replace("NAME", name)))
    scratch.contract(env=[{"value": "STORE", "external": True, "reason": "lib"}])
    scratch.write("../prod.env", f"STORE=state/{name if 'STORE' in path else 'x'}")
    Path("state").mkdir()
    learn(options=(given := ("--env-file", "../prod.env")))
    (file := Path("state", name)).unlink()
    assert scratch.run("run", "--enforce", *given, "--", sys.executable, "app.py").status == 0
    assert file.is_file()
    file.unlink()  # Without git, it would count as shipped.
    assert ":/app/state\n" in scratch.run("export", "compose", *given).out


def test_no_random_name_or_secret_is_learned(scratch, dependency, learn, monkeypatch):
    monkeypatch.setenv("API_KEY", "hunter-two")
    dependency(
        "os.makedirs(f'jobs/{uuid.uuid4()}'); tempfile.mkstemp('.part', 'upload-', '.')",
        "open('token-' + os.environ['API_KEY'] + '.json', 'w')",
    )
    scratch.contract(env=["API_KEY"])
    assert learn().keys() == {"./jobs/", "./upload-*.part", "./token-*.json"}
    assert "hunter" not in Path("../run.json").read_text()


def test_what_the_tests_chose_is_not_learned(scratch, learn):
    scratch.contract(writes=["<dynamic>"])
    scratch.code("def save(name): eval('open(name, \"w\")')", "def own(): save('own.txt')")
    scratch.code("import app; app.save('sample.txt'); app.own(); open('a', 'w')", name="test_a.py")
    assert learn(sys.executable, "test_a.py").keys() == {"./own.txt"}


@pytest.mark.parametrize(
    "content",
    [
        "serving\n{}",
        "[]",
        {"projects": [{"remarks": []}]},
        {"projects": [{"observed": [{"kind": "env", "value": "*", "by": [], "persistent": 0}]}]},
    ],
)
def test_another_file_is_refused(scratch, content):
    scratch.code("os.getenv('NEW')")
    before = scratch.contract().read_text()
    outcome = scratch.run("update", "--from", str(scratch.write("../run.json", content)))
    assert (outcome.status, Path("runtime.contract.json").read_text()) == (2, before)
    assert "is not the report of a run" in outcome.err


@pytest.mark.parametrize(
    ("name", "steady"),
    [
        ("report-2026-03-02.csv", "report-*.csv"),
        ("a3f09c1e", "*"),
        ("sess_Xk3PqLmZaB", "sess_*"),
        ("worker.4711.pid", "worker.*.pid"),
        *((name, name) for name in ("db.sqlite3", "s3cache", "oauth2.json", "MyApp", "decade")),
    ],
)
def test_the_part_of_a_name_that_changes(name, steady):
    assert steady_name(name) == steady


@pytest.mark.parametrize(
    ("paths", "entries"),
    [
        ("./app/media/a/x ./app/media/b/y", "./app/media/"),
        ("./app/a ./app/b", "./app/a ./app/b"),
        ("./a.log ./b.log ./c.log ./d.log", "./*.log"),
        ("~/.cache/a/x ~/.cache/a/y ~/.cache/b/z", "~/.cache/a/ ~/.cache/b/z"),
        ("/var/lib/a/2026/12/x /var/log/a.log", "/var/lib/a/ /var/log/a.log"),
    ],
)
def test_paths_are_folded_but_never_over_other_files(paths, entries):
    folded = entries_for(dict.fromkeys(paths.split(), False), ["app/main.py"])
    assert {*folded.values()} == {*entries.split()}
