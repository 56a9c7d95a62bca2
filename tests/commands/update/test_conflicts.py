"""`update` settles the conflicts that git leaves in a contract."""

import json
import subprocess

import pytest

NAME = "runtime.contract.json"
WHY = {"value": "B", "reason": "why"}


def merge(scratch, base, ours, theirs, style="merge"):
    """On one line, every change collides."""
    scratch.code()
    for contract, branch in ((base, None), (theirs, "theirs"), (ours, "ours")):
        if branch:
            scratch.git("switch", "-c", branch, "base")
        scratch.write(NAME, contract if isinstance(contract, str) else json.dumps(contract) + "\n")
        scratch.commit()
        if not branch:
            scratch.git("tag", "base")
    with pytest.raises(subprocess.CalledProcessError):
        scratch.git("-c", f"merge.conflictStyle={style}", "merge", "theirs")
    return scratch.folder / NAME


def providers(*files):
    return {"clock": {"mode": "injected", "providers": [*files]}}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        (["A"], ["A", "C"], ["A", "B"], ["A", "B", "C"]),
        (["A", "B"], ["A", "B", "C"], ["B"], ["B", "C"]),
        (["A", "B"], ["A"], ["B"], []),
        (["Z", "B"], ["Z", "B", "A"], ["Z", WHY], ["Z", WHY, "A"]),
        (["B"], [], [WHY], [WHY]),
        ([], ["B"], [WHY], [WHY]),
        (["B"], [WHY], [{"value": "B", "secret": True}], [WHY | {"secret": True}]),
    ],
)
def test_entries(scratch, base, ours, theirs, merged):
    path = merge(scratch, {"env": base}, {"env": ours}, {"env": theirs})
    assert scratch.run("update").status == 0
    assert json.loads(path.read_text()) == {"env": merged}


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ({}, {"clock": "system"}, {"random": "system"}, {"clock": "system", "random": "system"}),
        (providers("a"), providers("a", "b"), providers("c"), providers("b", "c")),
        ({}, {"writes": ["out"]}, {"writes": ["./out/"]}, {"writes": ["out"]}),
    ],
)
def test_other_keys(scratch, base, ours, theirs, merged):
    path = merge(scratch, base, ours, theirs)
    assert scratch.run("update").status == 0
    assert json.loads(path.read_text()) == merged


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_layout_stays_and_what_is_missing_is_added(scratch, style, newline):
    def text(*names):
        return (json.dumps({"env": names, "hosts": []}, indent="\t") + "\n").replace("\n", newline)

    path = merge(scratch, text("A"), text("A", "Q"), text("A", "M"), style)
    scratch.code('os.environ["Z"]')
    assert "`portlint update` settles" in scratch.run("check").err
    conflicted = path.read_bytes()
    preview = scratch.run("update", "--dry-run")
    assert (preview.status, "-<<<<<<<" in preview.out, path.read_bytes()) == (1, True, conflicted)
    assert "merged both sides" in scratch.run("update").out
    assert path.read_bytes() == text("A", "M", "Q", "Z").encode()


def test_with_no_ancestor_nothing_is_dropped(scratch):
    path = merge(scratch, {"env": ["A"]}, {"env": ["A", "B"]}, {"env": ["C"]})
    scratch.git("add", NAME)
    scratch.run("update")
    assert json.loads(path.read_text()) == {"env": ["A", "B", "C"]}


def test_a_real_disagreement_is_left_to_the_user(scratch):
    path = merge(scratch, {}, {"clock": "system"}, {"clock": "injected"})
    conflicted = path.read_bytes()
    status, _, err = scratch.run("update")
    assert (status, path.read_bytes()) == (2, conflicted)
    assert 'disagree on `clock` `mode`: "system" or "injected"' in err
