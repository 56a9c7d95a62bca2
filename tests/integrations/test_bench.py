"""The benchmark's replay of commits, on a small repository."""

import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[1] / "tools" / "bench.py"


@pytest.fixture
def replay(scratch, tmp_path):
    """Against a peer that only notes the files that it is run on."""
    peer = tmp_path / "peer"
    peer.write_text(f"#!/bin/sh\necho $1 $(git ls-files :/) >> {tmp_path}/seen\n")
    peer.chmod(0o755)
    scratch.code(name="api/app.py")
    scratch.code(name="api/jobs/old.py")
    scratch.write("logo.png", "large")
    scratch.commit()
    scratch.write("README")
    scratch.commit()
    scratch.git("rm", "-r", "api/jobs")
    scratch.write("api/jobs", "now a file")
    scratch.code("os.getenv('NEW')", name="api/app.py")
    scratch.commit()

    def run(commits, lost):
        blob = subprocess.check_output(["git", "rev-parse", f"HEAD:{lost}"], text=True).strip()
        Path(".git/objects", blob[:2], blob[2:]).unlink()
        options = ["--history", ".:api", "--commits", commits, "--against", peer, "--verify"]
        return subprocess.run([sys.executable, BENCH, *options], capture_output=True, text=True)

    return run


def test_the_commits_that_touch_the_folder_are_replayed(replay, tmp_path):
    done = replay("1", "logo.png")
    assert "| .:api, median of 1 commits |" in done.stdout, done.stderr
    assert (tmp_path / "seen").read_text().splitlines() == [
        "init app.py jobs/old.py",
        "check app.py jobs/old.py",
        "check ../README app.py jobs",
    ]


@pytest.mark.parametrize(
    ("commits", "words"), [("1", "lacks the content of api/app.py"), ("2", "has 2 commits")]
)
def test_an_incomplete_history_is_refused(replay, commits, words):
    done = replay(commits, "api/app.py")
    assert done.returncode == 1 and words in done.stderr
