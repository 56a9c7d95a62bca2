"""Real checks write SARIF, which another tool reads back and whose fixes settle the check."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from jsonschema import Draft4Validator

FILES = {
    "my api/runtime.contract.json": (
        '{\r\n  "env": [{"value": "TZ", "external": true, "reason": "\U0001f550"}, "OLD"],\r\n'
        '  "hosts": []\r\n}\r\n'
    ),
    "my api/env.py": "import os\n\ndef need(name):\n    return os.environ[name]\n",
    "my api/app.py": (
        "from env import need\n"
        'PORT = need("PORT")\n'
        'API = "https://api.vendor.io/v1"\n'
        'open("out/report.txt", "w")\n'
    ),
    "worker/runtime.contract.json": "{}",
    "worker/job.py": "import time\nnow = time.time()\n",
}


@pytest.fixture(autouse=True)
def monorepo(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "--quiet"], check=True)


def check(*args, cwd="."):
    """The exit status, and the log."""
    command = [sys.executable, "-m", "portlint", "check", "--no-cache", "--format", "sarif", *args]
    done = subprocess.run(command, cwd=cwd, capture_output=True)
    return done.returncode, json.loads(done.stdout)


def apply(change):
    """Apply one `artifactChange` as a viewer would, counting UTF-16 units."""
    path = Path(unquote(change["artifactLocation"]["uri"]))
    for replacement in change["replacements"]:
        text = path.read_bytes().decode()
        lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
        region = replacement["deletedRegion"]
        start, end = (
            sum(map(len, lines[: region[f"{side}Line"] - 1])) + 2 * (region[f"{side}Column"] - 1)
            for side in ("start", "end")
        )
        units = b"".join(lines)
        inserted = replacement["insertedContent"]["text"].encode("utf-16-le")
        path.write_bytes((units[:start] + inserted + units[end:]).decode("utf-16-le").encode())


def test_sarif_tools_reads_every_result():
    Path("log.sarif").write_text(json.dumps(check()[1]))
    subprocess.run([sys.executable, "-m", "sarif", "csv", "-o", "log.csv", "log.sarif"], check=True)
    rows = csv.DictReader(Path("log.csv").read_text(encoding="utf-8").splitlines())
    assert {(row["Severity"], row["Code"], row["Location"], row["Line"]) for row in rows} == {
        ("error", "env.static", "my%20api/app.py", "2"),
        ("error", "net.literal", "my%20api/app.py", "3"),
        ("error", "fs.write", "my%20api/app.py", "4"),
        ("warning", "contract.unused", "my%20api/runtime.contract.json", "2"),
        ("error", "clock.now", "worker/job.py", "2"),
    }


def test_applying_every_fix_of_one_log_passes_the_check():
    def start(change):
        region = change["replacements"][0]["deletedRegion"]
        return region["startLine"], region["startColumn"]

    results = check(cwd="my api")[1]["runs"][0]["results"]
    fixes = [fix for result in results for fix in result.get("fixes", [])]
    for change in sorted((fix["artifactChanges"][0] for fix in fixes), key=start, reverse=True):
        apply(change)
    assert check("--fail-on", "warning", cwd="my api")[0] == 0


def test_applying_the_fixes_one_by_one_passes_the_check():
    statuses = []
    for _ in range(5):
        status, log = check("--fail-on", "warning", cwd="my api")
        statuses.append(status)
        if status == 0:
            break
        apply(log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0])
    assert (statuses[0], statuses[-1]) == (1, 0)


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="SARIF_SCHEMA names no schema file")
def test_the_log_meets_the_schema(request):
    path = request.config.invocation_params.dir / os.environ["SARIF_SCHEMA"]
    validator = Draft4Validator(json.loads(path.read_text(encoding="utf-8")))
    Path("worker/broken.py").write_text("def (")
    status, log = check()
    assert (status, len(log["runs"])) == (2, 2)
    assert list(validator.iter_errors(log)) == []
