"""How `run` starts, signals and ends a command."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PORTLINT = (sys.executable, "-m", "portlint", "run")
DAEMON = (
    "import subprocess",
    "daemon = subprocess.Popen(['sleep', '600'], start_new_session=True)",
    "print(daemon.pid, flush=True)",
)


@pytest.fixture(autouse=True)
def contract(scratch):
    scratch.contract()


def start(*arguments):
    command = [*PORTLINT, *arguments, "--", sys.executable, "app.py"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_the_example_passes_with_no_network(scratch, watch, namespaces):
    example = Path(__file__).parents[3] / "docs" / "example"
    shutil.copytree(example, scratch.folder, dirs_exist_ok=True)
    run = watch(sys.executable, "-m", "unittest", options=["--no-network"])
    assert (run.status, run.problems) == (0, [])
    assert "never exercised" not in run.remarks


def test_no_network_leaves_only_a_loopback_of_its_own(scratch, watch, serve, namespaces):
    scratch.contract(hosts=["localhost"])
    scratch.code(
        "import socket",
        f"assert os.getuid() == {os.getuid()}",
        f"try: urllib.request.urlopen({serve()!r})",
        "except OSError: pass",
        "else: sys.exit(5)",
        "inside = socket.create_server(('127.0.0.1', 0))",
        "socket.create_connection(inside.getsockname())",
    )
    assert watch().status == 5
    assert watch(options=["--no-network"]).status == 0


def test_no_network_never_runs_unprotected(scratch, namespaces):
    # A user with no mapping in its namespace cannot make another.
    command = ["unshare", "-U", *PORTLINT, "--no-network", "--", "touch", "ran"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, os.path.exists("ran")) == (2, False)
    assert "--no-network needs a Linux user and network namespace" in done.stderr


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("kill -TERM $$", 143)])
def test_the_status_is_the_commands_own(watch, script, status):
    assert watch("sh", "-c", script).status == status


def test_a_missing_command_is_named(scratch):
    outcome = scratch.run("run", "--", "no-such-program")
    assert (outcome.status, "cannot run `no-such-program`" in outcome.err) == (2, True)


def test_a_timeout_fails(watch):
    run = watch("sleep", "600", options=["--timeout", "0.1"])
    assert (run.status, "timed out after 0.1 s" in run.remarks) == (1, True)


def test_streams_and_signals_pass_through(scratch):
    scratch.code(
        "import signal",
        "signal.signal(signal.SIGTERM, lambda *_: sys.exit(9))",
        "print(input().upper(), flush=True)",
        "time.sleep(600)",
    )
    with start() as process:
        print("hello", file=process.stdin, flush=True)
        assert process.stdout.readline() == "HELLO\n"
        process.terminate()
        assert process.wait() == 9


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
@pytest.mark.parametrize("killed", [False, True])
def test_no_child_outlives_it(scratch, killed):
    scratch.code(*DAEMON, "input()")
    with start() as process:
        daemon = int(process.stdout.readline())
        if killed:
            process.send_signal(signal.SIGKILL)
        else:
            print(file=process.stdin, flush=True)
        process.stdout.read()  # ends only when every holder of the pipe has
    assert not os.path.exists(f"/proc/{daemon}")


def test_a_run_whose_record_has_no_room_does_not_pass(scratch):
    scratch.code(
        "import resource", "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))", 'os.getenv("A")'
    )
    status, out, err = scratch.run("run", "--", sys.executable, "app.py")
    assert (status, out) == (2, "")
    assert "the record of the run is lost" in err


def test_a_request_to_reload_reaches_only_the_command(scratch):
    scratch.code(
        "import signal, subprocess",
        "worker = subprocess.Popen(['sleep', '600'])",
        "signal.signal(signal.SIGHUP, lambda *_: (time.sleep(0.2), sys.exit(worker.poll() or 7)))",
        "print(flush=True); time.sleep(600)",
    )
    with start() as process:
        process.stdout.readline()
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 7


def test_a_command_that_ignores_the_timeout_is_killed(watch):
    run = watch("sh", "-c", "trap '' TERM; sleep 600", options=["--timeout", "0.5"])
    assert (run.status, "timed out" in run.remarks) == (1, True)
