"""What `run` sees, whose it is, and where it is reported."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import portlint.commands.run.probe

SITE_PACKAGES = "sys.path.append('.venv/lib/site-packages')"


def test_a_write_behind_eval_is_caught(scratch, watch, any_python):
    scratch.contract()
    scratch.code("""eval("open('hidden.txt', 'w')").close()""")
    run = watch(any_python, "app.py")
    assert (run.status, run.problems) == (1, ["app.py:2 fs.write ./hidden.txt"])
    assert "writes that static analysis missed: `./hidden.txt` (app.py:2)" in run.remarks
    assert '"external": true' in run.items[0]["help"]


def test_a_dependency_is_named_at_the_line_that_called_it(scratch, watch, any_python, monkeypatch):
    monkeypatch.setenv("KEEPER_KEY", "set")
    scratch.contract()
    scratch.write(
        ".venv/lib/site-packages/keeper.py",
        "import os\ndef keep():\n    open('kept.db', 'w').close()\n    os.getenv('KEEPER_KEY')\n",
    )
    scratch.code(SITE_PACKAGES, "import keeper", "keeper.keep()")
    run = watch(any_python, "app.py")
    assert run.problems == ["app.py:4 env.static KEEPER_KEY", "app.py:4 fs.write ./kept.db"]
    assert all("`keeper`" in item["trace"][0]["note"] for item in run.items)


def test_a_fallback_to_a_second_host_is_caught(scratch, watch, serve, monkeypatch):
    scratch.contract(env=["ROUTE"])
    scratch.write("backup.txt", serve().replace("127.0.0.1", "localhost"))
    scratch.code(
        "try: urllib.request.urlopen(os.environ['ROUTE'])",
        "except OSError: urllib.request.urlopen(open('backup.txt').read())",
    )
    monkeypatch.setenv("ROUTE", serve())
    assert watch().status == 0
    monkeypatch.setenv("ROUTE", serve(status=503))
    assert watch().problems == ["app.py:3 net.literal localhost"]


def test_work_on_another_thread_belongs_to_whoever_handed_it_over(scratch, watch, any_python):
    scratch.contract()
    scratch.code(
        "import concurrent.futures, pathlib, threading",
        "pool = concurrent.futures.ThreadPoolExecutor(1)",
        "pool.submit(len, '').result()",
        "pool.submit(pathlib.Path('a').touch).result()",
        "threading.Thread(target=os.mkdir, args=['b']).start()",
    )
    assert watch(any_python, "app.py").problems == [
        "app.py:5 fs.write ./a",
        "app.py:6 fs.write ./b",
    ]


def test_every_way_to_read_a_variable(scratch, watch, any_python):
    scratch.contract(env=["IDLE"])
    scratch.code(
        "os.getenv('A'); 'B' in os.environ; os.environb.get(b'C'); os.path.expandvars('$D')",
        "os.environ['SET'] = '1'; dict(os.environ); os.environ.copy(); {**os.environ}",
        "urllib.request.getproxies(); os.path.expanduser('~'); os.getenv('PATH')",
    )
    run = watch(any_python, "app.py")
    assert run.problems == [f"app.py:2 env.static {name}" for name in "ABCD"]
    assert "env that no Python code read: `IDLE`" in run.remarks


def test_paths_are_spelled_as_the_contract_spells_them(
    scratch, watch, monkeypatch, tmp_path, any_python
):
    for name in ("HOME", "TMPDIR", "DATA"):
        (tmp_path / name).mkdir()
        monkeypatch.setenv(name, str(tmp_path / name))
    scratch.code(
        "import shutil, sqlite3, tempfile",
        "tempfile.NamedTemporaryFile(); tempfile.TemporaryFile()",
        "os.makedirs(os.path.expanduser('~/.cache/app'))",
        "sqlite3.connect(os.environ['DATA'] + '/a.db'); sqlite3.connect(':memory:')",
        "shutil.rmtree(os.path.expanduser('~/.cache/app')); open(os.devnull, 'w')",
    )
    scratch.contract(env=["DATA"])
    values = {item["value"] for item in watch(any_python, "app.py").items}
    assert values == {"<tmp>/*", "~/.cache/app", "${DATA}/a.db"}
    scratch.contract(env=["DATA"], writes=["<tmp>/", "~/.cache/app/", "${DATA}/"])
    assert watch(any_python, "app.py").status == 0


def test_tests_and_their_runner_are_not_the_program(scratch, watch, tmp_path):
    scratch.contract()
    scratch.code("def save(path): path.write_text('')", "def stray(): os.getenv('STRAY')")
    scratch.write(
        "test_app.py",
        "import os, app\n"
        "def test(tmp_path):\n"
        "    os.getenv('ONLY_IN_TESTS'); open('note', 'w').close()\n"
        "    app.save(tmp_path / 'x'); app.stray()\n",
    )
    # With the usual temporary folder, it would spend minutes on deleting earlier runs' files.
    runner = (sys.executable, "-m", "pytest", f"--basetemp={tmp_path / 'inner'}")
    run = watch("env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", *runner)
    assert run.problems == ["app.py:3 env.static STRAY"]
    assert "not judged: the use of 1 temporary path" in run.remarks


def test_a_child_with_an_environment_of_its_own_is_followed(scratch, watch, any_python):
    scratch.contract()
    scratch.code("os.getenv('DEEP')", name="child.py")
    scratch.code(
        "import subprocess",
        "subprocess.run([sys.executable, 'child.py'], env={}, check=True)",
        "subprocess.run(['true'])",
    )
    run = watch(any_python, "app.py")
    assert run.problems == ["child.py:2 env.static DEEP"]
    assert ", `true`\n" in run.remarks


def test_clock_and_randomness(scratch, watch, monitoring_python):
    scratch.code(
        "import datetime, random, uuid",
        "def stamp(now=time.time): return now()",
        "stamp(); time.gmtime(0); time.monotonic(); random.Random(1).random()",
        "eval('datetime.datetime.now()')",
        "random.randint(1, 2)",
        "uuid.uuid4()",
    )
    scratch.contract(clock="injected")
    assert watch(monitoring_python, "app.py").problems == [
        "app.py:6 random.call random.randint",
        "app.py:7 random.call uuid.uuid4",
        "app.py:5 clock.direct datetime.datetime.now",
    ]


def test_an_allow_comment_still_holds(scratch, watch):
    scratch.contract(writes=["<dynamic>"])
    scratch.code("open(sys.argv[1], 'w')  # portlint: allow fs.dynamic -- the user names it")
    run = watch(sys.executable, "app.py", "chosen.txt")
    assert (run.status, run.problems) == (0, [])
    assert "1 effect explained by `allow` comments" in run.remarks


def test_a_secret_in_a_path_is_not_shown(scratch, watch, monkeypatch):
    monkeypatch.setenv("API_KEY", "hunter2-hunter2")
    scratch.contract(env=["API_KEY"])
    scratch.code("open('cache-' + os.environ['API_KEY'], 'w')")
    run = watch()
    assert run.problems == ["app.py:2 fs.write ./cache-${API_KEY}"]
    assert "hunter2" not in run.text


def test_a_run_with_no_probe_says_what_it_missed(scratch, watch):
    scratch.contract()
    scratch.code("open('unseen', 'w')")
    run = watch(sys.executable, "-I", "app.py")
    assert run.problems == ["runtime.contract.json:1 fs.write ./unseen"]
    assert "variables, the clock and randomness were not observed" in run.remarks
    assert "none of the project's own files ran" in watch(sys.executable, "-c", "pass").remarks


def test_the_users_sitecustomize_still_runs(scratch, watch, monkeypatch):
    scratch.contract(env=["PYTHONPATH"])
    monkeypatch.setenv("PYTHONPATH", str(scratch.write("site/sitecustomize.py", "OWN = 7").parent))
    scratch.code("import sitecustomize", "sys.exit(sitecustomize.OWN)")
    assert watch().status == 7


def test_the_probe_is_python_3_9():
    files = list(Path(portlint.commands.run.probe.__file__).parent.glob("*.py"))
    assert files
    assert all(ast.parse(file.read_text(), feature_version=(3, 9)).body for file in files)


def test_a_project_under_the_temporary_folder_is_not_temporary(scratch, watch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch.folder.parent))
    scratch.contract(writes=["<tmp>/"])
    scratch.code("open('out.txt', 'w')")
    assert watch().problems == ["app.py:2 fs.write ./out.txt"]


def test_watched_functions_can_still_be_sent_to_a_process_pool(scratch, watch, any_python):
    scratch.contract()
    scratch.code("import pickle, socket", "pickle.dumps([socket.gethostbyname, os.posix_spawn])")
    assert watch(any_python, "app.py").status == 0


def test_python_is_followed_however_it_is_started(scratch, watch, any_python):
    scratch.contract()
    scratch.code("os.getenv(sys.argv[1])", name="child.py")
    scratch.code(
        "os.waitpid(os.posix_spawnp(sys.executable, [sys.executable, 'child.py', 'A'], {}), 0)",
        "os.spawnve(os.P_WAIT, sys.executable, [sys.executable, 'child.py', 'B'], {})",
        "os.waitpid(os.posix_spawnp('true', ['true'], {}), 0)",
    )
    run = watch(any_python, "app.py")
    assert run.problems == ["child.py:2 env.static A", "child.py:2 env.static B"]
    assert ", `true`\n" in run.remarks


def test_a_socket_and_a_database_uri_are_files(scratch, watch, any_python):
    scratch.contract()
    scratch.code(
        "import socket, sqlite3",
        "socket.socket(socket.AF_UNIX).bind('a.sock')",
        "sqlite3.connect('file:w%20uri.db', uri=True)",
    )
    problems = ["app.py:3 fs.write ./a.sock", "app.py:4 fs.write ./w uri.db"]
    assert watch(any_python, "app.py").problems == problems


def test_only_the_wall_clock_counts(scratch, watch, monitoring_python):
    scratch.contract()
    scratch.code(*(f"time.clock_gettime(time.CLOCK_{name})" for name in ("MONOTONIC", "REALTIME")))
    assert watch(monitoring_python, "app.py").problems == ["app.py:3 clock.now time.clock_gettime"]


def test_housekeeping_is_no_effect(scratch, watch, any_python):
    scratch.contract()
    scratch.code(
        "import multiprocessing, socket",
        "def address(s): s.connect(('127.0.0.9', 9)); return s.getsockname()",
        "if __name__ == '__main__':",
        "    multiprocessing.get_context('forkserver').Pool(1).map(abs, [1])",
        "    address(socket.socket(type=socket.SOCK_DGRAM))",
        "    port = (server := socket.create_server(('127.0.0.1', 0))).getsockname()[1]",
        "    socket.getaddrinfo('127.0.0.1', port); os.makedirs('/tmp', exist_ok=True)",
    )
    run = watch(any_python, "app.py")
    assert (run.status, run.problems) == (0, [])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_a_server_that_changes_its_user_is_still_observed(scratch, watch):
    scratch.contract()
    scratch.code("os.setuid(65534); os.getenv('LATE')")
    assert [item["value"] for item in watch().items] == ["LATE"]


def test_the_commands_load_where_the_probe_cannot():
    script = (
        "import os, subprocess, sys; del os.uname; sys.modules['_posixsubprocess'] = None\n"
        "import portlint.cli.run, portlint.cli.swap"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_what_an_external_entry_declares_is_not_missed_again(scratch, watch):
    scratch.contract(writes=[{"value": "./hidden.txt", "external": True, "reason": "eval"}])
    scratch.code("""eval("open('hidden.txt', 'w')").close()""")
    run = watch(sys.executable, "app.py")
    assert (run.status, "missed" in run.remarks) == (0, False)


def test_a_programs_temporary_files_are_one_note(scratch):
    scratch.contract()
    scratch.code()
    script = "for n in 1 2 3 4 5 6; do rm $(mktemp /tmp/XXXXXX.$n); done"
    status, out, _ = scratch.run("run", "--all", "--", "sh", "-c", script)
    assert (status, out.count("note[fs.write]"), "6 paths at `<tmp>/`" in out) == (0, 1, True)
