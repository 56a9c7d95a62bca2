"""Files that the first release (commit 1751421) wrote or accepted must still open whole.

Never write them again. `data/project` is what its user typed, and its `update` finished the
contract. The other files are its output there; the recording's answers came from a script.
"""

import json
import shutil
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
WORDING = {"why", "help", "trace", "remarks", "detail", "description"}


@pytest.fixture
def project(scratch):
    shutil.copytree(DATA / "project", scratch.folder, dirs_exist_ok=True)
    return scratch


def as_released(now, then):
    """Today's document, less its wording and the keys that have been added since."""
    if isinstance(now, dict):
        return {key: as_released(now[key], then[key]) for key in then if key not in WORDING}
    if isinstance(now, list):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_same(output, name):
    then = json.loads((DATA / name).read_text())
    assert as_released(json.loads(output), then) == as_released(then, then)


@pytest.mark.parametrize(
    ("name", "command", "format"),
    [
        ("check.json", "check", "json"),
        ("scan.json", "scan", "json"),
        ("gitlab.json", "check", "gitlab"),
    ],
)
def test_contract_settings_rows_and_directives_mean_what_they_did(project, name, command, format):
    assert_same(project.run(command, "--format", format).out, name)


def test_a_review_has_the_keys_and_verdicts_that_it_had(project):
    main = project.folder / "shop/main.py"
    text = main.read_text()
    main.write_text(text.replace('FORGOTTEN = os.getenv("FORGOTTEN")\n', ""))
    project.commit()
    main.write_text(text)
    assert_same(project.run("diff", "HEAD", "--format", "json").out, "diff.json")


def test_updating_the_contract_loses_nothing(project):
    path = project.folder / "runtime.contract.json"
    before = path.read_text().splitlines()
    assert project.run("update", "--prune").status == 0
    assert [line for line in path.read_text().splitlines() if "FORGOTTEN" not in line] == before


def test_a_recording_replays_with_its_audit(scratch):
    files = "--audit", str(DATA / "check.json"), "--replay", str(DATA / "triage.json")
    outcome = scratch.run("triage", *files, "--require-exit", "1")
    assert outcome == (0, (DATA / "replay.txt").read_text(), "")


def test_an_audit_can_still_be_put_to_a_model(project):
    audit = str(DATA / "check.json")
    outcome = project.run("triage", "--audit", audit, "--model", "any", "--dry-run")
    assert len(json.loads(outcome.out)) == 2
