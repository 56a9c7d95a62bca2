"""What the observer sees of programs that are not Python, and what `run` says without it."""

import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the observer needs Linux")
RUN = (sys.executable, "-m", "portlint", "run")


@pytest.fixture(autouse=True)
def project(scratch):
    scratch.code()
    scratch.contract()


def values(run):
    return sorted(each["value"] for each in run.items)


@pytest.mark.skipif(not which("node"), reason="no Node")
def test_a_write_that_node_loses_is_reported_and_learned(scratch, watch, enforceable):
    scratch.write("node_modules/helper/index.js", "require('fs').appendFile('kept', '', () => {})")
    command = "node", "-e", "require('helper')"
    run = watch(*command, options=["--enforce"])
    assert (run.status, run.problems) == (1, ["runtime.contract.json:1 fs.write ./kept"])
    assert "the write was refused" in run.items[0]["why"]
    scratch.run("run", "--format", "json", "-o", "../run.json", "--", *command)
    scratch.run("update", "--from", "../run.json")
    assert watch(*command, options=["--enforce"]).status == 0
    Path("kept").unlink()
    assert (
        "- type: bind\n      source: ./project-files/kept" in scratch.run("export", "compose").out
    )


@pytest.mark.parametrize(
    ("script", "written"),
    [
        ("echo > a; cd old; : >> b", "./a ./old/b"),
        ("mkdir -p a/b/c", "./a/b/c"),
        ("mv old/x y", "./old/x ./y"),
        ("rm old/x; rm -f nothing", "./old/x"),
        ("ln -s app.py a; ln app.py b; mkfifo c", "./a ./b ./c"),
        ("mkdir -p .npm/_logs; : > .npm/_logs/a.log", ""),
        ("chmod 600 old/x", "./old/x"),
        ("touch -c old/x", "./old/x"),
        ("cat app.py > /dev/null; echo > /dev/stderr; echo > stream; mkdir -p /usr/lib", ""),
    ],
)
def test_each_kind_of_write(scratch, watch, script, written):
    scratch.write("old/x")
    Path("stream").symlink_to("/dev/stderr")
    assert values(watch("sh", "-c", script)) == written.split()


def test_a_name_is_taken_from_its_own_folder(scratch, watch):
    scratch.write("old/x")
    scratch.code("os.open('y', os.O_CREAT, dir_fd=os.open('old', os.O_RDONLY))")
    assert values(watch()) == ["./old/y"]


def test_a_database_is_known_by_its_journal(scratch, watch):
    Path("state").mkdir()
    source = "import sqlite3; sqlite3.connect('state/queue').execute('create table t(a)')"
    scratch.run("run", "--format", "json", "-o", "../run.json", "--", sys.executable, "-Ic", source)
    scratch.run("update", "--from", "../run.json")
    assert '"./state/queue*"' in (contract := Path("runtime.contract.json").read_text())
    assert '"persistent": true' in contract
    assert "journal" not in contract


@pytest.mark.parametrize(
    "command",
    [("sh", "-c", ": > state/ctl.sock.$$"), (sys.executable, "app.py")],
    ids=["shell", "python"],
)
def test_a_small_process_id_is_not_learned(scratch, namespaces, command):
    scratch.write("state/.gitkeep")
    scratch.code("eval('open')(f'state/ctl.sock.{os.getpid()}', 'w')")
    inside = ["unshare", "-rnpf", "--mount-proc", *RUN, "--format", "json", "-o", "../run.json"]
    subprocess.run([*inside, "--", *command], capture_output=True)
    assert "+ writes ./state/ (external)" in scratch.run("update", "--from", "../run.json").out


def test_what_the_tests_start_is_theirs(scratch, watch):
    scratch.code("import subprocess; subprocess.run(['touch', 'a'])", name="test_a.py")
    run = watch(sys.executable, "test_a.py")
    assert (run.status, "not judged: what the tests ran: `touch`" in run.remarks) == (0, True)


@pytest.mark.parametrize(
    ("command", "status", "verdict"),
    [(["true"], 2, "Incomplete: "), ([sys.executable, "app.py"], 0, "Partly observed: ")],
)
def test_without_the_observer_no_run_has_passed(namespaces, command, status, verdict):
    # The processes of a new namespace are not in the /proc that it inherits.
    done = subprocess.run(["unshare", "-rpf", *RUN, "--", *command], capture_output=True, text=True)
    assert (done.returncode, verdict in done.stdout) == (status, True)
    assert "system calls were not observed: /proc" in done.stdout


def test_without_the_observer_python_is_still_judged(scratch, namespaces):
    scratch.code("eval('open')('a', 'w')")
    command = ["unshare", "-rpf", *RUN, "--format", "concise", "--", sys.executable, "app.py"]
    assert "writes `./a`" in subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.skipif(not which("setpriv"), reason="no setpriv")
def test_a_process_that_may_not_be_read_makes_the_run_incomplete(scratch, namespaces):
    scratch.code("import ctypes; ctypes.CDLL(None).prctl(4, 0); os.mkdir('__pycache__')")
    without_ptrace = ["unshare", "-r", "setpriv", "--bounding-set", "-all"]
    command = [*without_ptrace, *RUN, "--", sys.executable, "app.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "may not be read" in done.stdout) == (2, True)


def test_a_socket_needs_its_folder(scratch, watch, enforceable):
    Path("state").mkdir()
    scratch.code(
        "import socket, contextlib",
        "with contextlib.suppress(OSError): socket.socket(socket.AF_UNIX).bind(sys.argv[1])",
    )
    command = sys.executable, "app.py", "state/control"
    assert watch(*command).observed == ["./state/"]
    Path("state/control").unlink()
    scratch.contract(writes=["./state/control.ctl"])
    run = watch(sys.executable, "app.py", "state/control.ctl", options=["--enforce"])
    assert (run.status, "cannot be left writable" in run.items[0]["why"]) == (1, True)


def test_a_server_that_is_stopped_has_not_failed(scratch):
    status, out, _ = scratch.run("run", "--", "sh", "-c", "kill -TERM $$")
    assert (status, out.splitlines()[-1]) == (143, "Stopped: no problems observed.")


def test_a_file_beside_a_declared_one_is_learned_as_its_folder(scratch, watch):
    scratch.write("logs/.gitkeep")
    scratch.contract(writes=["./logs/app.log"])
    assert watch("touch", "logs/app1.log").observed == ["./logs/"]
