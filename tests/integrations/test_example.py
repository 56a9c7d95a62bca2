"""The example in the docs is what its README says it is."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
import yaml

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


VARIABLES = {"PORT": "0", "MODEL_BASE_URL": "http://127.0.0.1:0", "MODEL_API_KEY": "unused"}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("tmp"))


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


def test_one_undeclared_read_fails_it(copy):
    with open(copy / "notes" / "__main__.py", "a") as file:
        file.write('os.getenv("DEBUG")\n')
    status, report = portlint("check", copy)
    assert (status, [item["value"] for item in report["errors"]]) == (1, ["DEBUG"])


def test_its_compose_file_is_locked_as_the_export_says(copy):
    command = [sys.executable, "-m", "portlint", "export", "compose", "--no-cache", copy]

    def exported():
        return yaml.safe_load(subprocess.check_output(command))["services"]["notes"]

    assert exported().keys() == {"read_only", "x-variables"}  # It lacks no mount.
    text = (copy / "compose.yaml").read_text()
    (copy / "compose.yaml").write_text(text.partition("# From `portlint export compose`")[0])
    own, lock = yaml.safe_load(text)["services"]["notes"], exported()
    assert (own["read_only"], own["tmpfs"]) == (lock["read_only"], lock["tmpfs"])
    (copy / "compose.yaml").write_text(text.replace("/app/tmp", "/app/temp"))
    assert {item["rule"] for item in portlint("check", copy)[1]["warnings"]} == {"deploy.read-only"}


def post_a_note(command, folder):
    """The record's file name, and what the service said on stderr."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=os.environ | VARIABLES, **pipes) as service:
        try:
            port = service.stdout.readline().split()[-1]
            with urlopen(f"http://127.0.0.1:{port}/notes", b"Call the plumber") as answer:
                name = f"{json.load(answer)['id']}.json"
        finally:
            service.terminate()
        return name, service.communicate()[1]


def test_it_serves_under_enforcement(copy, enforceable):
    run = [sys.executable, "-m", "portlint", "run", "--enforce", "--no-cache"]
    name, _ = post_a_note([*run, "-o", "../report", "--", sys.executable, "-m", "notes"], copy)
    assert (copy / "tmp" / name).exists()
    assert "no problems observed" in (copy.parent / "report").read_text()


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bwrap is not installed")
def test_it_serves_on_a_read_only_root_with_the_mounts_of_its_compose_file(copy, namespaces):
    mounts = yaml.safe_load((copy / "compose.yaml").read_text())["services"]["notes"]["tmpfs"]
    box = ["bwrap", "--die-with-parent", "--ro-bind", copy / "notes", "/app/notes"]
    box += [word for each in mounts for word in ("--tmpfs", each.partition(":")[0])]
    for folder in ("/usr", "/lib", "/lib64", "/etc", sys.base_prefix):
        box += ["--ro-bind-try", folder, folder]
    python = os.path.realpath(sys.executable)
    command = [*box, "--remount-ro", "/", "--chdir", "/app", python, "-m", "notes"]
    _, said = post_a_note(command, copy)
    assert "POST /notes" in said
    assert "could not keep" not in said
