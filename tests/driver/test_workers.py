"""Worker processes: when they start, how they start, and that none outlives a run."""

import contextlib
import multiprocessing
import os
import pty
import re
import signal
import sys
import threading

import pytest

from portlint.driver import analyse, workers
from portlint.driver.request import Knowledge, Options, Sources
from portlint.rulebook.modules import builtin_modules
from portlint.testing import find

PLUGIN = """\
import functools, multiprocessing, sys, time
from portlint.api import on_call

@functools.cache
def once():
    {}

@on_call("os.getenv")
def pause(call):
    once()
    return ()
"""
REPORT_WORKERS = "print(len(multiprocessing.active_children()), flush=True)"
CHECK = ("-m", "portlint", "check", "--jobs", "2")
HUGE = {"huge.py": "# " + "padding " * 30_000}
"""A file that is given to a worker even with one job."""


def during_analysis(scratch, statement):
    scratch.write(".plugin.py", PLUGIN.format(statement))
    scratch.write("portlint.toml", 'plugins = [".plugin.py"]\n')


def analysed(files, progress, jobs=2, cache_dir=None):
    def read(path):
        if path not in files:
            raise FileNotFoundError(path)
        return files[path].encode()

    sources = Sources(sorted(files), (), read, "project")
    options = Options(False, jobs, cache_dir is not None, cache_dir, progress)
    return analyse(sources, Knowledge(builtin_modules(), (), "", ""), options)


def most_workers(files, jobs):
    counts = []
    analysed(files, lambda *_: counts.append(len(multiprocessing.active_children())), jobs)
    assert multiprocessing.active_children() == []
    return max(counts)


def signal_workers(number):
    for worker in multiprocessing.active_children():
        os.kill(worker.pid, number)


def test_a_small_project_starts_no_worker():
    assert most_workers({"app.py": 'import os\nos.getenv("PORT")\n'}, jobs=4) == 0


@pytest.mark.parametrize(("jobs", "expected"), [(1, 0), (3, 3)])
def test_a_large_project_starts_as_many_as_it_may(large_files, jobs, expected):
    assert most_workers(large_files, jobs) == expected


@pytest.mark.parametrize("stage", ["Reading", "Analysing"])
def test_the_work_of_a_killed_worker_is_done_again(large_files, stage):
    def kill_once(current, done, total):
        if (current, done) == (stage, 1):
            killed.extend(multiprocessing.active_children())
            signal_workers(signal.SIGKILL)

    killed = []
    assert analysed(large_files, kill_once) == find(large_files)
    assert killed


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_a_file_that_kills_every_worker_is_named_and_tried_in_the_next_run(scratch, start):
    scratch.write("huge.py", HUGE["huge.py"])
    scratch.contract()
    script = (
        "import os, signal, sys, portlint.cli\n"
        "os.register_at_fork(after_in_child=lambda: signal.raise_signal(signal.SIGKILL))\n"
        "sys.exit(portlint.cli.main(['check', '--format', 'concise']))\n"
    )
    run = start("-c", script)
    out, _ = run.communicate()
    assert run.returncode == 2
    assert re.search(r"huge.py:1:1: error\[source.unreadable\].*the parser crashed", out)
    assert scratch.check() == (0, [])


def test_a_worker_that_hangs_is_replaced_and_its_file_named(monkeypatch):
    def stop_once(stage, done, total):
        if (stage, done) == ("Reading", total):
            signal_workers(signal.SIGSTOP)
            monkeypatch.setattr(workers, "PATIENCE", 0)

    # A short unit would be lowered in place, where there is no worker to hang.
    long_call = f'import os\nos.getenv("PORT", {list(range(2000))})\n'
    inventory = analysed({"app.py": long_call} | HUGE, stop_once, jobs=1)
    assert [(each.site.file, each.reason) for each in inventory.unreadable] == [
        ("app.py", "parsing took over 0 seconds")
    ]
    assert multiprocessing.active_children() == []


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -signal.SIGKILL)],
    ids=["Ctrl-C", "killed"],
)
def test_no_worker_outlives_its_parent(large, start, send, number, status):
    during_analysis(large, f"{REPORT_WORKERS}; time.sleep(600)")
    run = start(*CHECK)
    assert run.stdout.readline() == "2\n"
    send(run.pid, number)
    # Workers hold these pipes too, so they close only when the last one has gone.
    assert run.communicate(timeout=120) == ("", "")
    assert run.returncode == status


def test_spawned_workers_run_neither_the_caller_s_script_nor_the_project(large, start, tmp_path):
    for name in ("signal", "multiprocessing", "libcst"):
        large.write(f"{name}.py", "raise SystemExit('the project was run')\n")
    large.write("huge.py", HUGE["huge.py"])
    during_analysis(large, "print({type(p).__name__ for p in multiprocessing.active_children()})")
    script = tmp_path / "caller.py"
    script.write_text(
        "import multiprocessing, portlint\n"
        "multiprocessing.set_start_method('spawn')\n"
        "report = portlint.check()\n"
        "print(report.status, len(report.projects[0].findings))\n"
    )
    assert start(script).communicate() == ("{'SpawnProcess'}\n0 40\n", "")


def test_a_caller_with_threads_is_not_forked(large_files):
    def note(*_):
        kinds.update(type(each).__name__ for each in multiprocessing.active_children())

    kinds, results = set(), []
    thread = threading.Thread(target=lambda: results.append(analysed(large_files, note)))
    thread.start()
    thread.join()
    assert (kinds, results) == ({"SpawnProcess"}, [find(large_files)])


def test_a_long_run_draws_a_progress_bar_on_a_terminal_only(large, start, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    during_analysis(large, "time.sleep(1.1)")
    piped = start(*CHECK, "--no-cache")
    terminal, device = pty.openpty()
    run = start(*CHECK, "--no-cache", stderr=device)
    os.close(device)
    drawn = b""
    with contextlib.suppress(OSError), open(terminal, "rb", buffering=0) as screen:
        while chunk := screen.read(4096):
            drawn += chunk
    assert b"Analysing" in drawn
    assert drawn.endswith(b"\x1b[2K"), "the bar is erased"
    assert b"\x1b[?25h" in drawn, "the cursor is shown again"
    assert piped.communicate() == (run.communicate()[0], "")
