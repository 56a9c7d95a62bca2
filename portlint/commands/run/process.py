"""Runs one command to its end, under the keeper."""

import json
import marshal
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import portlint
from portlint.commands.run.observer.records import Contact, Gap, Record
from portlint.model.errors import PortlintError

_GRACE_SECONDS = 2
_KEEPER = """\
import os, sys
sys.path.append(sys.argv[1])
from portlint.commands.run.keeper import main
try:
    os._exit(main(*map(int, sys.argv[2:])))
except BaseException:
    sys.excepthook(*sys.exc_info())
    os._exit(2)
"""
"""A normal exit would stop the observer's thread, and then wait for it at a watched call."""
_STREAMS = {
    "shared": (None, None, None),
    "stderr": (subprocess.DEVNULL, 2, None),
    "silent": (subprocess.DEVNULL,) * 3,
}


class Job(NamedTuple):
    """A command, and the conditions that it runs under."""

    command: tuple[str, ...]
    timeout: float | None = None
    no_network: bool = False
    streams: Literal["shared", "stderr", "silent"] = "shared"
    writable: tuple[str, ...] | None = None
    """If there are any, the kernel refuses a write outside these paths."""
    is_undeclared: Callable[[Contact], bool] | None = None
    """If there is one, it picks the connections to refuse."""


class Ending(NamedTuple):
    status: int
    """As a shell gives it: 128 + N after signal N."""
    timed_out: bool
    interrupted: bool
    """portlint itself was asked to stop, and passed that on."""


def execute(
    job: Job, variables: Mapping[str, str], folder: Path, own_folder: Path
) -> tuple[Ending, list[Record]]:
    """Signals are passed on. When this returns, nothing that the command started is left.

    Writes in `own_folder` are not recorded.
    """
    if sys.platform == "win32":
        raise PortlintError("running a command needs Linux or macOS; on Windows, use WSL")
    from portlint.commands.run import keeper, landlock

    received: set[int] = set()
    stdin, stdout, stderr = _STREAMS[job.streams]
    (line, far_end), (reports, reporter) = socket.socketpair(), socket.socketpair()
    records: list[Record] = []
    with line, far_end, reports, reporter, ExitStack() as restore:
        rules = [restore.enter_context(landlock.ruleset(job.writable))] if job.writable else []
        # Signals wait until there is a command to take them.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, keeper.FORWARDED)
        restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        descriptors, library = (
            [far_end.fileno(), reporter.fileno()],
            Path(portlint.__file__).parents[1],
        )
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", "-c", _KEEPER, library, *map(str, descriptors)],
            cwd=folder,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=[*descriptors, *rules],
            start_new_session=True,  # so that Ctrl-C arrives once, through portlint
        )
        collector = threading.Thread(target=_collect, args=(reports, job, records), daemon=True)
        collector.start()
        restore.callback(collector.join)
        restore.callback(process.wait)
        restore.callback(line.close)
        far_end.close()
        reporter.close()
        _hand_over(line, job, variables, rules, own_folder)

        def forward(number: int, frame: object) -> None:
            received.add(number)
            process.send_signal(number)

        for number in keeper.FORWARDED:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                restore.callback(signal.signal, number, signal.signal(number, forward))
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        timed_out = not _ends_within(process, job.timeout)
        if timed_out:
            process.terminate()
            _ends_within(process, _GRACE_SECONDS)
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
    return Ending(status, timed_out, interrupted=bool(received & stops)), records


def _collect(reports: socket.socket, job: Job, records: list[Record]) -> None:
    """The command waits at each new contact until this has answered."""
    with reports, reports.makefile("rb") as stream:
        try:
            while stream.peek(1):
                record = pickle.load(stream)
                if isinstance(record, Contact):
                    is_undeclared = bool(job.is_undeclared and job.is_undeclared(record))
                    record = record._replace(is_refused=record.is_refused and is_undeclared)
                    reports.sendall(b"1" if record.is_refused else b"0")
                records.append(record)
        except Exception as fault:  # closing the socket lets the command go on
            records.append(Gap(f"the observer's reports broke off ({type(fault).__name__})"))


def _hand_over(
    line: socket.socket, job: Job, variables: Mapping[str, str], rules: list[int], own_folder: Path
) -> None:
    order = {
        "command": [os.fsencode(word) for word in job.command],
        "variables": {os.fsencode(name): os.fsencode(value) for name, value in variables.items()},
        "no_network": job.no_network,
        "rulesets": rules,
        "own_folder": os.fsencode(own_folder),
    }
    answer = ""
    with suppress(OSError), line.makefile() as answers:
        line.sendall(marshal.dumps(order))
        answer = answers.readline()
    if answer != "\n":
        raise PortlintError(json.loads(answer) if answer else "the command could not be started")


def _ends_within(process: subprocess.Popen[bytes], seconds: float | None) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None
