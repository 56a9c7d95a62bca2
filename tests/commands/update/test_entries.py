"""The entries that `init` and `update` write."""

import json

import pytest

MARKING = '''
from portlint.api import Change, Problem, project_rule

@project_rule("house.wanted", severity="error")
def wanted(survey):
    """The contract lacks a path."""
    for number, (path, marks) in enumerate({}):
        if not survey.contract.writes.covers(path):
            yield Problem(str(number), "", Change("add", "writes", path, marks=marks))
'''
DEV, KEPT = ("dev",), ("persistent",)


def writes(scratch):
    assert scratch.run("init").status == 0
    return json.loads((scratch.folder / "runtime.contract.json").read_text())["writes"]


@pytest.mark.parametrize(
    ("wanted", "entries"),
    [
        ([("./a", DEV), ("./b", ())], [{"value": "./a", "dev": True}, "./b"]),
        ([("./a", DEV), ("./a", ())], ["./a"]),
        ([("./out/a", DEV), ("./out/b", DEV)], [{"value": "./out/", "dev": True}]),
        ([("./out/a", DEV), ("./out/b", ())], ["./out/"]),
        ([("./out/", DEV), ("./out/deep/b", ())], ["./out/"]),
        ([("./out/a", KEPT), ("./out/b", DEV)], [{"value": "./out/", "persistent": True}]),
        ([("<dynamic>", DEV)], [{"value": "<dynamic>", "dev": True}]),
    ],
)
def test_marks_survive_folding(scratch, wanted, entries):
    scratch.code()
    scratch.write(".rules/marking.py", MARKING.format(wanted))
    scratch.write("portlint.toml", 'plugins = [".rules/marking.py"]')
    assert writes(scratch) == entries


@pytest.mark.parametrize(
    "make",
    [
        "target.parent.mkdir(parents=True, exist_ok=True)",
        "os.makedirs(os.path.dirname(target) or '.', exist_ok=True)",
    ],
)
@pytest.mark.parametrize("path", ["./state.json", "~/state.json", "/tmp/state.json"])
def test_making_a_parent_that_is_always_there_grants_nothing(scratch, make, path):
    scratch.code(
        "from pathlib import Path",
        f"target = Path({path!r}).expanduser()",
        make,
        "target.write_text('')",
    )
    assert writes(scratch) == [path]
    assert scratch.check()[0] == 0
