"""The pages' commands are run by a shell, and print what is shown."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands.triage.server import answer
from pages import PAGES, ROOT, named_files, snippets

from portlint.testing import check_case

# How many `sh` and `console` blocks each page has. A new one needs a test here.
COMMAND_BLOCKS = {
    "README.md": 2,
    "docs/configuration.md": 1,
    "docs/dependencies.md": 1,
    "docs/development.md": 3,
    "docs/editors.md": 1,
    "docs/example/README.md": 2,
    "docs/export.md": 2,
    "docs/fixing.md": 1,
    "docs/guide.md": 3,
    "docs/output.md": 1,
    "docs/reviewing.md": 7,
    "docs/runtime.md": 3,
    "docs/triage.md": 5,
}
MEASUREMENTS = {"docs/accuracy.md", "docs/performance.md"}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    """The shell of a user who has installed portlint."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.delenv("FORCE_COLOR", raising=False)


@pytest.fixture
def example(scratch):
    shutil.copytree(ROOT / "docs" / "example", scratch.folder, dirs_exist_ok=True)
    return scratch


def shell(script, status=0, under=()):
    """What a script prints. It stops at the first command that fails."""
    script = script.replace("unittest", "unittest -k is_down")  # pytest runs all of those tests
    command = [*under, "bash", "-e", "-o", "pipefail", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def assert_session(block):
    """A `console` block is one command, then what it prints. Commit ids may differ."""
    command, shown = block.removeprefix("$ ").split("\n", 1)
    commit = re.compile(r"\([0-9a-f]{7}\)")
    assert commit.sub("", shell(command)) == commit.sub("", shown)


def test_no_page_has_commands_that_are_not_run():
    counts = {page: len(snippets(page, "(?:sh|console)")) for page in {*PAGES} - MEASUREMENTS}
    assert {page: count for page, count in counts.items() if count} == COMMAND_BLOCKS


@needs("make")
def test_the_make_targets_exist():
    blocks = [block for page in PAGES for block in snippets(page, "sh")]
    lines = re.findall(r"^make (.*)", "".join(blocks), re.MULTILINE)
    assert lines
    for line in lines:
        assert shell(f"make --dry-run -C '{ROOT}' {line}")


def test_readme(example):
    [source], [shown] = snippets("README.md", "python"), snippets("README.md", "text")
    Path("runtime.contract.json").unlink()
    assert "Passed" in shell(snippets("README.md", "sh")[1])
    example.write("notes/audit.py", source)
    run = example.run("check")
    assert run.status == 1
    assert re.search(".*".join(map(re.escape, shown.split("...\n"))), run.out, re.DOTALL)


def test_guide_writes_the_contract_that_it_shows(example):
    Path("runtime.contract.json").unlink()
    assert "Passed: no problems" in shell(snippets("docs/guide.md", "sh")[0])
    shown = json.loads(snippets("docs/guide.md", "json")[0])
    assert json.loads(Path("runtime.contract.json").read_text()) == shown


def test_guide_removes_an_assumption(scratch):
    scratch.write("app/__init__.py")
    scratch.write("app/jobs.py", "import time\n\n\ndef stamp():\n    return time.time()\n")
    scratch.write("runtime.contract.json", snippets("docs/guide.md", "json")[1])
    assert scratch.check()[0] == 1
    assert "+++" in shell(snippets("docs/guide.md", "sh")[1])
    assert "time.time()" in Path("app/clock.py").read_text()
    assert scratch.check() == (0, [])


def test_guide_locks_the_service_down(example, enforceable):
    example.write("prod.env", "PORT=none\n")  # so that it stops by itself
    assert "Nothing to change" in shell(snippets("docs/guide.md", "sh")[2])
    assert "read_only: true" in Path("compose.locked.yaml").read_text()


def test_example(example):
    assert "Passed: no problems" in shell(snippets("docs/example/README.md", "sh")[0])


@needs("curl")
def test_example_service(example, namespaces):
    # The page's ports are fixed, so it gets a loopback of its own.
    alone = ["portlint", "run", "--no-network", "--timeout", "30", "--"]
    printed = shell(snippets("docs/example/README.md", "sh")[1], under=alone)
    record = json.loads(re.search(r"\{.*\}", printed)[0])
    shown = json.loads(*snippets("docs/example/README.md", "json"))
    assert record == shown | {key: record[key] for key in ("id", "created_at")}


def test_cli(scratch):
    scratch.code('os.getenv("PORT")', name="services/mail/app.py")
    scratch.contract("services/mail")
    scratch.write("script.py", *snippets("docs/cli.md", "python"))
    assert shell("python script.py").startswith("app.py 2 reads `PORT`")


def test_contract(scratch):
    whole, unresolved = snippets("docs/contract.md", "json")
    scratch.write("runtime.contract.json", unresolved)
    scratch.code("import chargebee")
    assert "error package.unknown chargebee" not in scratch.check()[1]
    scratch.write("runtime.contract.json", whole)
    scratch.code('os.getenv("PORT"), open("tmp/a", "w"), "https://api.example.org"')
    assert scratch.check() == (0, [])


def test_dependencies(scratch):
    scratch.write("portlint.packages.toml", *snippets("docs/dependencies.md", "toml"))
    scratch.code("from geocoder import Nominatim", "Nominatim()")
    scratch.contract()
    assert "+ hosts nominatim.openstreetmap.org" in shell(*snippets("docs/dependencies.md", "sh"))


def test_settings(scratch):
    scratch.write("pyproject.toml", *snippets("docs/settings.md", "toml"))
    scratch.code("def main(region, args):", *indented(*snippets("docs/settings.md", "python")))
    scratch.code('os.getenv("LEFT_OUT")', name="scripts/seed.py")
    scratch.code('os.getenv("TAKEN_BACK")', name="vendor/lib.py")
    scratch.code("time.time()", name="migrations/first.py")
    scratch.contract(env=["EU_KEY", "US_KEY"], writes=["<dynamic>"])
    assert scratch.check() == (1, ["error env.static TAKEN_BACK"])


def indented(block):
    return [f"    {line}" for line in block.splitlines()]


def test_javascript():
    [source] = snippets("docs/javascript.md", "js")
    check_case(f"--- app.mjs\n{source}")


def test_output(scratch):
    scratch.write("app/env.py", "import os\n\ndef flag(name):\n    return os.getenv(name)\n")
    scratch.write("app/config.py", 'from app.env import flag\n\nDEBUG = flag("DEBUG")\n')
    scratch.write("app/paths.py", 'from finder import locate\n\nROOT = locate("var/data")\n')
    scratch.code(
        'os.getenv("DEBUG")',
        'os.environ["PORT"], time.time()',
        "from app.paths import ROOT",
        'open(f"{ROOT}/daily.csv", "w")',
        'os.remove(f"{ROOT}/daily.csv")',
        'print("https://status.example.org")',
        name="app/jobs.py",
    )
    scratch.contract(env=["PORT"], writes=["<dynamic>"], clock="system")
    assert [scratch.run("check").out] == snippets("docs/output.md", "text")


@needs("jq")
def test_output_through_jq(example):
    assert shell(*snippets("docs/output.md", "sh")) == "MODEL_API_KEY\nMODEL_BASE_URL\nPORT\n"


def test_editors(example):
    shell(*snippets("docs/editors.md", "sh"))
    assert json.loads(Path(".sarif/portlint.sarif").read_text())["version"] == "2.1.0"


def test_export(example):
    printed = shell(snippets("docs/export.md", "sh")[0])
    assert "PORT=" in Path(".env.example").read_text()
    assert "mountPath: /srv/app/tmp" in printed
    assert "matchName: model.example.org" in printed


@needs("node")
def test_export_of_a_start_script(scratch):
    scratch.write("main.js", 'require("fs").mkdirSync("out");')
    scratch.contract(writes=["./out/"])
    shell(snippets("docs/export.md", "sh")[1])
    assert Path("out").is_dir()


def test_fixing(scratch):
    scratch.write("runtime.contract.json", *snippets("docs/fixing.md", "json"))
    scratch.write("portlint.toml", *snippets("docs/fixing.md", "toml"))
    scratch.write("app/__init__.py")
    scratch.write("app/jobs.py", "import time\n\nstarted = time.time()\n")
    printed = shell(*snippets("docs/fixing.md", "sh"))
    assert snippets("docs/fixing.md", "diff")[0] in printed
    assert "Passed: no problems" in printed
    scratch.code('os.getenv("PORT")', name="app/api.py")
    assert "error env.scattered PORT" in scratch.check()[1]


def test_gates(scratch):
    scratch.write("run-card.txt", named_files("docs/triage.md")["run-card.txt"])
    scratch.write("fixtures.jsonl", *snippets("docs/triage.md", "jsonl"))
    assert shell(snippets("docs/triage.md", "sh")[2]).startswith("run-card.txt: passed\n")
    assert_session(snippets("docs/triage.md", "console")[1])


def test_reviewing_for_a_deployment(scratch):
    scratch.git("init", "-b", "main")
    old = "import boto3", 'boto3.client("s3")'
    scratch.code(*old)
    scratch.run("init")
    scratch.commit()
    new = 'int(os.getenv("BATCH_SIZE", "500"))', 'os.environ["SIGNING_KEY"]'
    scratch.code(*old, 'boto3.client("firehose")', *new)
    scratch.run("update")
    assert_session(snippets("docs/reviewing.md", "console")[0])


def test_reviewing(scratch):
    scratch.git("init", "-b", "main")
    scratch.code('os.getenv("MODE")', 'os.getenv("OLD")')
    scratch.contract(env=["OLD"])
    scratch.commit()
    scratch.code('os.getenv("MODE")')
    scratch.contract(env=["MODE", "OLD"])
    assert_session(snippets("docs/reviewing.md", "console")[1])

    [sketch] = snippets("docs/reviewing.md", "jsonc")
    shown = json.loads(re.sub(r"/\*.*?\*/|//.*", "", sketch))
    report = json.loads(scratch.run("diff", "--format", "json").out)
    assert (report.keys(), report["changes"][:1]) == (shown.keys(), shown["changes"])
    assert report["size"]["env"]["before"] == shown["size"]["env"]["before"]


@needs("curl")
def test_reviewing_a_stranger_s_repository(example, namespaces):
    example.code('os.getenv("OLD")', name="old.py")
    example.commit()
    example.git("rm", "old.py")
    accurate, planted, tests, service, deleted = snippets("docs/reviewing.md", "sh")
    assert "Passed" in shell(accurate)
    printed = shell(f"set +e\n{planted}")
    assert re.findall(r"error\[(.*?)\]|(status \d)", printed) == [
        ("fs.write", ""),
        ("net.literal", ""),
        ("", "status 1"),
    ]
    assert "Passed" in shell(tests)
    assert '"status": "degraded"' in shell(service)
    assert "\n1 removed.\n" in shell(deleted)


def test_locking_down(example, enforceable):
    example.write("prod.env", "PORT=none\n")  # so that it stops by itself
    assert "Nothing to change" in shell(snippets("docs/runtime.md", "sh")[1])
    assert "read_only: true" in Path("compose.locked.yaml").read_text()


def test_run(example, namespaces):
    example.write("ci.env", "PORT=8000\n")
    assert "Passed" in shell(snippets("docs/runtime.md", "sh")[0])
    assert json.loads(Path("run.json").read_text())["status"] == 0


def test_swap(scratch):
    scratch.contract(env=["MODEL_BASE_URL", "WORKERS"], writes=["./out/"])
    scratch.write("local.env", "MODEL_BASE_URL=local\nWORKERS=2\n")
    scratch.write("hosted.env", "MODEL_BASE_URL=hosted\nWORKERS=8\n")
    scratch.code(
        "import json",
        'result = {"workers": int(os.environ["WORKERS"])}',
        'if os.environ["MODEL_BASE_URL"] == "hosted": result["usage"] = {"in": 1, "out": 1}',
        'os.makedirs("out", exist_ok=True); json.dump(result, open("out/result.json", "w"))',
        name="harness.py",
    )
    printed = shell(snippets("docs/runtime.md", "sh")[2], status=1)
    assert [printed] == snippets("docs/runtime.md", "text")


def test_triage(example, server):
    example.write("notes/keys.py", *snippets("docs/triage.md", "python"))
    directive = "# portlint: assume env EU_KEY, US_KEY -- one for each region"
    server.script = [answer("The caller chooses the region.", directive)]
    preview, record, _ = snippets("docs/triage.md", "sh")
    [request] = json.loads(shell(preview))
    assert server.requests == []
    shell(re.sub(r"http://\S+", server.url, record))
    assert [json.loads(body) for *_, body in server.requests] == [request]
    assert_session(snippets("docs/triage.md", "console")[0])


def test_the_sample_and_the_page_are_kept_in_step(example):
    [commands] = snippets("docs/configuration.md", "sh")
    shell(commands)
    shell(commands.replace("\n", " --check\n"))
    assert "| Name | Type |" in (example.folder / "docs/configuration.md").read_text()
