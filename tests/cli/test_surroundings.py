"""A hostile machine never damages a contract, nor passes unread code."""

import os
import signal
import subprocess
import sys

import pytest

CONTRACT = "runtime.contract.json"
BARE = {"PATH": "/nowhere", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
resource = pytest.importorskip("resource")


def portlint(*args, before="", **options):
    code = f"import sys\nfrom portlint.cli import console\n{before}\nsys.exit(console())"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.run([sys.executable, "-B", "-c", code, *args], **streams | options)


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))


def contents(scratch):
    return {path.name: path.read_bytes() for path in scratch.folder.iterdir()}


@pytest.fixture(params=["init", "update"])
def command(request, scratch):
    scratch.code('os.getenv("A")')
    if request.param == "update":
        scratch.contract(env=["OLD"])
    return request.param


def test_a_write_that_runs_out_of_room_changes_nothing(scratch, command):
    before = contents(scratch)
    done = portlint(command, preexec_fn=no_room)
    assert (done.returncode, contents(scratch)) == (2, before)
    assert f"cannot write {CONTRACT}" in done.stderr


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGKILL], ids=lambda cause: cause.name)
def test_an_interruption_at_the_last_moment_leaves_the_contract_as_it_was(scratch, command, cause):
    interrupt = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, args):
    if event == "os.rename" and str(args[1]).endswith({CONTRACT!r}):
        signal.raise_signal({cause:d})
sys.addaudithook(interrupt)"""
    before = contents(scratch).get(CONTRACT)
    done = portlint(command, before=interrupt)
    assert (done.returncode, done.stderr) == (130 if cause == signal.SIGINT else -cause, "")
    assert contents(scratch).get(CONTRACT) == before
    assert scratch.run(command).status == scratch.check()[0] == 0


def test_a_check_needs_no_git_no_home_no_cache_and_no_utf_8(scratch):
    scratch.code('os.getenv("GRÖSSE")', name="größe.py")
    scratch.contract()
    scratch.commit()
    done = portlint("check", env=BARE, preexec_fn=no_room)
    assert done.returncode == 1
    assert "SSE" in done.stdout
    assert "Traceback" not in done.stderr


def test_an_ascii_locale_changes_no_answer(scratch):
    scratch.code('open("größe/a", "w")', name="größe.py")
    scratch.code('open("größe/b", "w")', name="übrig.py")
    scratch.write("portlint.toml", 'extend-exclude = ["übrig.py"]')
    done = portlint("why", "größe/", "--no-cache", env=BARE)
    assert (done.returncode, done.stdout) == scratch.run("why", "größe/")[:2]
    assert "1 site in 1 file" in done.stdout


def test_an_export_is_utf_8_whatever_stdout_is(scratch):
    scratch.code('open("データ/a", "w")')
    scratch.contract(writes=["./データ/"])
    done = portlint("export", "systemd", "--no-cache", env={"PYTHONIOENCODING": "cp1252"})
    assert "ReadWritePaths=-/app/データ\n" in done.stdout


@pytest.mark.parametrize(("args", "status"), [(["--help"], 0), (["chek"], 2), (["check", "x"], 2)])
def test_the_status_survives_a_closed_pipe_on_both_streams(scratch, args, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:  # An empty environment, or PYTHONUNBUFFERED would hide it.
        assert portlint(*args, stdout=pipe, stderr=pipe, env={}).returncode == status


def test_a_loop_of_linked_folders_is_walked_once(scratch):
    scratch.code('os.getenv("A")', name="pkg/app.py")
    scratch.contract()
    os.symlink("..", "pkg/up")
    status, diagnostics = scratch.check()
    assert (status, len(diagnostics)) == (1, 1)


def test_a_run_with_no_room_for_its_probe_says_so_in_one_line(scratch):
    scratch.code()
    scratch.contract()
    done = portlint("run", "--", "true", preexec_fn=no_room)
    assert (done.returncode, done.stderr.rpartition(": ")[2]) == (2, "File too large\n")
