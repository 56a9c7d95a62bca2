"""A project that is large enough for workers, and real processes to run on it."""

import subprocess
import sys

import pytest

MODULES = 40
PADDING = "# " + "padding " * 2000 + "\n"


@pytest.fixture
def large_files():
    """Module `m7.py` reads `V7`. Comments give the size that starts workers, at no cost."""
    return {f"m{n}.py": f'import os\nos.getenv("V{n}")\n{PADDING}' for n in range(MODULES)}


@pytest.fixture
def large(scratch, large_files):
    """The same files on disk, with a contract that they keep."""
    for name, text in large_files.items():
        scratch.write(name, text)
    scratch.contract(env=[f"V{n}" for n in range(MODULES)])
    return scratch


@pytest.fixture
def start():
    """Starts Python with these arguments, in a process group of its own."""
    started = []

    def start(*args, prefix=(), **streams):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [*prefix, sys.executable, *args]
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
