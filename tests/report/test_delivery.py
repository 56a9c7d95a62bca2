"""Pipes, files, locales and terminals, each met by a real child process."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from report.samples import typical

from portlint.report import render

pty = pytest.importorskip("pty")

EMIT = """
import argparse, sys
from portlint.cli.output import add_output_arguments, emit
from portlint.model.errors import PortlintError
from portlint.report import CHECK_FORMATS
from report.samples import quoting, typical

parser = argparse.ArgumentParser()
add_output_arguments(parser, CHECK_FORMATS)
try:
    emit({report}, parser.parse_args(), "check")
except PortlintError as error:
    sys.exit(str(error))
sys.exit("imported rich" if "rich" in sys.modules and not sys.stdout.isatty() else 0)
"""
PROGRESS = """
import threading
from portlint.report.progress import progress_bar

with progress_bar(delay={delay}) as advance:
    if advance is not None:
        advance("reading [files]", 3, 7)
    print("threads:", threading.active_count(), "callback:", advance is not None)
"""


def run(program, *args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    env = {"PYTHONPATH": str(Path(__file__).parents[1]), "TERM": "xterm", **variables}
    command = [sys.executable, "-c", program, *map(str, args)]
    return subprocess.run(command, stdout=stdout, stderr=stderr, env=env, encoding="utf-8")


def emit(*args, report="typical()", **options):
    return run(EMIT.format(report=report), *args, **options)


def on_a_terminal(program, **variables):
    screen, terminal = pty.openpty()
    run(program, stdout=terminal, stderr=terminal, **variables)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as file, suppress(OSError):  # Linux ends with EIO.
        while chunk := file.read(4096):
            shown += chunk
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_pipe_gets_plain_bytes_without_importing_rich(format):
    done = emit("--format", format, COLUMNS="20")
    assert (done.stdout, done.stderr) == (render(typical(), format), "")


def test_one_run_prints_text_and_writes_sarif(tmp_path):
    done = emit("--sarif", tmp_path / ".sarif" / "portlint.sarif")
    assert done.stdout == render(typical(), "text")
    assert json.loads((tmp_path / ".sarif" / "portlint.sarif").read_text())["version"] == "2.1.0"


def test_output_goes_to_the_file_alone(tmp_path):
    assert emit("--output", tmp_path / "report.txt").stdout == ""
    assert (tmp_path / "report.txt").read_text() == render(typical(), "text")


def test_github_adds_to_the_step_summary(tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier")
    emit("--format", "github", GITHUB_STEP_SUMMARY=str(summary))
    assert summary.read_text() == "earlier\n" + render(typical(), "markdown")


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = emit(stdout=pipe)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_that_names_its_cause():
    with open("/dev/full", "wb") as full:
        assert emit(stdout=full).stderr == "cannot write to stdout: No space left on device\n"
    assert emit("-o", "/dev/full").stderr == "cannot write /dev/full: No space left on device\n"


def test_an_ascii_locale_and_an_undecodable_name_get_escapes():
    done = emit(report=r"quoting('\xe9 = x', 'x', '\udcff.py')", PYTHONIOENCODING="ascii")
    assert r"--> \udcff.py:1:5" in done.stdout
    assert r"\xe9 = x" in done.stdout


def test_a_terminal_gets_colour_but_markup_stays_text():
    shown = on_a_terminal(EMIT.format(report="quoting('[red]x[/red] :smile:', 'x')"))
    assert "\x1b[1;31merror[env.static]" in shown
    assert "[red]x[/red] :smile:" in shown


@pytest.mark.parametrize("variables", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_turned_off(variables):
    shown = on_a_terminal(EMIT.format(report="typical()"), COLUMNS="200", **variables)
    assert shown == render(typical(), "text")


def test_progress_is_drawn_on_a_terminal_with_no_thread():
    shown = on_a_terminal(PROGRESS.format(delay=0))
    assert "reading [files]" in shown
    assert "3/7" in shown
    assert "threads: 1" in shown


def test_progress_is_silent_before_its_delay_and_in_a_pipe():
    assert on_a_terminal(PROGRESS.format(delay=3600)) == "threads: 1 callback: True\n"
    done = run(PROGRESS.format(delay=0))
    assert (done.stdout, done.stderr) == ("threads: 1 callback: False\n", "")
