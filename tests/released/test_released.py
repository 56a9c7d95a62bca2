"""Files that earlier releases wrote or accepted must still open whole.

`data` has a folder for each release, named by its commit. Never write them again. In each,
`project` is what the user typed, and the release's `update` finished the contract. The other files
are its output there; the recording's answers came from a script.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
WORDING = {"why", "help", "trace", "remarks", "detail", "description"}


@pytest.fixture(params=sorted(DATA.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def project(scratch, release):
    shutil.copytree(release / "project", scratch.folder, dirs_exist_ok=True)
    return scratch


def as_released(now, then):
    """Today's document, less its wording and the keys that have been added since."""
    if isinstance(now, dict):
        return {key: as_released(now[key], then[key]) for key in then if key not in WORDING}
    if isinstance(now, list):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_same(output, path):
    then = json.loads(path.read_text())
    assert as_released(json.loads(output), then) == as_released(then, then)


@pytest.mark.parametrize(
    ("name", "command", "format"),
    [
        ("check.json", "check", "json"),
        ("scan.json", "scan", "json"),
        ("gitlab.json", "check", "gitlab"),
    ],
)
def test_contract_settings_rows_and_directives_mean_what_they_did(
    project, release, name, command, format
):
    assert_same(project.run(command, "--format", format).out, release / name)


def test_a_review_has_the_keys_and_verdicts_that_it_had(project, release):
    main = project.folder / "shop/main.py"
    text = main.read_text()
    main.write_text(text.replace('FORGOTTEN = os.getenv("FORGOTTEN")\n', ""))
    project.commit()
    main.write_text(text)
    assert_same(project.run("diff", "HEAD", "--format", "json").out, release / "diff.json")


def as_it_was(contract):
    """The text without the one key that `update` has learnt to write since."""
    text, count = re.subn(
        r',\n  "unresolved": \{(?:\}|.*\n  \})', "", contract.read_text(), flags=re.S
    )
    assert count == 1
    return text


def test_updating_the_contract_loses_nothing(project):
    path = project.folder / "runtime.contract.json"
    before = path.read_text().splitlines()
    assert project.run("update", "--prune").status == 0
    assert [line for line in as_it_was(path).splitlines() if "FORGOTTEN" not in line] == before


def test_a_recording_replays_with_its_audit(scratch, release):
    files = "--audit", str(release / "check.json"), "--replay", str(release / "triage.json")
    outcome = scratch.run("triage", *files, "--require-exit", "1")
    assert outcome == (0, (release / "replay.txt").read_text(), "")


def test_an_audit_can_still_be_put_to_a_model(project, release):
    audit = str(release / "check.json")
    outcome = project.run("triage", "--audit", audit, "--model", "any", "--dry-run")
    assert len(json.loads(outcome.out)) == 2


@pytest.mark.parametrize("release", [DATA / "7f484cb"])
def test_a_run_report_adds_the_entries_that_it_did(project, release):
    assert project.run("update", "--from", str(release / "run.json")).status == 0
    contract = as_it_was(project.folder / "runtime.contract.json")
    assert contract == (release / "after-run.contract.json").read_text()
