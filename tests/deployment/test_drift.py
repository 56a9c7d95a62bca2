"""Small projects, each held against the contract that `init` gives it.

A line that ends in `#> severity rule value` must get that diagnostic, and no other line may get
one of the deployment's.
"""

import json
import re
from pathlib import Path

import pytest

LABEL = re.compile(r"\s+#> (.*)")
OURS = ("deploy.", "env.early", "env.truthy", "env.conflict", "comment.", "contract.")


def read_projects():
    for path in sorted(Path(__file__).parent.glob("*.drift")):
        for case in path.read_text("utf-8").split("=== ")[1:]:
            name, *parts = re.split(r"\n--- (.*)", case)
            files = {
                path: text[1:] + "\n" for path, text in zip(parts[::2], parts[1::2], strict=True)
            }
            yield pytest.param(files, id=f"{path.stem}: {name.strip()}")


@pytest.mark.parametrize("files", list(read_projects()))
def test_a_project_gives_what_its_lines_say(scratch, files):
    wanted = []
    for path, text in files.items():
        scratch.write(path, LABEL.sub("", text))
        for number, line in enumerate(text.split("\n"), 1):
            for labels in LABEL.findall(line):
                wanted += [f"{path}:{number} {each}" for each in labels.split("; ")]
    folders = [str(Path(p).parent) for p in files if p.endswith("/portlint.toml")] or ["."]
    if folders != ["."]:
        scratch.commit()
    for folder in folders:
        assert scratch.run("init", folder, "--jobs", "1").status == 0
    outcome = scratch.run("check", *folders, "--format", "json", "--jobs", "1")
    report = json.loads(outcome.out)
    found = [
        f"{item['file']}:{item['line']} {level} {item['rule']} {item['value']}".strip()
        for level in ("error", "warning", "note")
        for item in report[f"{level}s"]
        if item["rule"].startswith(OURS)
    ]
    assert (outcome.status, sorted(found)) == (0, sorted(wanted))
