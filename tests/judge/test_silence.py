"""Each case has an effect by a hard route, which must be found or else warned of after `init`.

A warning counts only if it or its cause stands on the labelled line, since one that stands
elsewhere does not tell its reader of this effect. An effect that is made through a wrapper has two
such lines, the call and the wrapper's use, and the second is labelled `maybe: KIND *`.
"""

import json
from pathlib import Path

import pytest

from portlint.testing import read_cases

CASES = read_cases(Path(__file__).with_name("silent.cases").read_text(encoding="utf-8"))


def stands_at(item, label):
    places = {(item["file"], line) for line in range(item["line"], item["end_line"] + 1)}
    if cause := item.get("cause"):
        places.add((cause["file"], cause["line"]))
    return item["kind"] == label.subject and (label.file, label.line) in places


def warns_of(warning, label, case):
    others = (each for each in case.tolerated if (each.subject, each.value) == (label.subject, "*"))
    return any(stands_at(warning, each) for each in (label, *others))


def finds(finding, label):
    """A known value may be reported anywhere on its route, but a `*` names no effect by itself."""
    if label.value in ("", "*"):
        return stands_at(finding, label) and label.value in ("", finding["value"])
    return (finding["kind"], finding["value"]) == (label.subject, label.value)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_nothing_passes_in_silence(case, scratch):
    for name, text in case.files.items():
        scratch.write(name, text)
    findings = json.loads(scratch.run("scan", "--format", "json", "--no-cache").out)["findings"]
    missed = [label for label in case.wanted if not any(finds(each, label) for each in findings)]
    warnings = []
    if missed:
        assert scratch.run("init").status == 0
        # With no blind spot accepted, the check is that of the commit which adds the code.
        contract = json.loads((scratch.folder / "runtime.contract.json").read_text())
        scratch.write("runtime.contract.json", contract | {"unresolved": {}})
        report = json.loads(scratch.run("check", "--format", "json").out)
        warnings = report["errors"] + report["warnings"]
    silent = [label for label in missed if not any(warns_of(w, label, case) for w in warnings)]
    assert not silent, [(each["rule"], each["line"], each.get("cause")) for each in warnings]
