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
    assert json.loads(path.read_text()) == {"env": merged, "unresolved": {}}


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
    assert json.loads(path.read_text()) == merged | {"unresolved": {}}


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_layout_stays_and_what_is_missing_is_added(scratch, style, newline):
    def text(*names):
        contract = {"env": names, "hosts": [], "unresolved": {}}
        return (json.dumps(contract, indent="\t") + "\n").replace("\n", newline)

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
    assert json.loads(path.read_text()) == {"env": ["A", "B", "C"], "unresolved": {}}


def test_a_real_disagreement_is_left_to_the_user(scratch):
    path = merge(scratch, {}, {"clock": "system"}, {"clock": "injected"})
    conflicted = path.read_bytes()
    status, _, err = scratch.run("update")
    assert (status, path.read_bytes()) == (2, conflicted)
    assert 'disagree on `clock` `mode`: "system" or "injected"' in err


def marked(**marks):
    return {"value": "a.example", **marks}


PLAIN = "a.example"


@pytest.mark.parametrize("is_swapped", [False, True])
@pytest.mark.parametrize(
    ("kind", "base", "one", "other", "merged"),
    [
        ("hosts", None, marked(link=True), PLAIN, PLAIN),
        ("hosts", PLAIN, marked(link=True), PLAIN, PLAIN),
        ("hosts", marked(link=True), PLAIN, marked(link=True), PLAIN),
        ("hosts", None, marked(link=True), marked(dev=True), marked()),
        ("hosts", None, marked(link=True), marked(link=False), marked(link=False)),
        ("hosts", None, marked(link=True, dev=True), marked(link=True), marked(link=True)),
        ("hosts", None, marked(link=True), None, marked(link=True)),
        ("env", None, marked(dev=True, reason="why"), PLAIN, marked(reason="why")),
        ("env", None, marked(secret=False), marked(secret=True), marked(secret=True)),
        ("env", marked(secret=True), None, marked(secret=True), marked(secret=True)),
        ("writes", None, marked(persistent=False), PLAIN, PLAIN),
        ("writes", PLAIN, marked(persistent=False), *[marked(persistent=True)] * 2),
        (
            "env",
            marked(external=True, reason="why"),
            PLAIN,
            *[marked(external=True, reason="why")] * 2,
        ),
    ],
)
def test_the_safe_mark_wins(scratch, kind, base, one, other, merged, is_swapped):
    sides = [{kind: [one] if one else [], "clock": "system"}, {kind: [other] if other else []}]
    sides[1]["random"] = "system"
    path = merge(scratch, {kind: [base] if base else []}, *sides[:: -1 if is_swapped else 1])
    assert scratch.run("update").status == 0
    assert json.loads(path.read_text())[kind] == [merged]


@pytest.mark.parametrize("mark", ["link", "dev"])
@pytest.mark.parametrize("other", ["a.example.org", "*.example.org"])
def test_a_plain_entry_is_not_redundant_beside_a_marked_one(scratch, other, mark):
    scratch.contract(hosts=[{"value": other, mark: True}, "a.example.org"])
    scratch.code('urllib.request.urlopen("https://a.example.org")')
    assert "remove this entry" not in scratch.run("check", "--all").out
    assert scratch.check()[0] == 0
