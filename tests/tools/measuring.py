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


class Command(NamedTuple):
    arguments: Sequence[str]
    folder: Path
    prepare: Callable[[], object] = lambda: None


class Cost(NamedTuple):
    seconds: float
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
        if process.returncode:  # A run that gave up early must not count as a fast one.
            log.seek(0)
            ending = log.read()[-2000:].decode(errors="replace")
            sys.exit(f"{' '.join(command.arguments)} exited {process.returncode}:\n{ending}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def compare(commands: Mapping[str, Command], rounds: int) -> dict[str, Cost]:
    """Each command's median time and highest memory."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(measure(command))
    return {
        name: Cost(median(each.seconds for each in runs), max(each.megabytes for each in runs))
        for name, runs in costs.items()
    }
