"""Times commands in turn, so that a busy moment slows them all alike."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from typing import NamedTuple

_IDLE_CORES = 0.3


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    prepare: Callable[[], object] = lambda: None
    worst_status: int = 0


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """Seconds of user and system time, with those of the processes that it waited for."""
    megabytes: float
    """The peak resident memory of the largest process."""


def measure(command: Command) -> Cost:
    command.prepare()
    with TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(command.arguments, cwd=command.folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        # A run that gave up early must not count as a fast one.
        if not 0 <= process.returncode <= command.worst_status:
            log.seek(0)
            ending = log.read()[-2000:].decode(errors="replace")
            sys.exit(f"{' '.join(command.arguments)} exited {process.returncode}:\n{ending}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak)


def typical(runs: Sequence[Cost]) -> Cost:
    """The median times and the highest memory."""
    seconds, cpu, megabytes = zip(*runs, strict=True)
    return Cost(median(seconds), median(cpu), max(megabytes))


def warn_unless_idle() -> None:
    """Other work stretches even CPU time, through shared cores and caches."""
    try:
        before = _busy_seconds()
        time.sleep(1)
        cores = _busy_seconds() - before
    except OSError:  # The load is the last minute's, so it counts the rows before this one too.
        cores = os.getloadavg()[0]
    if cores > _IDLE_CORES:
        print(f"warning: the machine is not idle: {cores:.1f} cores are busy", file=sys.stderr)


def _busy_seconds() -> float:
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def compare(commands: Mapping[str, Command], rounds: int) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(command))
    return {name: typical(runs) for name, runs in costs.items()}
