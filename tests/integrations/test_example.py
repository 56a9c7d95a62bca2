"""The example in the docs is what its README says it is."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


def portlint(*args):
    command = [sys.executable, "-m", "portlint", *args, "--no-cache", "--format", "json"]
    done = subprocess.run(command, capture_output=True)
    return done.returncode, json.loads(done.stdout)


def test_it_keeps_its_contract_with_nothing_to_remark_on():
    status, report = portlint("check", EXAMPLE)
    assert (status, report["errors"], report["warnings"], report["notes"]) == (0, [], [], [])


def test_every_kind_is_found_in_it():
    found = {(item["kind"], item["value"]) for item in portlint("scan", EXAMPLE)[1]["findings"]}
    assert found >= {
        ("env", "PORT"),
        ("hosts", "${MODEL_BASE_URL}"),
        ("writes", "./tmp/*.json"),
        ("clock", "time.time"),
        ("random", "uuid.uuid4"),
    }


def test_one_undeclared_read_fails_it(tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("tmp"))
    with open(copy / "notes" / "__main__.py", "a") as file:
        file.write('os.getenv("DEBUG")\n')
    status, report = portlint("check", copy)
    assert (status, [item["value"] for item in report["errors"]]) == (1, ["DEBUG"])
